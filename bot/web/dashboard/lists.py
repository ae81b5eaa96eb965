"""The pages that list things: repositories, components, the review queue, crash groups and issues."""

from dataclasses import asdict
from typing import Any

from aiohttp import web

from bot.services.dashboard import cases
from bot.services.dashboard.cases import ReviewItem
from bot.store import labels
from bot.store.dashboard import components, groups, rows, selection
from bot.store.dashboard.board import Board
from bot.store.dashboard.components import ComponentRow
from bot.store.dashboard.groups import Group
from bot.store.dashboard.periods import Timeline
from bot.store.dashboard.rows import IssueRow
from bot.store.dashboard.selection import Page
from bot.web.dashboard import downloads
from bot.web.dashboard.downloads import Table, columns_of, download
from bot.web.dashboard.view import PageView, filter_of, not_found, render

RECENT_DECISIONS = 5
_REPOSITORY_COLUMNS = ("name", "private", "issues", "open_failures", "waiting")
_FAILURE_COLUMNS = ("signature", "kind", "message", "culprit", "running_pass", "title")
_QUESTION_COLUMNS = ("question", "label", "confidence", "likely_duplicate_of", "evidence")


async def repositories_page(request: web.Request, views: list[PageView]) -> web.Response:
    chosen = filter_of(request)
    records = [
        {"name": view.repository.name, "private": view.repository.private} | asdict(await view.ask(Board.outline))
        for view in Page.cut(views, chosen).items
    ]
    if downloads.is_wanted(request):
        return download(request, Table("repositories", _REPOSITORY_COLUMNS, records, len(views)))
    return await render(request, "home.html", page=Page(records, len(views)), filter=chosen)


async def labels_page(view: PageView) -> web.Response:
    overview = await view.ask(components.overview, view.filter)
    page = Page.cut(overview.rows, view.filter)
    if downloads.is_wanted(view.request):
        return download(
            view.request, Table("labels", columns_of(ComponentRow), list(map(asdict, page.items)), page.total)
        )
    return await view.render("labels.html", overview=overview, page=page, label_names=await label_names(view))


async def review_page(view: PageView) -> web.Response:
    database, repository = view.context.database, view.repository
    queue = await view.ask(selection.review_queue, view.filter)
    items = await database.read(cases.review_items, view.context, repository, queue.page.items)
    if downloads.is_wanted(view.request):
        columns = [*columns_of(IssueRow), *_QUESTION_COLUMNS]
        return download(view.request, Table("review", columns, list(map(_review_record, items)), queue.page.total))
    return await view.render(
        "review.html",
        queue=queue,
        page=Page(items, queue.page.total),
        decisions=await database.read(rows.recent_decisions, repository.id, RECENT_DECISIONS),
        label_names=await label_names(view),
    )


async def groups_page(view: PageView) -> web.Response:
    found = await view.ask(groups.crash_groups, view.filter)
    numbers = [group.latest for group in found.page.items]
    latest = await view.context.database.read(rows.numbered, view.repository.id, numbers)
    page = Page(
        [(group, latest[group.latest]) for group in found.page.items if group.latest in latest], found.page.total
    )
    if downloads.is_wanted(view.request):
        records = [asdict(issue) | asdict(group) for group, issue in page.items]
        return download(view.request, Table("groups", [*_FAILURE_COLUMNS, *columns_of(Group)], records, page.total))
    return await view.render("groups.html", page=page, came_back=found.came_back)


async def group_page(view: PageView) -> web.Response:
    """A group is addressed by any of its issues, since a signature changes with the rules that read it."""

    def query(board: Board) -> tuple[Group, Page[int], Timeline]:
        if (found := groups.group_of(board, int(view.request.match_info["number"]))) is None:
            raise not_found()
        group, members = found
        return group, selection.issue_page(board, view.filter, members), groups.group_timeline(board, members)

    group, ids, timeline = await view.ask(query)
    latest = await view.context.database.read(rows.numbered, view.repository.id, [group.latest])
    if not latest:
        raise not_found()
    return await _list_issues(view, ids, "group.html", group=group, latest=latest[group.latest], timeline=timeline)


async def issues_page(view: PageView) -> web.Response:
    ids = await view.ask(selection.issue_page, view.filter)
    return await _list_issues(view, ids, "issues.html", label_names=await label_names(view))


async def label_names(view: PageView) -> list[str]:
    return sorted((await view.context.database.read(labels.of_tracker, view.repository.id)).names, key=str.lower)


async def _list_issues(view: PageView, ids: Page[int], template: str, **values: Any) -> web.Response:
    listed = list((await view.context.database.read(rows.with_ids, ids.items)).values())
    if downloads.is_wanted(view.request):
        return download(view.request, Table("issues", columns_of(IssueRow), list(map(asdict, listed)), ids.total))
    return await view.render(template, page=Page(listed, ids.total), **values)


def _review_record(item: ReviewItem) -> dict[str, Any]:
    label, match = item.label, item.match
    evidence = list(match.reasons) if match else [label.reason] if label else []
    answers = (item.question, label and label.name, label and label.confidence, match and match.number, evidence)
    return asdict(item.issue) | dict(zip(_QUESTION_COLUMNS, answers, strict=True))
