"""An installation's hourly writes are shared."""

import pytest

from bot.core.shares import Purpose, Share
from bot.store import jobs, pacing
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
