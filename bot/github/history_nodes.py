"""The GraphQL queries for history, the shapes of their answers, and what those say in REST's terms."""

from datetime import datetime
from typing import Generic, TypeVar

from pydantic import AliasPath, ConfigDict, Field
from pydantic.alias_generators import to_camel

from bot.github.models import Comment, GitHubIssue, GitHubModel, LabelEvent, NullableText, PastIssue

_ISSUE_FRAGMENT = """
fragment Who on Actor { __typename login }
fragment Link on Issue { number repository { id } }
fragment Paging on PageInfo { hasNextPage endCursor }
fragment Whole on Issue {
  ...Link fullDatabaseId title body state stateReason locked createdAt updatedAt closedAt
  author { ...Who }
  duplicateOf { ...Link }
  labels(first: 100) { nodes { name } }
  comments(first: $inner, after: $afterComment) {
    totalCount pageInfo { ...Paging }
    nodes { fullDatabaseId body createdAt updatedAt author { ...Who } }
  }
  timelineItems(first: $inner, after: $afterEvent, itemTypes: [
    LABELED_EVENT, UNLABELED_EVENT, MARKED_AS_DUPLICATE_EVENT, UNMARKED_AS_DUPLICATE_EVENT, REOPENED_EVENT,
    COMMENT_DELETED_EVENT
  ]) {
    pageInfo { ...Paging }
    nodes {
      __typename
      ... on LabeledEvent { createdAt actor { ...Who } label { name } }
      ... on UnlabeledEvent { createdAt actor { ...Who } label { name } }
      ... on MarkedAsDuplicateEvent { canonical { ...Link } duplicate { ...Link } }
      ... on UnmarkedAsDuplicateEvent { canonical { ...Link } duplicate { ...Link } }
      ... on CommentDeletedEvent { actor { ...Who } deletedCommentAuthor { ...Who } }
    }
  }
}
"""
PAGE_QUERY = (
    """
query History(
  $owner: String!, $name: String!, $size: Int!, $after: String, $since: DateTime,
  $inner: Int = 30, $afterComment: String, $afterEvent: String
) {
  rateLimit { remaining resetAt }
  repository(owner: $owner, name: $name) {
    issues(first: $size, after: $after, filterBy: {since: $since}, orderBy: {field: CREATED_AT, direction: ASC}) {
      totalCount pageInfo { ...Paging } nodes { ...Whole }
    }
  }
}"""
    + _ISSUE_FRAGMENT
)
ISSUE_QUERY = (
    """
query OneIssue(
  $owner: String!, $name: String!, $number: Int!, $inner: Int = 100, $afterComment: String, $afterEvent: String
) {
  repository(owner: $owner, name: $name) { issue(number: $number) { ...Whole } }
}"""
    + _ISSUE_FRAGMENT
)
DUPLICATE_OF_SELECTION = "duplicateOf { ...Link }"
# Fields that can point into a repository that the token may not read.
LINK_FIELDS = frozenset({"duplicateOf", "canonical", "duplicate"})

NodeT = TypeVar("NodeT")


class Node(GitHubModel):
    model_config = ConfigDict(alias_generator=to_camel)


class NodePage(Node, Generic[NodeT]):
    nodes: list[NodeT]
    total_count: int = 0
    has_more: bool = Field(False, validation_alias=AliasPath("pageInfo", "hasNextPage"))
    cursor: str | None = Field(None, validation_alias=AliasPath("pageInfo", "endCursor"))

    def joined(self, rest: "NodePage[NodeT]") -> "NodePage[NodeT]":
        return rest.model_copy(update={"nodes": self.nodes + rest.nodes, "cursor": rest.cursor or self.cursor})


class Actor(Node):
    kind: str = Field(validation_alias="__typename")
    login: str


def _rest_login(actor: Actor | None) -> str | None:
    if actor is None:
        return None
    return f"{actor.login.removesuffix('[bot]')}[bot]" if actor.kind == "Bot" else actor.login


class Link(Node):
    """Empty where the target is a pull request."""

    number: int | None = None
    repository_id: str | None = Field(None, validation_alias=AliasPath("repository", "id"))


class LabelNode(Node):
    name: str


class CommentNode(Node):
    full_database_id: int
    body: NullableText
    author: Actor | None
    created_at: datetime
    updated_at: datetime

    def to_comment(self) -> Comment:
        return Comment(
            id=self.full_database_id,
            body=self.body,
            author=_rest_login(self.author),
            created_at=self.created_at,
            updated_at=self.updated_at,
        )


class EventNode(Node):
    kind: str = Field(validation_alias="__typename")
    created_at: datetime | None = None
    actor: Actor | None = None
    label: LabelNode | None = None
    canonical: Link | None = None
    duplicate: Link | None = None
    deleted_comment_author: Actor | None = None


class IssueNode(Link):
    number: int
    full_database_id: int
    title: NullableText
    body: NullableText
    state: str
    state_reason: str | None
    locked: bool
    created_at: datetime
    updated_at: datetime
    closed_at: datetime | None
    author: Actor | None
    duplicate_of: Link | None = None
    labels: NodePage[LabelNode]  # An issue holds at most 100, so one page is all of them.
    comments: NodePage[CommentNode]
    timeline_items: NodePage[EventNode | None]

    def to_past_issue(self) -> PastIssue:
        return PastIssue(
            issue=self._to_issue(),
            comments=[comment.to_comment() for comment in self.comments.nodes],
            label_events=self._label_events(),
            duplicate_of=self._original(),
            deleted_comment_authors=self._deleted_comment_authors(),
        )

    def _deleted_comment_authors(self) -> tuple[str, ...]:
        """Whose comments somebody else deleted."""
        authors = (each.deleted_comment_author for each in self._events() if each.deleted_comment_author != each.actor)
        return tuple(filter(None, map(_rest_login, authors)))

    def _original(self) -> int | None:
        link = self.duplicate_of or self._standing_mark()
        return link.number if link and link.repository_id == self.repository_id else None

    def _standing_mark(self) -> Link | None:
        # A mark shows on the timelines of both issues, so its direction must be checked.
        itself = Link(number=self.number, repository_id=self.repository_id)
        mark = None
        for event in self._events():
            if event.kind == "ReopenedEvent":
                mark = None
            elif event.kind == "MarkedAsDuplicateEvent" and event.duplicate == itself:
                mark = event.canonical
            elif event.kind == "UnmarkedAsDuplicateEvent" and (event.duplicate, event.canonical) == (itself, mark):
                mark = None
        return mark

    def _events(self) -> list[EventNode]:
        return [event for event in self.timeline_items.nodes if event]

    def _label_events(self) -> list[LabelEvent]:
        return [
            LabelEvent(
                name=event.label.name,
                added=event.kind == "LabeledEvent",
                actor=_rest_login(event.actor),
                created_at=event.created_at,
            )
            for event in self._events()
            if event.label and event.created_at
        ]

    def _to_issue(self) -> GitHubIssue:
        return GitHubIssue(
            id=self.full_database_id,
            number=self.number,
            title=self.title,
            body=self.body,
            author=_rest_login(self.author),
            is_open=self.state == "OPEN",
            state_reason=self.state_reason and self.state_reason.lower(),
            locked=self.locked,
            labels=tuple(label.name for label in self.labels.nodes),
            comment_count=self.comments.total_count,
            created_at=self.created_at,
            updated_at=self.updated_at,
            closed_at=self.closed_at,
        )


class PageAnswer(Node):
    issues: NodePage[IssueNode] = Field(validation_alias=AliasPath("data", "repository", "issues"))
    remaining: int | None = Field(None, validation_alias=AliasPath("data", "rateLimit", "remaining"))
    reset_at: datetime | None = Field(None, validation_alias=AliasPath("data", "rateLimit", "resetAt"))


class IssueAnswer(Node):
    issue: IssueNode = Field(validation_alias=AliasPath("data", "repository", "issue"))
