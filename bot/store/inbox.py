"""Deliveries that are safely stored, but not yet in the queue.

A group of them is one row with no index, so that answering GitHub costs one small write.
"""

import secrets
from collections.abc import Sequence

from pydantic import TypeAdapter
from sqlalchemy import Connection, delete, insert, select

from bot.store import jobs
from bot.store.database import now
from bot.store.jobs import Task
from bot.store.schema import inbox

GROUPS_AT_ONCE = 4  # So that the webhook never waits long for SQLite's one writer.
PROBE_BYTES = 32 * 1024  # More than a delivery, so that a nearly full disk fails the probe first.

_TASKS = TypeAdapter(list[Task])
_INSERT = insert(inbox)
_OLDEST = select(inbox.c.id).order_by(inbox.c.id).limit(GROUPS_AT_ONCE).with_for_update(skip_locked=True)
_TAKE = delete(inbox).where(inbox.c.id.in_(_OLDEST)).returning(inbox.c.id, inbox.c.arrived_at, inbox.c.tasks)


def add(connection: Connection, tasks: Sequence[Task]) -> None:
    connection.execute(_INSERT, {"arrived_at": now(), "size": len(tasks), "tasks": _TASKS.dump_json(list(tasks))})


def probe(connection: Connection) -> None:
    """Write as `add` does, and leave nothing. The bytes are random because PostgreSQL would compress others."""
    row = {"arrived_at": now(), "size": 0, "tasks": secrets.token_bytes(PROBE_BYTES)}
    connection.execute(delete(inbox).filter_by(id=connection.scalar(_INSERT.returning(inbox.c.id), row)))


def admit(connection: Connection) -> bool:
    """Move the oldest groups into the queue. True if more may be waiting."""
    groups = sorted(connection.execute(_TAKE))
    if groups:
        tasks = [task for group in groups for task in _TASKS.validate_json(group.tasks)]
        jobs.add_deliveries(connection, tasks, groups[0].arrived_at)
    return len(groups) >= GROUPS_AT_ONCE
