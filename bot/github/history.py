"""Reading a repository's past through GraphQL, the only API that names an issue's original."""

from contextlib import suppress
from datetime import datetime

from bot.github import history_nodes
from bot.github.connection import Connection, ModelT, parse
from bot.github.errors import Forbidden, GitHubError, Gone, Unavailable
from bot.github.history_nodes import HistoryPage, IssueAnswer, PastIssue
from bot.github.models import timestamp
from bot.github.replies import Complaint, Problem

LARGEST_PAGE = 100
SHRINK_FACTOR = 3
REGROWTH = 5  # Issues added after each good page. Slow, because GitHub takes extra points for a time-out.
UNDEFINED_FIELD = "undefinedField"
ERRORS_BY_TYPE: dict[str, type[GitHubError]] = {
    "NOT_FOUND": Gone,
    "FORBIDDEN": Forbidden,
    "INSUFFICIENT_SCOPES": Forbidden,
    "INVALID_CURSOR_ARGUMENTS": GitHubError,
    UNDEFINED_FIELD: GitHubError,
}


class History:
    def __init__(self, connection: Connection, full_name: str) -> None:
        owner, _, name = full_name.partition("/")
        self._connection = connection
        self._repository = {"owner": owner, "name": name}
        self._page_size = LARGEST_PAGE

    async def page(self, cursor: str | None, since: datetime | None = None) -> HistoryPage:
        """The next issues in order of creation, each whole. With `since`, only those updated from then on."""
        page = await self._largest_page(cursor, timestamp(since) if since else None)
        issues = []
        for past in page.issues:
            with suppress(Gone):  # Deleted or transferred since the page was read.
                issues.append(await self._completed(past))
        return page.model_copy(update={"issues": issues, "cursor": page.cursor or cursor})

    async def issue(self, number: int) -> PastIssue:
        return await self._completed(await self._part(number))

    async def _part(self, number: int, comment: str | None = None, event: str | None = None) -> PastIssue:
        query = history_nodes.ISSUE_QUERY
        return (await self._ask(IssueAnswer, query, number=number, afterComment=comment, afterEvent=event)).issue

    async def _largest_page(self, cursor: str | None, since: str | None) -> HistoryPage:
        """A page that fails is probably too heavy, so it is asked for again smaller, not as it was."""
        query = history_nodes.PAGE_QUERY
        while True:
            size = self._page_size
            try:
                page = await self._ask(HistoryPage, query, repeatable=size == 1, size=size, after=cursor, since=since)
            except Unavailable:
                if size == 1:
                    raise
                self._page_size = max(size // SHRINK_FACTOR, 1)
            else:
                self._page_size = min(size + REGROWTH, LARGEST_PAGE)
                return page

    async def _completed(self, past: PastIssue) -> PastIssue:
        """Add the comments and events that did not fit."""
        while past.comment_page.has_more or past.event_page.has_more:
            comments, events = past.comment_page, past.event_page
            rest = await self._part(past.issue.number, comments.cursor, events.cursor)
            joined = {"comment_page": comments.joined(rest.comment_page), "event_page": events.joined(rest.event_page)}
            past = rest.model_copy(update=joined)
        return past

    async def _ask(self, model: type[ModelT], query: str, *, repeatable: bool = True, **variables: object) -> ModelT:
        answer = await self._connection.query(query, {**self._repository, **variables}, repeatable=repeatable)
        problems = [problem for problem in parse(Complaint, answer).problems if not _is_unreadable_link(problem)]
        if not problems:
            return parse(model, answer)
        selection = history_nodes.DUPLICATE_OF_SELECTION
        if selection in query and any(map(_lacks_duplicate_of, problems)):
            return await self._ask(model, query.replace(selection, ""), repeatable=repeatable, **variables)
        # Time-outs and resource limits come with many types or none, beside data with holes in it.
        error = ERRORS_BY_TYPE.get(problems[0].type or problems[0].code, Unavailable)
        raise error(f"GitHub could not answer a query: {problems[0]}")


def _lacks_duplicate_of(problem: Problem) -> bool:
    """An Enterprise Server's schema lags behind. Without this field, the timeline's marks still give links."""
    return problem.code == UNDEFINED_FIELD and "duplicateOf" in problem.path


def _is_unreadable_link(problem: Problem) -> bool:
    """Such a link leads out of this repository's issues, so it would be left out anyway."""
    return problem.type in ("NOT_FOUND", "FORBIDDEN") and not history_nodes.LINK_FIELDS.isdisjoint(problem.path)
