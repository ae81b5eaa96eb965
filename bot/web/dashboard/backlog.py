"""The Backlog page, and its answers."""

from typing import Any, Literal

from aiohttp import web
from pydantic import BaseModel, Json

from bot.core.runs.findings import Answer
from bot.services.backlog import answers
from bot.services.backlog.answers import CLOSABLE, WORDING, Shown, why_silent
from bot.services.backlog.listing import BacklogItem, backlog_page
from bot.store.dashboard import rows
from bot.store.dashboard.rows import IssueRow
from bot.store.dashboard.scope import Page
from bot.web.dashboard.changes import check_selection, first_refusal, name_issues, read_form
from bot.web.dashboard.downloads import columns_of, download, is_wanted
from bot.web.dashboard.lists import RECENT_DECISIONS
from bot.web.dashboard.sessions import FlashMessage
from bot.web.dashboard.view import PageView

_COLUMNS = ("finding", "same_bug_as", "fails_on", "evidence")
_DONE = {
    Answer.COMMENT: "will get a comment",
    Answer.CLOSE: "will get a comment and be closed",
    Answer.DISMISS: "dismissed",
}


class FindingsForm(BaseModel):
    answer: Literal["comment", "close", "dismiss"]
    item: list[Json[Shown]]


async def page(view: PageView) -> web.Response:
    backlog = await view.ask(backlog_page, view.filter)
    if is_wanted(view.request):
        records = Page(list(map(_record, backlog.page.items)), backlog.page.total)
        return await download(view.request, "backlog", [*columns_of(IssueRow), *_COLUMNS], records)
    decisions = await view.context.database.read(rows.recent_decisions, view.repository.id, RECENT_DECISIONS)
    lapsed = await view.context.database.read(rows.lapsed_answers, view.repository.id, RECENT_DECISIONS)
    words = {"wordings": WORDING, "closable": CLOSABLE, "silent": why_silent(view.repository)}
    return await view.render("backlog.html", backlog=backlog, decisions=decisions, lapsed=lapsed, **words)


async def answer(view: PageView) -> FlashMessage:
    form = await read_form(view, FindingsForm, repeated="item")
    check_selection(form.item)
    given = Answer(form.answer)
    outcome = await view.context.database.write(answers.answer, view.repository, form.item, given, view.viewer.login)
    done = f"{name_issues(outcome.numbers)} {_DONE[given]}." if outcome.numbers else ""
    return FlashMessage(done, first_refusal(outcome.refusals), outcome.action_ids)


def _record(item: BacklogItem) -> dict[str, Any]:
    failing = [release for release, fails in item.footprint.failing.items() if fails]
    found = (WORDING[item.finding], item.match and item.match.number, failing, item.claim)
    return vars(item.issue) | dict(zip(_COLUMNS, found, strict=True))
