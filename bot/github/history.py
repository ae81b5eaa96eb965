"""Reading a repository's past through GraphQL, the only API that names an issue's original."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from bot.github import history_nodes
from bot.github.connection import Connection, ModelT, parse
from bot.github.errors import Forbidden, GitHubError, Gone, Unavailable
from bot.github.history_nodes import HistoryPage, IssueAnswer, PastIssue
from bot.github.models import timestamp
from bot.github.page_size import PageSize
from bot.github.replies import Complaint, Problem

TOO_HEAVY = "RESOURCE_LIMITS_EXCEEDED"
UNDEFINED_FIELD = "undefinedField"
ERRORS_BY_TYPE: dict[str, type[GitHubError]] = {
    "NOT_FOUND": Gone,
    "FORBIDDEN": Forbidden,
    "INSUFFICIENT_SCOPES": Forbidden,
    "INVALID_CURSOR_ARGUMENTS": GitHubError,
    UNDEFINED_FIELD: GitHubError,
}


class _HolesError(Unavailable):
    """An answer whose errors all lie within single issues. Such an error may never go away."""

    def __init__(self, answer: object, problems: list[Problem]) -> None:
        super().__init__(f"GitHub could not answer a query: {problems[0]}")
        self.answer = answer
        self.problems = problems


class History:
    def __init__(self, connection: Connection, full_name: str) -> None:
        owner, _, name = full_name.partition("/")
        self._connection = connection
        self._repository = {"owner": owner, "name": name}
        self._page_size = PageSize()

    async def page(self, cursor: str | None, since: datetime | None = None) -> HistoryPage:
        """The next issues in order of creation, each whole unless it `has_holes`. `since` is of their last update."""
        async with self._connection.page_turn:
            page = await self._largest_page(after=cursor, since=timestamp(since) if since else None)
            nodes: list[PastIssue | None] = [None] * page.unreadable
            for past in page.issues:
                try:
                    with suppress(Gone):  # Deleted or transferred since the page was read.
                        nodes.append(await self._completed(past))
                except _HolesError:
                    nodes.append(past.model_copy(update={"has_holes": True}))
        return page.model_copy(update={"nodes": nodes, "cursor": page.cursor or cursor})

    async def issue(self, number: int) -> PastIssue:
        return await self._completed(await self._part(number))

    async def _part(self, number: int, comment: str | None = None, event: str | None = None) -> PastIssue:
        query = history_nodes.ISSUE_QUERY
        answer = await self._ask_of_one(IssueAnswer, query, number=number, afterComment=comment, afterEvent=event)
        if answer.issue is None:
            raise _HolesError(answer, [Problem(message=f"It gives null for #{number}")])
        return answer.issue

    async def _largest_page(self, **where: object) -> HistoryPage:
        """A page that fails is probably too heavy, so it is asked for again smaller, not as it was."""
        while self._page_size.issues > 1:
            try:
                page = await self._page_before_holes(self._page_size.issues, **where)
                break
            except Unavailable:
                self._page_size.failed()
        else:
            page = await self._page_before_holes(1, **where)
        self._page_size.worked()
        return page

    async def _page_before_holes(self, size: int, **where: object) -> HistoryPage:
        """Stop short of an issue with an error, so that it is then asked for alone."""
        while size > 1:
            try:
                return await self._ask(HistoryPage, history_nodes.PAGE_QUERY, repeatable=False, size=size, **where)
            except _HolesError as holes:
                page = parse(HistoryPage, holes.answer)
                is_general = page.unreadable > 1 and not page.issues
                if is_general or any(problem.type == TOO_HEAVY for problem in holes.problems):
                    raise _error_for(holes.problems[0]) from None
                size = min(size - 1, *(_issue_index(problem) or 0 for problem in holes.problems))
        return await self._ask_of_one(HistoryPage, history_nodes.PAGE_QUERY, size=1, **where)

    async def _completed(self, past: PastIssue) -> PastIssue:
        """Add the comments and events that did not fit."""
        while past.comment_page.has_more or past.event_page.has_more:
            comments, events = past.comment_page, past.event_page
            rest = await self._part(past.issue.number, comments.cursor, events.cursor)
            joined = {"comment_page": comments.joined(rest.comment_page), "event_page": events.joined(rest.event_page)}
            past = rest.model_copy(update=joined | {"has_holes": past.has_holes or rest.has_holes})
        return past

    async def _ask_of_one(self, model: type[ModelT], query: str, **variables: Any) -> ModelT:
        """About one issue. If it has errors twice, they are taken to last, and the rest of the answer must do."""
        with suppress(_HolesError):
            return await self._ask(model, query, **variables)
        try:
            return await self._ask(model, query, **variables)
        except _HolesError as holes:
            return parse(model, holes.answer)

    async def _ask(self, model: type[ModelT], query: str, *, repeatable: bool = True, **variables: object) -> ModelT:
        answer = await self._connection.query(query, {**self._repository, **variables}, repeatable=repeatable)
        problems = [problem for problem in parse(Complaint, answer).problems if not _is_unreadable_link(problem)]
        if not problems:
            return parse(model, answer)
        selection = history_nodes.DUPLICATE_OF_SELECTION
        if selection in query and any(map(_lacks_duplicate_of, problems)):
            return await self._ask(model, query.replace(selection, ""), repeatable=repeatable, **variables)
        general = [problem for problem in problems if _issue_index(problem) is None]
        raise _error_for(general[0]) if general else _HolesError(answer, problems)


def _error_for(problem: Problem) -> GitHubError:
    # Time-outs and resource limits come with many types or none, beside data with holes in it.
    error = ERRORS_BY_TYPE.get(problem.type or problem.code, Unavailable)
    return error(f"GitHub could not answer a query: {problem}")


def _issue_index(problem: Problem) -> int | None:
    """Which of the answer's issues the error lies within, if any."""
    match problem.path:
        case ("repository", "issues", "nodes", int(index), *_):
            return index
        case ("repository", "issue", _, *_):
            return 0
    return None


def _lacks_duplicate_of(problem: Problem) -> bool:
    """An Enterprise Server's schema lags behind. Without this field, the timeline's marks still give links."""
    return problem.code == UNDEFINED_FIELD and "duplicateOf" in problem.path


def _is_unreadable_link(problem: Problem) -> bool:
    """Such a link leads out of this repository's issues, so it would be left out anyway."""
    return problem.type in ("NOT_FOUND", "FORBIDDEN") and not history_nodes.LINK_FIELDS.isdisjoint(problem.path)
