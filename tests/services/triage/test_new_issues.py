"""GitHub can announce an issue before its API shows it."""

import math

from bot.services.triage import lag
from tests.support.github import faults
from tests.support.reports import crash

NOT_FOUND = faults.answer(404, {"message": "Not Found"})


async def test_a_404_just_after_opening_is_no_deletion(bot, repo, github):
    github.faults.add(NOT_FOUND, "GET", "/issues/1$")
    issue = repo.open_issue("mlir-opt crashes", crash())
    await bot.settle()
    assert issue.bot_comments


async def test_an_issue_that_github_hides_for_good_fails_no_job(bot, repo, github, monkeypatch):
    monkeypatch.setattr(lag, "WAITS", (0, 0))
    github.faults.add(NOT_FOUND, "GET", "/issues/1$", times=math.inf)
    repo.open_issue("Spam", crash())
    await bot.settle()
    assert (github.log.count("GET", "/issues/1$"), github.log.writes) == (3, [])
