"""What no event reports: a copied or upgraded database's past, and an upstream's fate."""

from dataclasses import replace

import pytest
from sqlalchemy import update

from bot.core.pipeline import read
from bot.core.rules import Rules
from bot.core.text.thread import Attachment
from bot.repository_settings import CONFIG_PATH
from bot.store import contents, issues, labels, schema
from bot.store.copying import copy_database
from tests.support.reports import FEATURE_REQUEST, LLVM_LABELS, TOSA_CRASH, crash
from tests.support.running import start_bot
from tests.support.upstreams import backfill_upstream


@pytest.fixture
def back_up(bot, github, tmp_path, database_url):
    """Copies the database now. The result starts a bot on that copy."""

    def back_up():
        url = database_url.replace("triage.db", "restored.db")
        copy_database(bot.context.settings.database_url, url)
        return start_bot(github, tmp_path / "restored", database_url=url)

    return back_up


async def test_after_a_restore_a_deleted_issue_is_not_offered(bot, repo, back_up):
    deleted = repo.open_issue("mlir-opt crashes", crash())
    await bot.settle()
    restoring = back_up()
    deleted.delete()
    await bot.settle()
    async with restoring as restored:
        new = repo.open_issue("Again", crash(line=300))
        await restored.settle()
    assert f"#{deleted.number}" not in new.bot_comments[0].body


async def test_after_a_restore_deleted_issues_are_erased_and_nothing_is_written(bot, repo, github, back_up):
    deleted, kept = repo.open_issue("mlir-opt crashes", crash()), repo.open_issue("tosa crashes", TOSA_CRASH)
    await bot.settle()
    restoring = back_up()
    deleted.delete()
    await bot.settle()
    github.log.clear()
    async with restoring as restored:
        for _ in range(2):
            await restored.catch_up()
        assert [restored.stored(repo, issue).erased for issue in (deleted, kept)] == [True, False]
    assert (github.log.writes, github.log.count("POST", "graphql")) == ([], 1)


@pytest.mark.parametrize("watched", [True, False])
async def test_an_earlier_releases_links_and_labels_are_judged_again(bot, repo, watched):
    wish = repo.open_issue("Time each pattern", FEATURE_REQUEST)
    steered, linked = (repo.open_issue("It crashes", crash(), labels=["mlir:memref"]) for _ in range(2))
    for issue, login in ((steered, "passer-by"), (linked, "maintainer")):
        issue.close()
        issue.comment(f"Duplicate of #{wish.number}", by=login)
    await bot.catch_up()
    with bot.database.writing() as connection:  # As a migration leaves them.
        connection.execute(update(schema.issues).filter_by(is_open=False).values(duplicate_of=wish.number))
        connection.execute(update(schema.issues).values(checked_under=None, watched=watched))
        connection.execute(update(schema.issue_labels).filter_by(name="mlir:memref").values(state="given"))
        connection.execute(update(schema.repositories).values(checked_under=None))
    await bot.catch_up()
    assert [bot.stored(repo, issue).duplicate_of for issue in (steered, linked)] == [None, wish.number]
    assert bot.read(labels.of_issue, bot.stored(repo, steered).id)["mlir:memref"].state == "preset"
    assert bot.repository(repo).corrections


def as_upgraded(bot, issue, **changes):
    """Leave the database as a migration does, with an earlier release's reading of this issue's thread."""
    with bot.database.writing() as connection:
        thread = replace(contents.get(connection, issue.id).thread, **changes)
        reading = read(thread, Rules())
        issues.save(connection, issue.repository_id, [(issue, reading)])
        contents.save(connection, [(issue.id, thread, reading)])
        for table in (schema.issues, schema.repositories):
            connection.execute(update(table).values(checked_under=None))


@pytest.mark.parametrize("watched", [True, False])
async def test_reading_again_keeps_what_was_fetched(bot, repo, watched):
    url = "https://github.com/user-attachments/files/1/log.txt"
    issue = repo.open_issue("It crashes", f"See {url}")
    await bot.catch_up()
    stored = await bot.database.write(issues.change, bot.stored(repo, issue).id, watched=watched)
    as_upgraded(bot, stored, attachments=(Attachment(url, "log.txt", crash()),))
    await bot.catch_up()
    assert bot.read(contents.get, stored.id).reading.failure.message == "lane < width"


async def test_reading_again_drops_a_passer_bys_failure(bot, repo):
    issue = repo.open_issue("Time each pattern", FEATURE_REQUEST)
    issue.comment(TOSA_CRASH, by="passer-by")
    await bot.catch_up()
    as_upgraded(bot, bot.stored(repo, issue), commenters=())
    assert bot.stored(repo, issue).signature
    await bot.catch_up()
    assert bot.stored(repo, issue).signature is None


async def test_reading_again_writes_nothing_though_the_matches_differ_today(bot, repo, github):
    first, second = repo.open_issue("It crashes", TOSA_CRASH), repo.open_issue("Again", crash(line=300))
    await bot.settle()
    await bot.catch_up()
    as_upgraded(bot, bot.stored(repo, second))
    await bot.database.write(issues.change, bot.stored(repo, second).id, judged=True)
    with github.quietly(), github.at(first.updated_at):
        first.edit(body=crash())
    as_upgraded(bot, bot.stored(repo, first), body=crash())
    github.log.clear()
    await bot.catch_up()
    assert github.log.writes == []


@pytest.fixture
async def upstream(bot, repo, github):
    tracker = github.add_repository("llvm/upstream", labels=LLVM_LABELS, install=False)
    tracker.open_issue("Seen first up here", crash())
    await backfill_upstream(bot, tracker)
    repo.push_file(CONFIG_PATH, "upstreams: [llvm/upstream]")
    await bot.settle()
    return tracker


async def is_cited(bot, repo):
    issue = repo.open_issue("Lane select", crash(line=300))
    await bot.settle()
    issue.comment("/triage explain")
    await bot.settle()
    return any("llvm/upstream" in comment.body for comment in issue.bot_comments)


async def test_an_upstream_without_the_app_is_cited_only_while_it_is_public(bot, repo, upstream):
    cited = [await is_cited(bot, repo)]
    for change in (upstream.make_private, upstream.make_public, lambda: upstream.rename("renamed"), upstream.delete):
        change()
        cited.append(await is_cited(bot, repo))
    assert cited == [True, False, True, True, False]


async def test_an_upstreams_deleted_issue_is_not_cited(bot, repo, upstream):
    upstream.issues[1].delete()
    assert not await is_cited(bot, repo)
