"""The GraphQL queries for history, and their answers. Aliases give fields REST's names, so its models read them."""

from datetime import datetime
from typing import Annotated, Any, Generic, TypeVar

from pydantic import AliasPath, BeforeValidator, Field, model_validator

from bot.github.models import Comment, DuplicateMark, DuplicateMarks, GitHubIssue, GitHubModel, LabelEvent, Login

_ISSUE_FRAGMENT = """
fragment Who on Actor { __typename login }
fragment Link on Issue { number repository { id } }
fragment Paging on PageInfo { hasNextPage endCursor }
fragment Whole on Issue {
  ...Link id: fullDatabaseId title body state state_reason: stateReason locked
  created_at: createdAt updated_at: updatedAt closed_at: closedAt
  author { ...Who }
  duplicateOf { ...Link }
  labels(first: 100) { nodes { name } }
  comment_page: comments(first: $inner, after: $afterComment) {
    total: totalCount pageInfo { ...Paging }
    nodes { id: fullDatabaseId body created_at: createdAt updated_at: updatedAt author { ...Who } }
  }
  event_page: timelineItems(first: $inner, after: $afterEvent, itemTypes: [
    LABELED_EVENT, UNLABELED_EVENT, MARKED_AS_DUPLICATE_EVENT, UNMARKED_AS_DUPLICATE_EVENT, REOPENED_EVENT,
    CLOSED_EVENT, COMMENT_DELETED_EVENT
  ]) {
    pageInfo { ...Paging }
    nodes {
      __typename
      ... on LabeledEvent { created_at: createdAt actor { ...Who } label { name } }
      ... on UnlabeledEvent { created_at: createdAt actor { ...Who } label { name } }
      ... on MarkedAsDuplicateEvent {
        created_at: createdAt actor { ...Who } canonical { ...Link } duplicate { ...Link }
      }
      ... on UnmarkedAsDuplicateEvent { created_at: createdAt canonical { ...Link } duplicate { ...Link } }
      ... on ReopenedEvent { created_at: createdAt }
      ... on ClosedEvent { actor { ...Who } }
      ... on CommentDeletedEvent { actor { ...Who } deleted_author: deletedCommentAuthor { ...Who } }
    }
  }
}
"""
_PAGE = """
query History(
  $owner: String!, $name: String!, $size: Int!, $after: String, $since: DateTime,
  $inner: Int = 30, $afterComment: String, $afterEvent: String
) {
  rateLimit { remaining resetAt }
  repository(owner: $owner, name: $name) {
    issues(first: $size, after: $after, filterBy: {since: $since}, orderBy: {field: CREATED_AT, direction: ASC}) {
      total: totalCount pageInfo { ...Paging } nodes { ...Whole }
    }
  }
}"""
_ONE_ISSUE = """
query OneIssue(
  $owner: String!, $name: String!, $number: Int!, $inner: Int = 100, $afterComment: String, $afterEvent: String
) {
  repository(owner: $owner, name: $name) { issue(number: $number) { ...Whole } }
}"""
PAGE_QUERY = _PAGE + _ISSUE_FRAGMENT
ISSUE_QUERY = _ONE_ISSUE + _ISSUE_FRAGMENT
DUPLICATE_OF_SELECTION = "duplicateOf { ...Link }"
# Fields that can point into a repository that the token may not read.
LINK_FIELDS = frozenset({"duplicateOf", "canonical", "duplicate"})
_ISSUES = ("data", "repository", "issues")

NodeT = TypeVar("NodeT")


def _without_nulls(nodes: Any) -> Any:
    """GitHub may give null for any node, and for any id."""
    return [node for node in nodes or () if not _is_null(node)]


def _is_null(node: object) -> bool:
    return node is None or (isinstance(node, dict) and node.get("id", 0) is None)


def _has_holes(connection: object) -> bool:
    nodes = connection.get("nodes") if isinstance(connection, dict) else None
    return nodes is None or any(map(_is_null, nodes))


class NodePage(GitHubModel, Generic[NodeT]):
    nodes: Annotated[list[NodeT], BeforeValidator(_without_nulls)]
    has_more: bool = Field(False, validation_alias=AliasPath("pageInfo", "hasNextPage"))
    cursor: str | None = Field(None, validation_alias=AliasPath("pageInfo", "endCursor"))

    def joined(self, rest: "NodePage[NodeT]") -> "NodePage[NodeT]":
        return rest.model_copy(update={"nodes": self.nodes + rest.nodes, "cursor": rest.cursor or self.cursor})


class Link(GitHubModel):
    """Empty where the target is a pull request."""

    number: int | None = None
    repository_id: str | None = Field(None, validation_alias=AliasPath("repository", "id"))


class EventNode(GitHubModel):
    kind: str = Field(validation_alias="__typename")
    created_at: datetime | None = None
    actor: Login = None
    label: str | None = Field(None, validation_alias=AliasPath("label", "name"))
    canonical: Link | None = None
    duplicate: Link | None = None
    deleted_author: Login = None


class PastIssue(GitHubModel):
    issue: GitHubIssue  # It holds at most 100 labels, so one page is all of them.
    itself: Link
    original: Link | None = Field(None, validation_alias="duplicateOf")
    comment_page: NodePage[Comment]
    event_page: NodePage[EventNode]
    has_holes: bool = False  # Its id, a label or a comment is missing. REST can still give those.

    @model_validator(mode="before")
    @classmethod
    def _from_node(cls, node: object) -> object:
        if not isinstance(node, dict):
            return node
        has_holes = _is_null(node) or _has_holes(node.get("labels")) or _has_holes(node.get("comment_page"))
        labels = _without_nulls((node.get("labels") or {}).get("nodes"))
        issue = node | {"id": node.get("id") or 0, "labels": labels}
        return node | {"issue": issue, "itself": node, "has_holes": has_holes}

    @property
    def comments(self) -> list[Comment]:
        return self.comment_page.nodes

    @property
    def label_events(self) -> list[LabelEvent]:
        return [
            LabelEvent(name=e.label, added=e.kind == "LabeledEvent", actor=e.actor, created_at=e.created_at)
            for e in self.event_page.nodes
            if e.label and e.created_at
        ]

    @property
    def deleted_comment_authors(self) -> tuple[str, ...]:
        """Whose comments somebody else deleted."""
        events = self.event_page.nodes
        return tuple(e.deleted_author for e in events if e.deleted_author and e.deleted_author != e.actor)

    @property
    def marks(self) -> DuplicateMarks:
        standing: list[DuplicateMark] = []
        undone = []
        closer, closed_at = self.issue.author, self.issue.closed_at or self.issue.updated_at
        closed_for = self._number(self.original)
        for event in self.event_page.nodes:
            at = event.created_at or closed_at
            mark = DuplicateMark(original=self._number(event.canonical), actor=event.actor, created_at=at)
            is_own = event.duplicate == self.itself  # A mark shows on the timelines of both issues.
            if event.kind == "ClosedEvent":
                closer, closed_for = event.actor, self._number(self.original)
            elif event.kind == "MarkedAsDuplicateEvent" and is_own:
                standing = [mark]
            elif event.kind == "ReopenedEvent" or (is_own and mark.original):
                standing = [each for each in standing if mark.original not in (None, each.original)]
                undone.append(mark)
                closed_for = None if closed_for == mark.original else closed_for
        standing.append(DuplicateMark(original=closed_for, actor=closer, created_at=closed_at))
        return DuplicateMarks(standing=tuple(mark for mark in standing if mark.original), undone=tuple(undone))

    def _number(self, link: Link | None) -> int | None:
        """If it leads to an issue of this repository."""
        return link.number if link and link.repository_id == self.itself.repository_id else None


class HistoryPage(GitHubModel):
    nodes: list[PastIssue | None] = Field(validation_alias=AliasPath(*_ISSUES, "nodes"))
    total: int = Field(0, validation_alias=AliasPath(*_ISSUES, "total"))
    has_more: bool = Field(False, validation_alias=AliasPath(*_ISSUES, "pageInfo", "hasNextPage"))
    cursor: str | None = Field(None, validation_alias=AliasPath(*_ISSUES, "pageInfo", "endCursor"))
    # Both None on an Enterprise Server that has rate limits switched off.
    points_remaining: int | None = Field(None, validation_alias=AliasPath("data", "rateLimit", "remaining"))
    reset_at: datetime | None = Field(None, validation_alias=AliasPath("data", "rateLimit", "resetAt"))

    @property
    def issues(self) -> list[PastIssue]:
        return [node for node in self.nodes if node]

    @property
    def unreadable(self) -> int:
        """How many issues GitHub gave nothing of, not even the number."""
        return len(self.nodes) - len(self.issues)


class IssueAnswer(GitHubModel):
    issue: PastIssue | None = Field(validation_alias=AliasPath("data", "repository", "issue"))
