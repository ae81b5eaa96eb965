"""The pages that list things: repositories, components, the review queue, crash groups and issues."""

from typing import Any

from aiohttp import web

from bot.services.context import Context
from bot.services.dashboard import details
from bot.services.dashboard.details import ReviewItem
from bot.store.dashboard import components, groups, rows
from bot.store.dashboard.components import ComponentRow
from bot.store.dashboard.rows import IssueRow
from bot.store.dashboard.scope import Page, Scope, summary
from bot.store.repositories import Repository
from bot.web.dashboard.downloads import columns_of, download, is_wanted
from bot.web.dashboard.view import PageView, filter_of, not_found, render

RECENT_DECISIONS = 5
_REPOSITORY_COLUMNS = ("name", "private", "issues", "open_failures", "waiting")
_FAILURE_COLUMNS = ("signature", "kind", "message", "culprit", "running_pass", "title")
_GROUP_COLUMNS = ("latest", "reports", "open", "came_back", "first_seen", "last_seen", "releases", "weekly")
_QUESTION_COLUMNS = ("question", "label", "confidence", "likely_duplicate_of", "evidence")


async def repositories_page(request: web.Request, context: Context, readable: list[Repository]) -> web.Response:
    chosen = filter_of(request)
    page: Page[dict[str, Any]] = Page([], len(readable))
    for repository in Page.cut(readable, chosen).items:
        outline = await (await PageView.open(request, context, repository)).ask(Scope.outline)
        page.items.append({"name": repository.name, "private": repository.private} | vars(outline))
    if is_wanted(request):
        return await download(request, "repositories", _REPOSITORY_COLUMNS, page)
    return await render(request, "home.html", page=page, filter=chosen)


async def labels_page(view: PageView) -> web.Response:
    overview = await view.ask(components.overview, view.filter)
    page = Page.cut(overview.rows, view.filter)
    if is_wanted(view.request):
        return await download(view.request, "labels", columns_of(ComponentRow), page)
    return await view.render("labels.html", overview=overview, page=page)


async def review_page(view: PageView) -> web.Response:
    page, counts = await view.ask(details.review_page, view.filter)
    if is_wanted(view.request):
        records = Page(list(map(_review_record, page.items)), page.total)
        return await download(view.request, "review", [*columns_of(IssueRow), *_QUESTION_COLUMNS], records)
    decisions = await view.context.database.read(rows.recent_decisions, view.repository.id, RECENT_DECISIONS)
    return await view.render("review.html", page=page, counts=counts, decisions=decisions)


async def groups_page(view: PageView) -> web.Response:
    page, came_back = await view.ask(groups.crash_groups, view.filter)
    if is_wanted(view.request):
        records = Page([vars(group.issue) | vars(group) for group in page.items], page.total)
        return await download(view.request, "groups", [*_FAILURE_COLUMNS, *_GROUP_COLUMNS], records)
    return await view.render("groups.html", page=page, came_back=came_back)


async def group_page(view: PageView) -> web.Response:
    """A group is addressed by any of its issues, since a signature changes with the rules that read it."""
    if (found := await view.ask(groups.group_of, int(view.request.match_info["number"]))) is None:
        raise not_found()
    group, signature = found
    page = await view.ask(rows.issue_page, view.filter, summary.signature == signature)
    timeline = await view.ask(groups.group_timeline, group, signature)
    return await _list_issues(view, page, "group.html", group=group, latest=group.issue, timeline=timeline)


async def issues_page(view: PageView) -> web.Response:
    return await _list_issues(view, await view.ask(rows.issue_page, view.filter), "issues.html")


async def _list_issues(view: PageView, page: Page[IssueRow], template: str, **values: Any) -> web.Response:
    if is_wanted(view.request):
        return await download(view.request, "issues", columns_of(IssueRow), page)
    return await view.render(template, page=page, **values)


def _review_record(item: ReviewItem) -> dict[str, Any]:
    label, match = item.label, item.match
    evidence = list(match.reasons) if match else [label.reason] if label else []
    answers = (item.question, label and label.name, label and label.confidence, match and match.number, evidence)
    return vars(item.issue) | dict(zip(_QUESTION_COLUMNS, answers, strict=True))
