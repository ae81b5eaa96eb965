"""An issue as GitHub has it now. Events come late, twice and out of order, so they only say where to look."""

import asyncio
import re
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import accumulate

from cachetools import LRUCache, cached

from bot.core.comment.markers import TRIAGE_MARKER
from bot.core.digests import digest
from bot.core.labels.ownership import LabelChange
from bot.core.labels.scheme import LabelScheme
from bot.core.pipeline import Reading
from bot.core.plan import OwnComment, RemoteState
from bot.core.slash_commands import Mistyped, SlashCommand, Verb, parse_commands, without_commands
from bot.core.text.thread import Thread, number_commenters
from bot.github import RepositoryClient
from bot.github.errors import Gone
from bot.github.models import Comment, DuplicateMarks, GitHubIssue, IssueEvents, LabelEvent
from bot.services.context import Context
from bot.services.triage.links import MAX_COMMENTERS, LinkStatements, link_statements
from bot.services.triage.recording import ObservedIssue
from bot.store import issues, labels
from bot.store.issues import Facts
from bot.store.repositories import Repository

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
    marks: DuplicateMarks
    bot_login: str
    transferred_at: datetime | None = None
    closed_by: str | None = None
    triagers: frozenset[str] = frozenset()  # Of those in `roles_needed`.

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
        by_bot = self.closed_by == self.bot_login if self.closed_by else None
        return RemoteState(self.issue.labels, own, self.issue.is_open, self.marks.original, by_bot)

    def own_comments(self) -> list[OwnComment]:
        return self.remote_state.marked(TRIAGE_MARKER)

    @property
    def thread(self) -> Thread:
        said = posts(self.people_comments)
        commenters = number_commenters(self.issue.author, [post.author for post in said])
        return Thread(self.issue.title, self.issue.body, tuple(post.body for post in said), commenters=commenters)

    @property
    def label_changes(self) -> list[LabelChange]:
        confirmed = {name for login, name in self._confirmations() if login in self.triagers}
        return [
            LabelChange(e.name, e.added, e.actor == self.bot_login, self._is_by_triager(e) or e.name in confirmed)
            for e in self.label_events
        ]

    def commands(self) -> list[tuple[Comment, Sequence[SlashCommand | Mistyped]]]:
        return [(c, parsed) for c in self.people_comments if c.author and (parsed := _parse_once(c.body))]

    def facts(self, repository: str) -> Facts:
        original = self._link_statements(repository).original(self.triagers)
        return Facts(**self.issue.model_dump(include=set(Facts.__slots__)), duplicate_of=original)

    def observed(self, repository: str, thread: Thread, reading: Reading) -> ObservedIssue:
        unmarked = frozenset(mark.original for mark in self.marks.undone if mark.original)
        return ObservedIssue(self.facts(repository), thread, reading, self.issue.labels, self.label_changes, unmarked)

    def roles_needed(self, repository: str, is_component: Callable[[str], bool]) -> list[str]:
        """Only component labels are learned, so a form's other labels cost no role check."""
        author = self.issue.author
        has_labelled = any(e.actor == author and e.added and is_component(e.name) for e in self.label_events)
        confirmers = list(dict.fromkeys(login for login, _ in self._confirmations()))[:MAX_COMMENTERS]
        return [*self._link_statements(repository).logins, *confirmers, *([author] if author and has_labelled else [])]

    def _confirmations(self) -> list[tuple[str, str]]:
        """Who wrote `/triage label` for which label of a form's or another bot's. That leaves no event."""
        additions = (e for e in self.label_events if e.added and e.actor != self.bot_login)
        preset = {e.name.lower(): e.name for e in additions if not self._is_by_triager(e)}
        return [
            (str(comment.author), preset[name.lower()])
            for comment, parsed in (self.commands() if preset else ())
            for command in parsed
            if isinstance(command, SlashCommand) and command.verb is Verb.LABEL
            for name in command.labels
            if name.lower() in preset
        ]

    def _link_statements(self, repository: str) -> LinkStatements:
        if self.issue.is_open:
            return LinkStatements()
        return link_statements(repository, self.issue, self.marks, self.people_comments, self.commands())

    def _is_by_triager(self, event: LabelEvent) -> bool:
        """GitHub demands the role, except of bots and for an issue form's labels, which it credits to the author."""
        is_bot, may_be_form = (event.actor or "").endswith("[bot]"), event.added and event.actor == self.issue.author
        return not is_bot and (not may_be_form or event.actor in self.triagers)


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
    marks = DuplicateMarks(undone=events.reopenings)
    if not (issue.is_open or issue.is_pull_request) and (issue.state_reason == "duplicate" or events.has_marks):
        marks = (await client.history.issue(number)).marks
    return Snapshot(issue, comments, events.labels, marks, bot_login, events.transferred_at, events.closed_by)


async def with_roles(
    context: Context, repository: Repository, snapshots: Sequence[Snapshot], *, remember: bool = False
) -> list[Snapshot]:
    scheme = LabelScheme(repository.rules, await context.database.read(labels.known, repository.id))

    def logins() -> set[str]:
        return {login for each in snapshots for login in each.roles_needed(repository.name, scheme.is_component_label)}

    triagers = await context.client(repository).triagers(await asyncio.to_thread(logins), remember=remember)
    return [replace(snapshot, triagers=triagers) for snapshot in snapshots]
