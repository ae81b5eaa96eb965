"""An issue as GitHub has it now. Events come late, twice and out of order, so they only say where to look."""

import re
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate

from cachetools import LRUCache, cached

from bot.core.comment.markers import TRIAGE_MARKER
from bot.core.duplicates import find_duplicate_link
from bot.core.labels.ownership import LabelChange
from bot.core.plan import OwnComment, RemoteState
from bot.core.slash_commands import Mistyped, SlashCommand, parse_commands, without_commands
from bot.core.text.thread import Thread, number_commenters
from bot.github import RepositoryClient
from bot.github.errors import Gone
from bot.github.models import Comment, GitHubIssue, IssueEvents, LabelEvent
from bot.services.classify.reading import digest
from bot.store import issues
from bot.store.issues import Facts

# Anybody can lengthen a thread, and each event reads it. Past this total only short comments count, such as commands.
MAX_COMMENT_CHARACTERS = 1_000_000
SHORT_COMMENT = 1_000
# LLVM's own bot repeats the whole issue to each label's subscribers, commands included, and never follows an edit.
_SUBSCRIBER_NOTICE = re.compile(r"\s*@[\w-]+/(?:issue|pr)-subscribers-")
# A comment that is made to be slow takes a third of a second. The cache's keys are digests, so it holds no text.
_parse_once = cached(LRUCache(10_000), key=digest, lock=threading.Lock())(parse_commands)


@dataclass(frozen=True, slots=True)
class Snapshot:
    issue: GitHubIssue
    comments: Sequence[Comment]
    label_events: Sequence[LabelEvent]
    duplicate_of: int | None
    bot_login: str
    transferred_at: datetime | None = None

    @property
    def people_comments(self) -> list[Comment]:
        said = [c for c in self.comments if c.author != self.bot_login and not _SUBSCRIBER_NOTICE.match(c.body)]
        totals = accumulate(len(comment.body) for comment in said)
        return [
            comment
            for comment, total in zip(said, totals, strict=True)
            if total <= MAX_COMMENT_CHARACTERS or len(comment.body) <= SHORT_COMMENT
        ]

    @property
    def remote_state(self) -> RemoteState:
        own = tuple(OwnComment(c.id, c.body) for c in self.comments if c.author == self.bot_login)
        return RemoteState(self.issue.labels, own, self.issue.is_open, self.duplicate_of)

    def own_comments(self) -> list[OwnComment]:
        return self.remote_state.marked(TRIAGE_MARKER)

    @property
    def thread(self) -> Thread:
        said = posts(self.people_comments)
        commenters = number_commenters(self.issue.author, [post.author for post in said])
        return Thread(self.issue.title, self.issue.body, tuple(post.body for post in said), commenters=commenters)

    @property
    def label_changes(self) -> list[LabelChange]:
        return [LabelChange(event.name, event.added, event.actor == self.bot_login) for event in self.label_events]

    def commands(self) -> list[tuple[Comment, Sequence[SlashCommand | Mistyped]]]:
        return [(c, parsed) for c in self.people_comments if c.author and (parsed := _parse_once(c.body))]

    def facts(self, repository: str) -> Facts:
        issue = self.issue
        said = (post.body for post in posts(self.people_comments))
        said_in_comments = None if issue.is_open else find_duplicate_link(said, repository)
        duplicate_of = self.duplicate_of or said_in_comments
        original = None if issue.is_open or duplicate_of == issue.number else duplicate_of
        return Facts(**issue.model_dump(include=set(Facts.__slots__)), duplicate_of=original)


def posts(comments: Iterable[Comment]) -> list[Comment]:
    """The comments, cut down to what they say about the issue itself."""
    said = (comment.model_copy(update={"body": without_commands(comment.body)}) for comment in comments)
    return [post for post in said if post.body.strip()]


async def take_snapshot(client: RepositoryClient, number: int, bot_login: str, known: issues.Issue | None) -> Snapshot:
    issue = await client.issue(number)
    # On a second visit the count is not trusted: missing the bot's own comment would mean posting it twice.
    comments = await client.comments(number) if issue.comment_count or known else []
    try:
        events = await client.events(number)
    except Gone:
        events = IssueEvents()  # The issue is there, so this server keeps no events. What the store knows must do.
    duplicate_of = (await client.history.issue(number)).duplicate_of if issue.state_reason == "duplicate" else None
    return Snapshot(issue, comments, events.labels, duplicate_of, bot_login, events.transferred_at)
