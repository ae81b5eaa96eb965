"""Reading a tracker's past through GraphQL, the only API that names an issue's original."""

from datetime import datetime

from bot.github.connection import Connection, ModelT, parse
from bot.github.errors import Forbidden, GitHubError, Gone, Unavailable
from bot.github.history_nodes import (
    DUPLICATE_OF_SELECTION,
    ISSUE_QUERY,
    LINK_FIELDS,
    PAGE_QUERY,
    IssueAnswer,
    IssueNode,
    PageAnswer,
)
from bot.github.models import HistoryPage, PastIssue, timestamp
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

    async def page(self, cursor: str | None, since: datetime | None) -> HistoryPage:
        answer = await self._largest_page(cursor, since)
        issues = []
        for node in answer.issues.nodes:
            try:
                issues.append((await self._completed(node)).to_past_issue())
            except Gone:  # Deleted or transferred since the page was read.
                continue
        return HistoryPage(
            issues=issues,
            cursor=answer.issues.cursor or cursor,
            has_more=answer.issues.has_more,
            total=answer.issues.total_count,
            points_remaining=answer.remaining,
            reset_at=answer.reset_at,
        )

    async def issue(self, number: int) -> PastIssue:
        answer = await self._ask(IssueAnswer, ISSUE_QUERY, number=number)
        return (await self._completed(answer.issue)).to_past_issue()

    async def _largest_page(self, cursor: str | None, since: datetime | None) -> PageAnswer:
        """A page that fails is probably too heavy, so it is asked for again smaller, not as it was."""
        while True:
            size = self._page_size
            try:
                answer = await self._ask(
                    PageAnswer,
                    PAGE_QUERY,
                    repeatable=size == 1,
                    size=size,
                    after=cursor,
                    since=since and timestamp(since),
                )
            except Unavailable:
                if size == 1:
                    raise
                self._page_size = max(size // SHRINK_FACTOR, 1)
            else:
                self._page_size = min(size + REGROWTH, LARGEST_PAGE)
                return answer

    async def _completed(self, node: IssueNode) -> IssueNode:
        """Add the comments and events that did not fit."""
        while node.comments.has_more or node.timeline_items.has_more:
            answer = await self._ask(
                IssueAnswer,
                ISSUE_QUERY,
                number=node.number,
                afterComment=node.comments.cursor,
                afterEvent=node.timeline_items.cursor,
            )
            joined = {
                "comments": node.comments.joined(answer.issue.comments),
                "timeline_items": node.timeline_items.joined(answer.issue.timeline_items),
            }
            node = answer.issue.model_copy(update=joined)
        return node

    async def _ask(self, model: type[ModelT], query: str, *, repeatable: bool = True, **variables: object) -> ModelT:
        answer = await self._connection.query(query, {**self._repository, **variables}, repeatable=repeatable)
        problems = [problem for problem in parse(Complaint, answer).problems if not _is_unreadable_link(problem)]
        if not problems:
            return parse(model, answer)
        if DUPLICATE_OF_SELECTION in query and any(map(_lacks_duplicate_of, problems)):
            return await self._ask(model, query.replace(DUPLICATE_OF_SELECTION, ""), repeatable=repeatable, **variables)
        # Time-outs and resource limits come with many types or none, beside data with holes in it.
        error = ERRORS_BY_TYPE.get(problems[0].type or problems[0].code, Unavailable)
        raise error(f"GitHub could not answer a query: {problems[0]}")


def _lacks_duplicate_of(problem: Problem) -> bool:
    """An Enterprise Server's schema lags behind. Without this field, the timeline's marks still give links."""
    return problem.code == UNDEFINED_FIELD and "duplicateOf" in problem.path


def _is_unreadable_link(problem: Problem) -> bool:
    """Such a link leads out of this repository's issues, so it would be left out anyway."""
    return problem.type in ("NOT_FOUND", "FORBIDDEN") and not LINK_FIELDS.isdisjoint(problem.path)
