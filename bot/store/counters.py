"""Named numbers that all processes share."""

import secrets
from enum import StrEnum

from sqlalchemy import Connection, select

from bot.store.database import put
from bot.store.schema import counters


class Counter(StrEnum):
    REVISION = "revision"  # Orders changes to issues for the search cache, as sequences would not by commit.
    IDENTITY = "identity"  # Random, and new in each copy, which must trust neither the search cache nor its own age.
    ERASURES = "erasures"  # How often words have left the database. A search cache from before may hold them.
    DELIVERIES_CHECKED = "deliveries_checked"  # Epoch seconds.


def get(connection: Connection, counter: Counter) -> int:
    return connection.scalar(select(counters.c.value).where(counters.c.name == counter)) or 0


def assign(connection: Connection, counter: Counter, value: int) -> int:
    put(connection, counters, [{"name": counter, "value": value}])
    return value


def take_revisions(connection: Connection, count: int) -> range:
    last = get(connection, Counter.REVISION)
    return range(last + 1, assign(connection, Counter.REVISION, last + count) + 1)


def note_erasure(connection: Connection) -> None:
    assign(connection, Counter.ERASURES, get(connection, Counter.ERASURES) + 1)


def identity(connection: Connection) -> int:
    return get(connection, Counter.IDENTITY) or assign(connection, Counter.IDENTITY, secrets.randbits(62))
