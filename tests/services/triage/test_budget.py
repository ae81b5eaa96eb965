"""An installation's hourly writes are shared."""

import pytest
from sqlalchemy import func, select

from bot.core.shares import Purpose, Share
from bot.store import jobs, pacing
from bot.store.schema import write_shares
from tests.support.reports import LLVM_LABELS, TOSA_CRASH, crash
from tests.support.running import start_bot


@pytest.fixture
async def bot(github, tmp_path):
    async with start_bot(github, tmp_path, write_interval=1e-6) as running:
        yield running


async def test_one_accounts_flood_holds_up_nobody_else(bot, repo, github, monkeypatch):
    monkeypatch.setattr(pacing, "WRITES_AN_HOUR", 140)
    other = github.add_repository("acme/other", labels=LLVM_LABELS)
    earlier = repo.open_issue("tosa crashes", TOSA_CRASH)
    await bot.settle()
    flood = [repo.open_issue("Crash", crash(assertion=f"lane < {number}"), by="fuzzer") for number in range(75)]
    await bot.settle(errors_allowed=True)
    answered = [issue for issue in flood if issue.bot_comments]
    assert 0 < len(answered) < 10

    news = [tracker.open_issue("tosa again", TOSA_CRASH, by="ann") for tracker in (repo, other)]
    earlier.comment("/triage off")
    answered[0].edit(body=TOSA_CRASH)
    await bot.settle(errors_allowed=True)
    assert all(issue.bot_comments for issue in news)
    assert not earlier.bot_comments
    assert "foldLaneSelect" not in answered[0].bot_comments[0].body
    assert bot.read(jobs.depth).oldest_seconds > 0


async def test_a_spent_accounts_command_does_not_hold_up_anothers_issue(bot, repo):
    spent = Share(bot.repository(repo).id, "fuzzer", Purpose.NEWS, 100)
    await bot.database.write(pacing.take_share, repo.installation.id, spent)
    issue = repo.open_issue("tosa crashes", TOSA_CRASH)
    command = issue.comment("/triage help", by="fuzzer")
    await bot.settle(errors_allowed=True)
    assert (len(issue.bot_comments), command.reactions) == (1, [])
    assert bot.stored(repo, issue).handled_through


async def test_edits_to_an_issue_that_is_off_are_not_on_the_triagers_account(bot, repo):
    issue = repo.open_issue("It crashes", crash(), by="mallory")
    for text, login in (("/triage explain", "mallory"), ("/triage off", "maintainer")):
        issue.comment(text, by=login)
        await bot.settle()
    deciding = select(func.sum(write_shares.c.writes)).filter_by(purpose=Purpose.DECISION)
    spent = bot.read(lambda connection: connection.scalar(deciding))
    issue.edit(body=TOSA_CRASH)
    await bot.settle()
    assert "foldLaneSelect" not in issue.bot_comments[0].body
    assert bot.read(lambda connection: connection.scalar(deciding)) == spent


async def test_changes_that_anybody_can_cause_do_not_hold_up_the_authors_next_report(bot, repo):
    for writes in (60, 30):
        caused = Share(bot.repository(repo).id, "ann", Purpose.CHANGE, writes)
        assert await bot.database.write(pacing.take_share, repo.installation.id, caused) is None
    issue = repo.open_issue("tosa crashes", TOSA_CRASH, by="ann")
    await bot.settle(errors_allowed=True)
    assert issue.bot_comments
