"""What `/triage bisect` found, and which repositories some worker can build."""

from collections.abc import Iterable

from pydantic import TypeAdapter
from sqlalchemy import Connection, exists, select, update

from bot.core.bisection import Blame
from bot.core.runs import Run
from bot.store.database import now, put
from bot.store.runs import BUILD_ABSENCE
from bot.store.schema import bisections, sources

_BLAME = TypeAdapter(Blame)


def announce(connection: Connection, names: Iterable[str]) -> None:
    put(connection, sources, [{"repository": name.lower(), "seen_at": now()} for name in names])


def has_source(connection: Connection, name: str) -> bool:
    is_live = exists().where(sources.c.repository == name.lower(), sources.c.seen_at > now() - BUILD_ABSENCE)
    return bool(connection.scalar(select(is_live)))


def begin(connection: Connection, issue_id: int, confirming: Run, blame: Blame) -> None:
    """The row goes with that run's reproducer, and so with the text that it was made from."""
    made_from = {"reproducer": confirming.reproducer.digest, "candidate": confirming.candidate}
    put(connection, bisections, [{"issue_id": issue_id, **made_from, "blame": _BLAME.dump_json(blame).decode()}])


def finish(connection: Connection, issue_id: int, candidate: str, blame: Blame) -> None:
    this = (bisections.c.issue_id == issue_id, bisections.c.candidate == candidate)
    connection.execute(update(bisections).where(*this).values(blame=_BLAME.dump_json(blame).decode()))


def get(connection: Connection, issue_id: int, candidate: str) -> Blame | None:
    this = (bisections.c.issue_id == issue_id, bisections.c.candidate == candidate)
    stored = connection.scalar(select(bisections.c.blame).where(*this))
    return _BLAME.validate_json(stored) if stored else None
