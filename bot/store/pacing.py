"""Write pacing and rate-limit state for each installation, shared by all processes."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection, select, update

from bot.store.database import now, put, upsert
from bot.store.schema import installations, quotas

WRITES_AN_HOUR = 500  # GitHub's secondary limit on creating content.
HOUR = timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class Slot:
    wait: timedelta
    granted: bool  # If not, ask again after the wait.


@dataclass(frozen=True, slots=True)
class Quota:
    installation_id: int
    resource: str
    remaining: int
    total: int
    reset_at: datetime


def reserve_write(connection: Connection, installation_id: int, interval: timedelta) -> Slot:
    connection.execute(upsert(connection, installations).on_conflict_do_nothing(), {"id": installation_id})
    this = installations.c.id == installation_id
    row = connection.execute(select(installations).where(this).with_for_update()).one()
    moment = now()
    in_hour = row.hour_started_at is not None and moment < row.hour_started_at + HOUR
    started, writes = (row.hour_started_at, row.writes_this_hour) if in_hour else (moment, 0)
    if writes >= WRITES_AN_HOUR:
        return Slot(started + HOUR - moment, granted=False)
    turn = max(moment, row.next_write_at or moment)
    changes = {"next_write_at": turn + interval, "hour_started_at": started, "writes_this_hour": writes + 1}
    connection.execute(update(installations).where(this).values(changes))
    return Slot(turn - moment, granted=True)


def writes_left(connection: Connection, installation_id: int | None) -> int:
    this_hour = (installations.c.id == installation_id, installations.c.hour_started_at > now() - HOUR)
    return WRITES_AN_HOUR - (connection.scalar(select(installations.c.writes_this_hour).where(*this_hour)) or 0)


def note_limited(connection: Connection, installation_id: int, wait: timedelta) -> None:
    put(connection, installations, [{"id": installation_id, "limited_until": now() + wait}])


def limited_for(connection: Connection, installation_id: int) -> timedelta | None:
    """How much longer GitHub has asked this installation to wait."""
    until = connection.scalar(select(installations.c.limited_until).where(installations.c.id == installation_id))
    return until - now() if until and until > now() else None


def note_quota(connection: Connection, quota: Quota) -> None:
    put(connection, quotas, [{name: getattr(quota, name) for name in Quota.__slots__}])


def current_quotas(connection: Connection, installation_id: int | None = None) -> list[Quota]:
    query = select(quotas).where(quotas.c.reset_at > now())
    if installation_id is not None:
        query = query.where(quotas.c.installation_id == installation_id)
    return [Quota(*row) for row in connection.execute(query)]
