"""What each issue's runs add up to, and which builds it was last rechecked on. All of it is derived."""

from collections.abc import Collection, Mapping, Sequence

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, bindparam, or_, select, update

from bot.core.digests import digest
from bot.core.duplicates.running import RunIssue
from bot.core.pipeline import READING_VERSION, Reading
from bot.core.runs.footprint import Footprint
from bot.core.runs.standing import State
from bot.store.database import put
from bot.store.schema import footprints, issue_contents, issues

NOTHING_TO_RUN = "nothing"  # In place of a pool, since no new build would change it.

_FOOTPRINT = TypeAdapter(Footprint)
_FACTS = [issues.c[name] for name in RunIssue.__slots__ if name != "footprint"]


def save(connection: Connection, issue_id: int, reading: Reading) -> None:
    """`reading` must hold all of the issue's runs."""
    found = reading.assessed and reading.assessed.footprint
    row = {
        "issue_id": issue_id,
        "key": found and found.key,
        "state": found and found.standing and found.standing.state,
        "content": found and _FOOTPRINT.dump_json(found).decode(),
    }
    put(connection, footprints, [row])


def mark_checked(connection: Connection, issue_id: int, reading: Reading, pool: str) -> None:
    save(connection, issue_id, reading)
    put(connection, footprints, [{"issue_id": issue_id, "pool": pool, "subject": _subject(reading)}])


def uncheck_changed(connection: Connection, readings: Mapping[int, Reading]) -> None:
    """An issue with another failure or other reproducers is due again."""
    changed = (footprints.c.issue_id == bindparam("id"), footprints.c.subject != bindparam("now"))
    if rows := [{"id": issue_id, "now": _subject(reading)} for issue_id, reading in readings.items()]:
        connection.execute(update(footprints).where(*changed).values(pool=None), rows)


def unchecked(
    connection: Connection, repository_id: int, pool: str, limit: int | None = None
) -> list[tuple[int, bool]]:
    """Numbers, each with whether it is open. The open come first, and then the oldest, which others may duplicate."""
    query = (
        select(issues.c.number, issues.c.is_open)
        .select_from(issues.join(issue_contents).outerjoin(footprints))
        .where(issues.c.repository_id == repository_id, issues.c.reading_version == READING_VERSION)
        .where(~issues.c.is_pull_request, ~issues.c.off, issues.c.is_open | issues.c.duplicate_of.is_(None))
        .where(footprints.c.pool.is_(None) | footprints.c.pool.not_in([pool, NOTHING_TO_RUN]))
    )
    found = connection.execute(query.order_by(issues.c.is_open.desc(), issues.c.number).limit(limit))
    return [(number, is_open) for number, is_open in found]


def runnable(connection: Connection, repository_id: int) -> list[tuple[int, bool]]:
    """Those that have been rechecked and have a reproducer, as `unchecked` gives them."""
    query = select(issues.c.number, issues.c.is_open).join(footprints, footprints.c.issue_id == issues.c.id)
    rechecked = (issues.c.repository_id == repository_id, footprints.c.pool != NOTHING_TO_RUN)
    return [
        (number, is_open) for number, is_open in connection.execute(query.where(*rechecked).order_by(issues.c.number))
    ]


def comparable(
    connection: Connection, repository_id: int, key: str | None, numbers: Collection[int]
) -> dict[int, RunIssue]:
    """The issues with these numbers, and those that crash in this place."""
    choices = [issues.c.number.in_(numbers), *([footprints.c.key == key] if key else [])]
    return {each.number: each for chosen in choices for each in _select(connection, repository_id, chosen)}


def of_backlog(connection: Connection, repository_id: int) -> Sequence[RunIssue]:
    """All the open issues that have crashed a build, and the closed ones that still do."""
    is_failing = footprints.c.state.in_([State.FAILS, State.RETURNED])
    return _select(connection, repository_id, or_(issues.c.is_open, is_failing))


def of_repository(connection: Connection, repository_id: int) -> Sequence[RunIssue]:
    return _select(connection, repository_id)


def _select(connection: Connection, repository_id: int, *conditions: ColumnElement[bool]) -> list[RunIssue]:
    query = select(*_FACTS, footprints.c.content).join(footprints, footprints.c.issue_id == issues.c.id)
    query = query.where(issues.c.repository_id == repository_id, footprints.c.content.is_not(None), *conditions)
    return [
        RunIssue(*facts, footprint=_FOOTPRINT.validate_json(content))  # type: ignore[misc]
        for *facts, content in connection.execute(query.order_by(issues.c.number))
    ]


def _subject(reading: Reading) -> str:
    failure = reading.reported_failure
    return digest(failure and failure.signature, *(candidate.digest for candidate in reading.candidates))
