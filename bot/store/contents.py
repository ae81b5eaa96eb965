"""Each issue's text, and what was read from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError
from sqlalchemy import Connection, select, update

from bot.core.duplicates import Entry, Fingerprint
from bot.core.labels import LabelEvidence
from bot.core.pipeline import READING_VERSION, Reading, Verdict
from bot.core.reproducer import Reproducer
from bot.core.text.thread import Thread
from bot.core.verdict import Label, Match
from bot.store.database import put
from bot.store.schema import issue_contents, issues


class Classification(BaseModel):
    gist: str  # A digest of the evidence that the labels were chosen on.
    labels: tuple[Label, ...]
    matches: tuple[Match, ...]


class Verification(BaseModel):
    subject: str  # A digest of the failure and reproducer to run.
    reproducer: Reproducer | None = None  # With its run; None while it is queued, or if it cannot be run.
    unrunnable: bool = False


@dataclass(frozen=True, slots=True)
class Contents:
    thread: Thread
    reading: Reading | None  # None until it is read again under this release's rules.
    judgement: Classification | None
    verification: Verification | None

    @property
    def verdict(self) -> Verdict | None:
        if self.reading is None:
            return None
        judgement = self.judgement or Classification(gist="", labels=(), matches=())
        return Verdict(self.reading, judgement.labels, judgement.matches)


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
    try:
        reading = _READING.validate_json(row.reading)
    except ValidationError:
        reading = None  # An older release's. The thread is the record; a reading is only derived from it.
    return Contents(
        thread=_THREAD.validate_json(row.thread),
        reading=reading,
        judgement=Classification.model_validate_json(row.judgement) if row.judgement else None,
        verification=Verification.model_validate_json(row.verification) if row.verification else None,
    )


def save(connection: Connection, read: Sequence[tuple[int, Thread, Reading, Verification | None]]) -> None:
    rows = [
        {
            "issue_id": issue_id,
            "thread": _THREAD.dump_json(thread).decode(),
            "reading": _READING.dump_json(reading, exclude_defaults=True).decode(),
            "verification": verification and verification.model_dump_json(),
        }
        for issue_id, thread, reading, verification in read
    ]
    put(connection, issue_contents, rows)


def set_judgement(connection: Connection, issue_id: int, judgement: Classification) -> None:
    _set(connection, issue_id, judgement=judgement.model_dump_json())


def set_verification(connection: Connection, issue_id: int, verification: Verification) -> None:
    _set(connection, issue_id, verification=verification.model_dump_json())


def _set(connection: Connection, issue_id: int, **values: Any) -> None:
    connection.execute(update(issue_contents).where(issue_contents.c.issue_id == issue_id).values(values))


def changes_after(connection: Connection, revision: int, limit: int) -> Changes:
    """What a search cache that has seen `revision` needs next."""
    query = select(issues, issue_contents.c.reading).outerjoin(issue_contents).where(issues.c.revision > revision)
    entries, removed, last = [], [], 0
    for row in connection.execute(query.order_by(issues.c.revision).limit(limit)):
        last = row.revision
        try:
            fingerprint = _Fingerprinted.model_validate_json(row.reading or "").fingerprint
        except ValidationError:
            fingerprint = None  # Erased, or about to be read again.
        if fingerprint is None or row.is_pull_request:
            removed.append(row.id)
        else:
            entries.append(entry(row, fingerprint))
    return Changes(entries, removed, last)


def entry(issue: Any, fingerprint: Fingerprint) -> Entry:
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
