"""Each issue's text, and what was read from it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError
from sqlalchemy import Connection, select, update

from bot.core.duplicates import Entry, Fingerprint, Resolution, find_resolution
from bot.core.labels import LabelEvidence
from bot.core.pipeline import READING_VERSION, Reading, blank_reading, read
from bot.core.runs import Run
from bot.core.runs.reproduction import Status
from bot.core.text.thread import Thread
from bot.core.verdict import Label, Match
from bot.store import bisections, counters, footprints, labels, repositories, runs
from bot.store.database import put
from bot.store.schema import issue_contents, issues

ANY_GIST = "any"  # Left by a migration that changed how the digest is taken. The labels then stand.


class Classification(BaseModel):
    gist: str  # A digest of the evidence that the labels were chosen on.
    labels: tuple[Label, ...]
    matches: tuple[Match, ...]


@dataclass(frozen=True, slots=True)
class Contents:
    thread: Thread
    reading: Reading
    classification: Classification | None
    runs: Sequence[Run]


@dataclass(frozen=True, slots=True)
class Changes:
    entries: list[Entry]
    removed_ids: list[int]
    revision: int  # Of the last change; 0 if there was none.


class _Fingerprinted(BaseModel):
    fingerprint: Fingerprint


class _Evidenced(BaseModel):
    evidence: LabelEvidence


_THREAD = TypeAdapter(Thread)
_READING = TypeAdapter(Reading)


def get(connection: Connection, issue_id: int) -> Contents | None:
    row = connection.execute(select(issue_contents).where(issue_contents.c.issue_id == issue_id)).first()
    if row is None:
        return None
    thread, made = _THREAD.validate_json(row.thread), runs.of_issue(connection, issue_id)
    classification = row.judgement and Classification.model_validate_json(row.judgement)
    with suppress(ValidationError):
        reading = _READING.validate_json(row.reading).with_runs(made)
        return Contents(thread, _with_blame(connection, issue_id, reading), classification, made)
    # An older release's reading. The thread is the record, and a reading is only derived from it.
    repository_id = connection.execute(select(issues.c.repository_id).where(issues.c.id == issue_id)).scalar_one()
    rules = repositories.get(connection, repository_id).rules
    with suppress(Exception):  # The job that reads it again logs the bug.
        return Contents(thread, _with_blame(connection, issue_id, read(thread, rules, made)), classification, made)
    return Contents(thread, blank_reading(), classification, made)


def _with_blame(connection: Connection, issue_id: int, reading: Reading) -> Reading:
    shown = reading.assessed
    if not (shown and shown.run and shown.status is Status.CONFIRMED):
        return reading
    return replace(reading, assessed=replace(shown, blame=bisections.get(connection, issue_id, shown.run.candidate)))


def save(connection: Connection, batch: Sequence[tuple[int, Thread, Reading]]) -> list[int]:
    """Returns the ids of the issues that have lost words."""
    ids = [issue_id for issue_id, _, _ in batch]
    earlier, have_runs = _stored_threads(connection, ids), runs.issues_with_runs(connection, ids)
    for issue_id, thread, reading in batch:
        # A run holds the text that it was given, which must not outlive an edit that removed it.
        if issue_id in have_runs and not thread.extends(earlier[issue_id]):
            runs.keep_only(connection, issue_id, [candidate.digest for candidate in reading.candidates])
    shortened = [id_ for id_, thread, _ in batch if _has_lost_words(earlier.get(id_, thread), thread)]
    if shortened:
        counters.note_erasure(connection)
    rows = [
        {
            "issue_id": issue_id,
            "thread": _THREAD.dump_json(thread).decode(),
            "reading": _READING.dump_json(reading, exclude={"assessed"}, exclude_defaults=True).decode(),
        }
        for issue_id, thread, reading in batch
    ]
    put(connection, issue_contents, rows)
    footprints.uncheck_changed(connection, {id_: reading for id_, _, reading in batch if id_ in earlier})
    for issue_id, _, reading in batch:
        if issue_id in have_runs:
            unassessed = replace(reading, assessed=None)
            footprints.save(connection, issue_id, unassessed.with_runs(runs.of_issue(connection, issue_id)))
    return shortened


def _stored_threads(connection: Connection, issue_ids: Sequence[int]) -> dict[int, Thread]:
    query = select(issue_contents.c.issue_id, issue_contents.c.thread).where(issue_contents.c.issue_id.in_(issue_ids))
    return {issue_id: _THREAD.validate_json(thread) for issue_id, thread in connection.execute(query)}


def _has_lost_words(earlier: Thread, thread: Thread) -> bool:
    is_whole = earlier.title == thread.title and thread.extends(earlier)
    return not (is_whole or _words(earlier) <= _words(thread))


def _words(thread: Thread) -> set[str]:
    linked = (text for attachment in thread.attachments for text in (attachment.text, attachment.command or ""))
    return {word for text in (thread.title, thread.body, *thread.comments, *linked) for word in text.split()}


def set_classification(connection: Connection, issue_id: int, classification: Classification) -> None:
    this = issue_contents.c.issue_id == issue_id
    connection.execute(update(issue_contents).where(this).values(judgement=classification.model_dump_json()))


def changes_after(connection: Connection, revision: int, limit: int) -> Changes:
    """What a search cache that has seen `revision` needs next."""
    query = select(issues, issue_contents.c.reading).outerjoin(issue_contents).where(issues.c.revision > revision)
    entries, removed, last = [], [], 0
    rows = connection.execute(query.order_by(issues.c.revision).limit(limit)).all()
    closed = [row.id for row in rows if not row.is_open]
    on_issues = labels.of_issues(connection, closed) if closed else {}
    for row in rows:
        last = row.revision
        try:
            fingerprint = _Fingerprinted.model_validate_json(row.reading or "").fingerprint
        except ValidationError:
            fingerprint = None  # Erased, or about to be read again.
        if fingerprint is None or row.is_pull_request:
            removed.append(row.id)
        else:
            given = (name for name, label in on_issues.get(row.id, {}).items() if label.state.is_present)
            entries.append(entry(row, fingerprint, find_resolution(given)))
    return Changes(entries, removed, last)


def entry(issue: Any, fingerprint: Fingerprint, resolution: Resolution = Resolution.FIXED) -> Entry:
    """An issue, or its row, as duplicate search knows it."""
    return Entry(
        id=issue.id,
        repository_id=issue.repository_id,
        number=issue.number,
        fingerprint=fingerprint,
        created_at=issue.created_at,
        closed_at=issue.closed_at,
        is_open=issue.is_open,
        duplicate_of=issue.duplicate_of,
        resolution=resolution,
    )


def label_evidence(connection: Connection, repository_id: int) -> Iterator[tuple[int, LabelEvidence, bool]]:
    """Each issue's id and evidence, and whether a person corrected the bot there; oldest first."""
    query = (
        select(issues.c.id, issue_contents.c.reading, issues.c.corrected)
        .join(issue_contents)
        .where(issues.c.repository_id == repository_id, issues.c.reading_version == READING_VERSION)
        .where(~issues.c.is_pull_request)
        .order_by(issues.c.number)
    )
    for issue_id, reading, corrected in connection.execute(query.execution_options(yield_per=1000)):
        yield issue_id, _Evidenced.model_validate_json(reading).evidence, corrected
