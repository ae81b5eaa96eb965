"""`mode: approve`: comments and labels wait in the review queue."""

import json
from datetime import timedelta
from unittest.mock import AsyncMock

import pytest
from playwright.async_api import expect

from bot.repository_settings import CONFIG_PATH
from bot.services.tasks import LaterError
from bot.services.triage import citing
from tests.support.reports import TOSA_CRASH, crash
from tests.web.dashboard.browsing import is_told, row
from tests.web.dashboard.visitors import BASE


@pytest.fixture
async def issue(bot, repo):
    repo.push_file(CONFIG_PATH, "mode: approve")
    await bot.settle()
    opened = repo.open_issue("Lane select", crash())
    await bot.settle()
    assert written(opened) == (0, [])
    return opened


def written(issue):
    return len(issue.bot_comments), sorted(issue.label_names)


async def shown(visitor):
    return [json.loads(item) for item in set((await visitor.get(f"{BASE}/review?ask=draft")).values("item"))]


async def test_one_key_sends_what_the_queue_shows(bot, issue, enter):
    page = await enter(f"{BASE}/review")
    await expect(row(page, "1 draft")).to_contain_text("+ mlir:vector")
    await expect(row(page, "1 draft").locator(".comment")).to_contain_text("Assertion failed in foldLaneSelect")
    await page.keyboard.type("ja")
    await is_told(page, "Sent the draft for #1.")
    await bot.settle()
    assert written(issue) == (1, ["crash", "mlir:vector"])
    await page.reload()
    await expect(page.get_by_text("Nothing to review")).to_be_visible()


@pytest.mark.parametrize("is_seen", [True, False])
async def test_an_edit_is_never_sent_on_the_approval_of_earlier_text(bot, issue, maintainer, is_seen):
    [draft] = await shown(maintainer)
    issue.edit(body=TOSA_CRASH)
    if is_seen:
        await bot.settle()
    assert ("The draft has changed" in (await maintainer.answer("accept", draft)).words) is is_seen
    await bot.settle()
    assert written(issue) == (0, [])
    [later] = await shown(maintainer)
    await maintainer.answer("accept", later)
    assert "maintainer has sent the draft" in (await maintainer.answer("reject", later)).words
    await bot.settle()
    assert written(issue) == (1, ["crash", "mlir:tosa"])


async def test_a_dropped_draft_stays_away_and_only_a_triagers_command_sends_it(bot, issue, maintainer):
    await maintainer.answer("reject", *await shown(maintainer))
    issue.comment("/triage", by=issue.author)
    await bot.settle()
    assert (written(issue), await shown(maintainer)) == ((0, []), [])
    issue.comment("/triage")
    await bot.settle()
    assert written(issue) == (1, ["crash", "mlir:vector"])


async def test_a_persons_label_and_taking_text_back_wait_for_nobody(bot, issue, maintainer):
    await maintainer.answer("accept", *await shown(maintainer))
    await bot.settle()
    issue.comment("/triage label mlir:linalg")
    await bot.settle()
    assert ("mlir:linalg" in issue.label_names, await shown(maintainer)) == (True, [])
    issue.edit(body=TOSA_CRASH)
    await bot.settle()
    assert "taken back" in issue.bot_comments[0].body
    await maintainer.answer("accept", *await shown(maintainer))
    await bot.settle()
    assert "tosa" in issue.bot_comments[0].body


async def test_leaving_the_mode_sends_nothing(bot, repo, issue, maintainer):
    repo.push_file(CONFIG_PATH, "mode: active")
    await bot.settle()
    assert await shown(maintainer) == []
    assert written(issue) == (0, [])


async def test_removed_text_leaves_the_draft_even_if_the_visit_goes_no_further(bot, issue, maintainer, monkeypatch):
    assert "vector.laneselect" in (await maintainer.get(f"{BASE}/review")).words
    monkeypatch.setattr(citing, "classify", AsyncMock(side_effect=LaterError(timedelta(hours=1), "GitHub is down")))
    issue.edit(body=TOSA_CRASH)
    await bot.settle(errors_allowed=True)
    assert "vector.laneselect" not in (await maintainer.get(f"{BASE}/review")).words
    assert await shown(maintainer) == []
