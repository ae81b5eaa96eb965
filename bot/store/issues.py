"""Issues: what GitHub says of each, and where the bot stands with it."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, select, update

from bot.core.pipeline import READING_VERSION, Reading
from bot.core.runs.findings import Answer, Finding
from bot.store import counters
from bot.store.dashboard import summaries
from bot.store.database import now, upsert
from bot.store.schema import footprints, issue_contents, issues

MAX_SUMMARY = 500  # Of each searchable column; PostgreSQL cannot index much more.
STALE = 0  # The reading version of an issue whose repository changed its rules.
_IN_SEARCH_CACHE = {"erased", "is_pull_request", "is_open", "created_at", "closed_at", "duplicate_of"}
_NOT_SUMMARISED = {
    "handled_through",
    "comment_id",
    "comment_deleted",
    "asked_in",
    "corrected",
    "judged",
    "duplicate_decided",
    "stuck_comment_id",
    "answer",
    "answered_finding",
    "answer_pending",
}


@dataclass(frozen=True, slots=True)
class Facts:
    number: int
    title: str
    author: str | None
    is_open: bool
    created_at: datetime | None
    updated_at: datetime | None  # None for an imported issue.
    closed_at: datetime | None
    duplicate_of: int | None
    is_pull_request: bool


@dataclass(frozen=True, slots=True)
class Issue(Facts):
    id: int
    repository_id: int
    erased: bool
    handled_through: datetime | None  # Changes on GitHub up to this time have been acted on.
    duplicate_pending: bool  # `duplicate_of` was decided here, and is not yet written to GitHub.
    duplicate_decided: bool  # It was decided here, and GitHub has not been seen to show it.
    rejected_matches: Sequence[int]
    watched: bool  # The bot may start writing here.
    asked_in: int | None  # The comment with the last `/triage`.
    off: bool
    comment_id: int | None
    comment_deleted: bool
    stuck_comment_id: int | None  # Of the bot's. It repeats removed text, and GitHub refuses to change it.
    signature: str | None
    checked_under: int | None  # The identity that the database had when this was last read from GitHub.
    answer: str | None  # A triager's, on the Backlog page,
    answered_finding: str | None  # to this.
    answer_pending: bool  # It is not yet written to GitHub.
    draft_waits: bool  # In approve mode, for a triager.
    draft_answers: Mapping[str, bool] | None  # Whether each part of a draft was approved.

    @property
    def was_told_to_comment(self) -> bool:
        return self.answer is not None and Answer(self.answer).comments

    @property
    def wants_no_comment(self) -> bool:
        """A triager has undone the answer that posted it, and it may still be there."""
        return self.answer_pending and self.comment_deleted

    def has_answer_of(self, earlier: "Issue") -> bool:
        return (self.answer, self.answered_finding) == (earlier.answer, earlier.answered_finding)

    def settles(self, finding: Finding) -> bool:
        """Whether nobody need be asked about it. The bot's own comment already says that an issue still fails."""
        return (
            self.off or self.answered_finding == finding or (finding is Finding.STILL and self.comment_id is not None)
        )

    @property
    def is_from_github(self) -> bool:
        return self.updated_at is not None and not self.erased

    def is_unchecked(self, identity: int) -> bool:
        """Whether it has not been read since the database was restored, moved or upgraded."""
        return self.is_from_github and self.checked_under != identity

    @property
    def is_active(self) -> bool:
        """Whether the bot may add a label or post its comment."""
        return self.watched and not self.off and (self.is_open or self.asked_in is not None)


_ISSUE = select(*(issues.c[name] for name in Issue.__dataclass_fields__))


def _select(connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Issue]:
    return [Issue(*row) for row in connection.execute(_ISSUE.where(*conditions).limit(limit))]


def get(connection: Connection, issue_id: int) -> Issue:
    return _select(connection, issues.c.id == issue_id)[0]


def numbered(connection: Connection, repository_id: int, numbers: Collection[int]) -> dict[int, Issue]:
    found = _select(connection, issues.c.repository_id == repository_id, issues.c.number.in_(numbers))
    return {issue.number: issue for issue in found}


def find(connection: Connection, repository_id: int, number: int) -> Issue | None:
    return numbered(connection, repository_id, [number]).get(number)


def save(connection: Connection, repository_id: int, read: Sequence[tuple[Facts, Reading]]) -> dict[int, int]:
    """Add or update issues, and return each number's id."""
    revisions = counters.take_revisions(connection, len(read))
    rows = [
        {name: getattr(facts, name) for name in Facts.__slots__}
        | _columns_from(reading)
        | {"repository_id": repository_id, "revision": revision, "erased": False, "judged": False}
        for (facts, reading), revision in zip(read, revisions, strict=True)
    ]
    statement = upsert(connection, issues)
    changes = {name: statement.excluded[name] for name in rows[0]}
    saving = statement.on_conflict_do_update(index_elements=["repository_id", "number"], set_=changes)
    ids = {row.number: row.id for row in connection.execute(saving.returning(issues.c.number, issues.c.id), rows)}
    summaries.refresh(connection, ids.values())
    return ids


def _columns_from(reading: Reading | None) -> dict[str, Any]:
    failure = reading and reading.failure
    summary = {
        "kind": failure and failure.kind,
        "signature": failure and failure.signature,
        "message": failure and failure.message,
        "culprit": failure and next((frame.function for frame in failure.frames if frame.function), None),
        "running_pass": failure and next(iter(failure.passes), None),
        "release": failure and failure.version,
        "component": reading and next((component.name for component in reading.components), None),
    }
    return {name: value and str(value)[:MAX_SUMMARY] for name, value in summary.items()} | {
        "keywords": reading and _keywords(reading),
        "reading_version": READING_VERSION,
    }


def _keywords(reading: Reading) -> str:
    """The other words that the dashboard finds an issue by: those of its stack, and of its command."""
    stack: list[str | None] = []
    if failure := reading.failure:
        stack = [failure.tool, failure.op, failure.file, *failure.passes, *(f.function for f in failure.frames)]
    stages = reading.reproducer.stages if reading.reproducer else ()
    command = (argument for stage in stages for argument in stage.arguments)
    return f"{_distinct_words(stack)} {_distinct_words(command)}"


def _distinct_words(texts: Iterable[str | None]) -> str:
    return " ".join(dict.fromkeys(word for text in texts if text for word in re.findall(r"\w+", text)))[:MAX_SUMMARY]


def change(connection: Connection, /, issue_id: int, **changes: Any) -> Issue:
    """A change takes a new revision only if the search cache holds one of its columns."""
    if changes.keys() & _IN_SEARCH_CACHE:
        changes["revision"] = counters.take_revisions(connection, 1).start
    if changes:
        connection.execute(update(issues).where(issues.c.id == issue_id).values(changes))
    if changes.keys() - _NOT_SUMMARISED:
        summaries.refresh(connection, [issue_id])
    return get(connection, issue_id)


def mark_duplicate_written(connection: Connection, written: Issue, is_open: bool) -> None:
    """Clear `duplicate_pending`, unless another decision has come in since."""
    is_overtaken = get(connection, written.id).duplicate_of != written.duplicate_of
    closed_at = None if is_open else written.closed_at or now()
    change(connection, written.id, duplicate_pending=is_overtaken, is_open=is_open, closed_at=closed_at)


def mark_answer_written(connection: Connection, written: Issue) -> None:
    """Unless another answer has come in since."""
    if get(connection, written.id).has_answer_of(written):
        change(connection, written.id, answer_pending=False)


def with_footprints(connection: Connection, repository_id: int) -> dict[int, Issue]:
    """By number, and only those that could settle a finding."""
    have_crashed = select(footprints.c.issue_id).where(footprints.c.content.is_not(None))
    has_standing = issues.c.off | issues.c.answered_finding.is_not(None) | issues.c.comment_id.is_not(None)
    found = _select(connection, issues.c.repository_id == repository_id, issues.c.id.in_(have_crashed), has_standing)
    return {issue.number: issue for issue in found}


def erase(connection: Connection, issue_id: int, *, may_return: bool = False) -> None:
    """Drop an issue's text. The row stays, so that a late page of history cannot bring it back."""
    if connection.execute(delete(issue_contents).where(issue_contents.c.issue_id == issue_id)).rowcount:
        counters.note_erasure(connection)
    blank = dict.fromkeys(("author", "suggested_label", "likely_duplicate_of", "handled_through", "stuck_comment_id"))
    updated_at = None if may_return else now()
    change(
        connection,
        issue_id,
        erased=True,
        draft_waits=False,
        title="",
        is_open=False,
        updated_at=updated_at,
        **blank,
        **_columns_from(None),
    )


def mark_checked(connection: Connection, issue_ids: Collection[int]) -> None:
    if issue_ids:
        identity = counters.identity(connection)
        connection.execute(update(issues).where(issues.c.id.in_(issue_ids)).values(checked_under=identity))


def unchecked(connection: Connection, repository_id: int, identity: int) -> list[Issue]:
    found = _select(
        connection, issues.c.repository_id == repository_id, issues.c.checked_under.is_distinct_from(identity)
    )
    return [issue for issue in found if issue.is_unchecked(identity)]


def with_stuck_comments(connection: Connection, repository_id: int) -> list[Issue]:
    return _select(connection, issues.c.repository_id == repository_id, issues.c.stuck_comment_id > 0)


def ids_in(connection: Connection, repository_id: int, limit: int) -> list[int]:
    query = select(issues.c.id).where(issues.c.repository_id == repository_id, ~issues.c.erased)
    return list(connection.scalars(query.limit(limit)))


def unwatch_uncommented(connection: Connection, repository_id: int) -> None:
    uncommented = (issues.c.repository_id == repository_id, issues.c.watched, issues.c.comment_id.is_(None))
    summaries.mark_stale(connection, repository_id, select(issues.c.id).where(*uncommented))
    connection.execute(update(issues).where(*uncommented).values(watched=False, asked_in=None))


def mark_stale(connection: Connection, repository_id: int) -> None:
    connection.execute(update(issues).where(issues.c.repository_id == repository_id).values(reading_version=STALE))


def stale(connection: Connection, limit: int, repository_id: int | None = None) -> list[Issue]:
    scope = [] if repository_id is None else [issues.c.repository_id == repository_id]
    return _select(connection, issues.c.reading_version < READING_VERSION, ~issues.c.erased, *scope, limit=limit)


def mark_unclassified(connection: Connection, repository_id: int, *, newest: int | None = None) -> None:
    chosen = select(issues.c.id).where(*_open_failures(repository_id)).order_by(issues.c.number.desc()).limit(newest)
    connection.execute(update(issues).where(issues.c.id.in_(chosen), issues.c.judged).values(judged=False))


def unclassified(connection: Connection, repository_id: int, limit: int) -> list[Issue]:
    """The newest first."""
    is_current = issues.c.reading_version == READING_VERSION
    query = _ISSUE.where(*_open_failures(repository_id), ~issues.c.judged, is_current).order_by(issues.c.id.desc())
    return [Issue(*row) for row in connection.execute(query.limit(limit))]


def watched_failures(connection: Connection, repository_id: int, limit: int) -> list[Issue]:
    return _select(connection, *_open_failures(repository_id), issues.c.watched, limit=limit)


def neighbours(connection: Connection, issue: Issue, limit: int) -> set[int]:
    """The numbers of later issues whose comment may name this one: the next few, and those that look alike."""
    later = (*_open_failures(issue.repository_id), issues.c.watched, issues.c.number > issue.number)
    ties = [issues.c.number <= issue.number + limit, issues.c.likely_duplicate_of == issue.number]
    if issue.signature:
        ties.append(issues.c.signature == issue.signature)
    return {n for tie in ties for n in connection.scalars(select(issues.c.number).where(*later, tie).limit(limit))}


def _open_failures(repository_id: int) -> tuple[ColumnElement[bool], ...]:
    return issues.c.repository_id == repository_id, issues.c.is_open, issues.c.kind.is_not(None)
