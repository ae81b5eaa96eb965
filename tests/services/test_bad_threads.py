"""A thread that trips a bug is logged and kept, and the rest of its batch goes on."""

from datetime import UTC, datetime

import pytest
from sqlalchemy import update
from structlog.testing import capture_logs

from bot.core import pipeline
from bot.core.labels import Labeller
from bot.services import tasks
from bot.services.history.exports import ExportedIssue
from bot.services.history.importing import import_issues
from bot.services.tasks import JobKind
from bot.store import contents, issues, jobs, repositories, schema
from bot.store.database import StoreUnavailableError
from tests.support.reports import LLVM_LABELS, TOSA_CRASH, crash

BAD = "Poison"


@pytest.fixture
def break_reading(monkeypatch):
    parse = pipeline.parse

    def parse_or_raise(thread):
        if thread.title == BAD:
            raise IndexError("a parser's bug")
        return parse(thread)

    return lambda: monkeypatch.setattr(pipeline, "parse", parse_or_raise)


def break_ranking(monkeypatch, error):
    rank = Labeller.rank

    def rank_or_raise(labeller, evidence, *runs):
        if "title:poison" in evidence.terms:
            raise error
        return rank(labeller, evidence, *runs)

    monkeypatch.setattr(Labeller, "rank", rank_or_raise)


def exported(*titles):
    return [ExportedIssue(number=number, title=title, body=crash()) for number, title in enumerate(titles, 1)]


def tracebacks(logs):
    return [(record["repository"], record["issue"]) for record in logs if record.get("exc_info")]


async def read_again(bot, **damage):
    with bot.database.writing() as connection:
        connection.execute(update(schema.issues).values(reading_version=issues.STALE, signature="old"))
        if damage:
            connection.execute(update(schema.issue_contents).values(damage))
        jobs.add(connection, tasks.background(JobKind.REREAD))
    await bot.settle()


@pytest.mark.parametrize("damage", [{}, {"reading": '{"an older": "shape"}'}])
async def test_rereading_goes_on_in_every_repository(bot, repo, github, break_reading, monkeypatch, damage):
    other = github.add_repository("acme/mlir", labels=LLVM_LABELS)
    bad, good = repo.open_issue(BAD, crash()), other.open_issue("tosa crashes", TOSA_CRASH)
    await bot.settle()
    bad_id, signatures = bot.stored(repo, bad).id, [bot.stored(repo, bad).signature, bot.stored(other, good).signature]
    before = bot.read(contents.get, bad_id)

    break_reading()
    with capture_logs() as logs:
        await read_again(bot, **damage)
    assert tracebacks(logs) == [(repo.full_name, bad.number)]
    assert bot.stored(other, good).signature == signatures[1]
    assert bot.stored(repo, bad).signature == (None if damage else signatures[0])
    assert bot.read(contents.get, bad_id).thread == before.thread
    assert bot.read(issues.stale, 10) == []

    monkeypatch.undo()
    await read_again(bot)
    assert bot.read(contents.get, bad_id).reading == before.reading


async def test_a_backfill_keeps_the_thread_and_goes_on(bot, github, break_reading, monkeypatch):
    with github.quietly(), github.at(datetime(2020, 1, 1, tzinfo=UTC)):
        repo = github.add_repository("acme/llvm-project", labels=LLVM_LABELS, install=False)
        bad, good = repo.open_issue(BAD, crash()), repo.open_issue("mlir-opt crashes", crash())
    break_reading()
    repo.install()
    with capture_logs() as logs:
        await bot.settle()
    assert tracebacks(logs) == [(repo.full_name, bad.number)]
    assert bot.repository(repo).backfill_done
    assert bot.stored(repo, bad).signature is None

    monkeypatch.undo()
    await read_again(bot)
    assert bot.stored(repo, bad).signature == bot.stored(repo, good).signature != "old"


def test_an_import_names_the_issue_and_goes_on(database, break_reading):
    break_reading()
    complaints = []
    with capture_logs() as logs:
        imported = import_issues(database, exported("First", BAD, "Third"), complaints.append, name="acme/cc")
    assert imported.stored == {"acme/cc": 2}
    assert complaints == ["""issue 2: IndexError("a parser's bug")"""]
    assert tracebacks(logs) == [("acme/cc", 2)]


async def test_reclassifying_goes_on(bot, monkeypatch):
    break_ranking(monkeypatch, IndexError("a model's bug"))
    import_issues(bot.database, exported("First", BAD, "Third"), pytest.fail, name="acme/cc")
    with capture_logs() as logs:
        await bot.settle()
    repository = bot.read(repositories.named, "acme/cc")
    assert tracebacks(logs) == [("acme/cc", 2)]
    third = bot.read(contents.get, bot.read(issues.find, repository.id, 3).id)
    assert {match.number for match in third.classification.matches} == {1, 2}
    assert bot.read(issues.unclassified, repository.id, 10) == []


async def test_an_outage_is_not_held_against_the_issue(bot, monkeypatch):
    break_ranking(monkeypatch, StoreUnavailableError("The database failed."))
    import_issues(bot.database, exported(BAD), pytest.fail, name="acme/cc")
    await bot.settle(errors_allowed=True)
    assert bot.job_errors() == ["The database failed."]
    assert [issue.title for issue in bot.read(issues.unclassified, bot.read(repositories.named, "acme/cc").id, 10)] == [
        BAD
    ]
