"""The Backlog page, on findings from real releases."""

import json
from datetime import timedelta
from unittest.mock import AsyncMock

import pytest
from playwright.async_api import expect

from bot.repository_settings import CONFIG_PATH
from bot.services.tasks import LaterError
from bot.services.triage.budget import Budget
from tests.support.backlog import recheck_on, report
from tests.support.crashes import EXTERNAL_FUNCTION, FOREIGN_INTRINSIC
from tests.support.github.faults import server_error
from tests.support.needs import npm_file
from tests.web.dashboard.browsing import SERIOUS_VIOLATIONS, is_told, row
from tests.web.dashboard.visitors import BASE

GONE, SAME = {"number": 1, "finding": "gone"}, {"number": 3, "finding": "same", "original": 2}


async def answer(visitor, given, *rows):
    return await visitor.post("/findings", answer=given, item=list(map(json.dumps, rows)), back=f"{BASE}/backlog")


def state(issue):
    return issue.is_open, len(issue.bot_comments), list(issue.label_names)


async def test_closing_in_bulk_and_undoing_it_in_a_browser(bot, rechecked, enter):
    page = await enter(f"{BASE}/backlog")
    await expect(row(page, "1")).to_contain_text("No longer fails: 3 of 3 runs pass on 22.1")
    await expect(row(page, "1").locator(".releases .badge")).to_have_text(["19 fails", "21", "22"])
    for width in (360, 1280):
        await page.set_viewport_size({"width": width, "height": 800})
        await page.evaluate(npm_file("axe-core/axe.min.js").read_text())
        assert await page.evaluate(SERIOUS_VIOLATIONS) == []
        assert await page.evaluate("document.documentElement.scrollWidth") <= width

    await page.get_by_text("Select all").click()
    await page.get_by_role("button", name="Comment and close selected").click()
    await is_told(page, "2 issues will get a comment and be closed.")
    await bot.settle()
    both = (rechecked.fixed, rechecked.also_fixed)
    assert [(*state(issue), issue.state_reason) for issue in both] == [(False, 1, [], "completed")] * 2
    assert "**No longer fails:** 3 of 3 runs pass on 22.1" in rechecked.fixed.bot_comments[0].body
    assert "which has no assertions" in rechecked.fixed.bot_comments[0].body

    await page.keyboard.type("u")
    await is_told(page, "Undone on 2 issues.")
    await bot.settle()
    await page.reload()
    assert list(map(state, both)) == [(True, 0, [])] * 2

    await row(page, "1").get_by_role("button", name="Comment and close").click()
    await is_told(page, "#1 will get")
    box = await row(page, "5").get_by_role("button", name="Comment and close").bounding_box()
    await page.mouse.move(box["x"] + 5, box["y"] + 5)
    await page.mouse.down(click_count=2)  # The second half of a double click, on the row that has slid up.
    await page.mouse.up(click_count=2)
    await page.get_by_role("link", name="Same bug").click()
    await expect(row(page, "3")).to_contain_text("both inputs crash 22.1")
    await bot.settle()
    assert [issue.is_open for issue in both] == [False, True]


async def test_each_finding_gets_its_own_comment_and_no_label(bot, rechecked, maintainer):
    assert await maintainer.numbers("/backlog?finding=back") == [4]
    assert await maintainer.numbers("/backlog?finding=gone&q=another") == [5]
    await answer(maintainer, "close", SAME)
    await answer(maintainer, "comment", {"number": 4, "finding": "back"}, {"number": 2, "finding": "still"})
    await answer(maintainer, "dismiss", GONE)
    await bot.settle()
    rechecked.lock.comment("Thanks.")
    await bot.settle()
    assert (rechecked.twin.duplicate_of, state(rechecked.twin)) == (rechecked.lock, (False, 1, []))
    assert "**Same bug as** #2" in rechecked.twin.bot_comments[0].body
    assert "although this issue was closed" in rechecked.closed.bot_comments[0].body
    assert "**Still fails** on 22" in rechecked.lock.bot_comments[0].body
    assert [state(each) for each in (rechecked.closed, rechecked.lock, rechecked.fixed)] == [
        (False, 1, []),
        (True, 1, []),
        (True, 0, []),
    ]
    assert await maintainer.numbers("/backlog") == [5]


async def test_a_stale_answer_is_refused_and_a_persons_later_word_stands(bot, rechecked, visit, maintainer):
    rechecked.repo.set_role("tess", "triage")
    tess = await visit("tess")
    closed = await answer(tess, "close", GONE)
    assert "tess has already decided close: no longer fails" in (await answer(maintainer, "dismiss", GONE)).words
    assert "has changed" in (await answer(maintainer, "close", {"number": 2, "finding": "gone"})).words
    assert "It still fails" in (await answer(maintainer, "close", {"number": 2, "finding": "still"})).words
    await bot.settle()
    rechecked.fixed.reopen()
    await bot.settle()
    assert rechecked.fixed.is_open
    rechecked.fixed.close("not_planned")
    rechecked.fixed.closed_at = rechecked.fixed.closed_at.replace(year=2099, day=1)
    await bot.settle()
    await tess.undo(closed)
    await bot.settle()
    assert state(rechecked.fixed) == (False, 0, [])


@pytest.mark.parametrize("change", ["an edit", "shadow mode"])
async def test_nothing_is_closed_after(bot, rechecked, maintainer, change):
    if change == "an edit":
        await answer(maintainer, "close", GONE)
        rechecked.fixed.edit(body=report(FOREIGN_INTRINSIC))
    else:
        rechecked.repo.push_file(CONFIG_PATH, "mode: shadow")
        await bot.settle()
        assert "cannot comment or close" in (await answer(maintainer, "close", GONE)).words
        assert await maintainer.numbers("/backlog") == [1, 5]
    await bot.settle()
    assert rechecked.fixed.is_open
    assert not any("No longer" in comment.body for comment in rechecked.fixed.bot_comments)


STILL = {"number": 2, "finding": "still"}


async def answered(bot, visitor, given, *rows):
    reply = await answer(visitor, given, *rows)
    await bot.settle()
    return reply


async def close_and_find_it_back(bot, rechecked, maintainer):
    closed = await answered(bot, maintainer, "close", GONE)
    rechecked.fixed.closed_at = rechecked.closed.closed_at
    rechecked.fixed.edit(body=rechecked.closed.body)
    await bot.settle()
    await recheck_on(bot, rechecked.verifier)
    assert await maintainer.numbers("/backlog?finding=back") == [1, 4]
    return closed


async def test_a_later_answer_and_its_undoing_leave_the_earlier_one_standing(bot, rechecked, maintainer):
    closed = await close_and_find_it_back(bot, rechecked, maintainer)
    for given in ("dismiss", "comment"):
        later = await answered(bot, maintainer, given, {"number": 1, "finding": "back"})
        assert state(rechecked.fixed) == (False, 1, [])
        assert "Undo that first" in (await maintainer.undo(closed)).words
        await maintainer.undo(later)
        await bot.settle()
        assert state(rechecked.fixed) == (False, 1, [])
    await maintainer.undo(closed)
    await bot.settle()
    assert state(rechecked.fixed) == (True, 0, [])


async def test_undoing_a_close_as_a_duplicate_reopens_only_what_the_bot_closed(bot, rechecked, maintainer):
    await maintainer.undo(await answered(bot, maintainer, "close", SAME))
    await bot.settle()
    assert state(rechecked.twin) == (True, 0, [])
    closed = await answered(bot, maintainer, "close", SAME)
    rechecked.twin.reopen()
    rechecked.twin.close_as_duplicate(rechecked.closed)
    await bot.settle()
    await maintainer.undo(closed)
    await bot.settle()
    assert (state(rechecked.twin), rechecked.twin.duplicate_of) == ((False, 0, []), rechecked.closed)


async def test_an_answer_that_cannot_be_written_lapses(bot, rechecked, maintainer):
    await answer(maintainer, "close", SAME)
    await answer(maintainer, "close", GONE)
    await answer(maintainer, "comment", STILL)
    rechecked.twin.edit(body=report(EXTERNAL_FUNCTION))
    rechecked.lock.edit(body=report(EXTERNAL_FUNCTION))
    rechecked.fixed.lock()
    await bot.settle()
    assert await maintainer.numbers("/backlog") == [1, 5]
    assert "#1 was not answered: the issue is locked" in (await maintainer.get(f"{BASE}/backlog")).words
    rechecked.fixed.locked = False
    rechecked.fixed.comment("Unlocked.")
    await bot.settle()
    assert [state(each) for each in (rechecked.fixed, rechecked.lock, rechecked.twin)] == [(True, 0, [])] * 3


async def test_an_undo_while_the_close_is_under_way(bot, github, rechecked, maintainer):
    closed = await answer(maintainer, "close", GONE)

    async def undone_meanwhile(request, handler):
        await handler(request)
        await maintainer.undo(closed)
        await answer(maintainer, "dismiss", GONE)
        return await server_error()(request, handler)

    github.faults.add(undone_meanwhile, "PATCH", "/issues/1$")
    await bot.settle()
    assert state(rechecked.fixed) == (True, 0, [])


async def test_an_undo_deletes_a_comment_that_a_person_had_deleted_before(bot, rechecked, maintainer):
    rechecked.lock.comment("/triage")
    await bot.settle()
    rechecked.lock.bot_comments[0].delete()
    await bot.settle()
    commented = await answered(bot, maintainer, "comment", STILL)
    assert len(rechecked.lock.bot_comments) == 1
    await maintainer.undo(commented)
    await bot.settle()
    assert not rechecked.lock.bot_comments


async def test_an_answer_that_waits_for_the_hours_writes_can_be_undone(bot, rechecked, maintainer, monkeypatch):
    with monkeypatch.context() as spent:
        spent.setattr(Budget, "_spend", AsyncMock(side_effect=LaterError(timedelta(hours=1), "spent")))
        closed = await answer(maintainer, "close", GONE, SAME)
        await bot.settle(errors_allowed=True)
    await maintainer.undo(closed)
    await bot.settle()
    assert [state(each) for each in (rechecked.fixed, rechecked.twin)] == [(True, 0, [])] * 2
    assert await maintainer.numbers("/backlog?finding=same") == [3]
