"""Backfill, catching up, re-reading, and the search cache."""

import shutil
from datetime import UTC, datetime

import pytest
from sqlalchemy import update

from bot.core.labels.ownership import LabelState
from bot.services import tasks
from bot.services.history import backfill
from bot.services.repositories import installations
from bot.services.tasks import JobKind
from bot.store import contents, issues, jobs, labels, repositories, schema
from tests.support.github import faults
from tests.support.reports import FEATURE_REQUEST, LLVM_LABELS, TOSA_CRASH, crash
from tests.support.running import start_bot

LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


@pytest.fixture
def old_tracker(github):
    with github.quietly(), github.at(LONG_AGO):
        repo = github.add_repository("acme/llvm-project", labels=LLVM_LABELS, install=False)
        original = repo.open_issue("mlir-opt crashes", crash())
        original.label("mlir:vector")
        repo.open_issue("Marked", TOSA_CRASH).close_as_duplicate(original)
        commented = repo.open_issue("Said in a comment", "It stops.")
        commented.comment("Duplicate of #1")
        commented.close()
        for number in range(120):
            repo.open_issue(f"Request {number}", FEATURE_REQUEST)
    repo.install()
    return repo


async def test_installing_reads_the_history_and_writes_nothing(bot, github, old_tracker):
    await bot.settle()
    repository = bot.repository(old_tracker)
    stored = bot.read(issues.numbered, repository.id, range(200))
    assert (len(stored), repository.backfill_count, repository.backfill_done) == (123, 123, True)
    assert [(stored[n].duplicate_of, stored[n].closed_at) for n in (2, 3)] == [(1, LONG_AGO)] * 2
    assert bot.read(labels.of_issue, stored[1].id)["mlir:vector"].state is LabelState.GIVEN
    await bot.catch_up()
    assert not github.log.writes

    new = old_tracker.open_issue("Again", crash(line=300))
    await bot.settle()
    assert "#1" in new.bot_comments[0].body


async def test_a_backfill_resumes_at_its_last_page(github, old_tracker, tmp_path):
    async with start_bot(github, tmp_path) as bot:
        await backfill.backfill_page(bot.context, await backfill.connect(bot.context, old_tracker.full_name))
        assert bot.repository(old_tracker).backfill_count == 100
    github.log.clear()
    async with start_bot(github, tmp_path) as bot:
        await bot.settle()
        assert bot.repository(old_tracker).backfill_count == 123
    assert github.log.count("POST", "graphql") == 1


async def test_a_stalled_backfill_does_not_hold_up_a_new_issue(bot, github, old_tracker):
    github.faults.add(faults.graphql_limit(), "POST", "graphql", times=99)
    await bot.settle(errors_allowed=True)
    new = old_tracker.open_issue("Again", crash(line=300))
    await bot.settle(errors_allowed=True)
    assert not bot.repository(old_tracker).backfill_done
    assert new.bot_comments


async def test_a_new_database_does_not_learn_from_the_bots_own_labels(bot, repo, github, tmp_path):
    issue = repo.open_issue("mlir-opt crashes", crash())
    await bot.settle()
    async with start_bot(github, tmp_path / "new") as fresh:
        await fresh.catch_up()
        on_issue = fresh.read(labels.of_issue, fresh.stored(repo, issue).id)
    assert {label.state for label in on_issue.values()} == {LabelState.APPLIED}
    assert len(issue.bot_comments) == 1


async def test_catching_up_triages_what_was_missed_but_not_old_history(bot, github, old_tracker):
    await bot.settle()
    with github.quietly():
        missed = old_tracker.open_issue("tosa crashes", TOSA_CRASH)
        old_tracker.issues[1].comment("Still happens.")
    await bot.catch_up()
    assert len(missed.bot_comments) == 1
    assert not old_tracker.issues[1].bot_comments


async def test_catching_up_does_not_visit_what_was_handled(bot, repo, github):
    repo.open_issue("mlir-opt crashes", crash())
    await bot.settle()
    github.log.clear()
    await bot.catch_up()
    assert github.log.count("GET", r"/issues/\d+") == 0


async def test_catching_up_asks_again_for_a_missed_deletion(bot, repo, github):
    issue = repo.open_issue("mlir-opt crashes", crash())
    await bot.catch_up()
    issue.delete()
    github.outbox.lose()
    await bot.catch_up()
    assert bot.stored(repo, issue).erased


async def test_issues_read_by_an_older_release_are_read_again(bot, repo):
    issue = repo.open_issue("mlir-opt crashes", crash())
    await bot.settle()
    signature = bot.stored(repo, issue).signature
    with bot.database.writing() as connection:
        connection.execute(update(schema.issues).values(reading_version=0, signature="old"))
        connection.execute(update(schema.issue_contents).values(reading='{"another": "shape"}'))
        jobs.add(connection, tasks.background(JobKind.REREAD))
    await bot.settle()
    assert bot.stored(repo, issue).signature == signature
    assert bot.read(contents.get, bot.stored(repo, issue).id).reading.failure.signature == signature
    assert bot.read(repositories.get, bot.repository(repo).id).corrections


async def test_catching_up_resumes_a_backfill_that_a_suspension_ended(bot, github, old_tracker):
    await backfill.connect(bot.context, old_tracker.full_name)
    old_tracker.installation.suspend()
    await installations.sync_all(bot.context, bot.context.app)
    await bot.settle()
    old_tracker.installation.unsuspend()
    await bot.catch_up()
    assert bot.repository(old_tracker).backfill_done


async def test_one_unreadable_installation_does_not_stop_the_catching_up(bot, repo, github):
    github.add_repository("acme/other")
    await bot.settle()
    github.faults.add(faults.answer(403, {"message": "IP allow list"}), "GET", "/installation/repositories")
    with github.quietly():
        missed = repo.open_issue("mlir-opt crashes", crash())
    await bot.catch_up()
    assert missed.bot_comments


async def test_a_delivery_that_github_will_not_repeat_does_not_hold_up_the_others(bot, repo, github):
    issue = repo.open_issue("mlir-opt crashes", crash())
    await bot.catch_up()
    issue.comment("Same here.")
    issue.delete()
    github.outbox.lose()
    github.faults.add(faults.answer(422, {"message": "Too old"}), "POST", "/attempts")
    await bot.catch_up()
    assert bot.stored(repo, issue).erased


def scribble(folder):
    for file in folder.rglob("*"):
        if file.is_file():
            file.write_bytes(b"damaged" * 9)


@pytest.mark.parametrize("harm", [scribble, shutil.rmtree])
async def test_a_damaged_or_missing_search_cache_is_rebuilt(github, old_tracker, tmp_path, harm):
    async with start_bot(github, tmp_path) as bot:
        await bot.settle()
        bot.context.search.refresh()
    harm(tmp_path / "index")
    async with start_bot(github, tmp_path) as bot:
        new = old_tracker.open_issue("Again", crash(line=300))
        await bot.settle()
    assert "#1" in new.bot_comments[0].body
