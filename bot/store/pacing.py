"""Write pacing and rate-limit state for each installation, shared by all processes."""

from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Row, delete, exists, select, update

from bot.core.shares import Purpose, Share, may_spend
from bot.store.database import now, put, upsert
from bot.store.schema import installations, quotas, repositories, write_shares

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
    hour, moment = _lock_this_hour(connection, installation_id), now()
    if hour.writes_this_hour >= WRITES_AN_HOUR:
        return Slot(hour.hour_started_at + HOUR - moment, granted=False)
    turn = max(moment, hour.next_write_at or moment)
    changes = {"next_write_at": turn + interval, "writes_this_hour": hour.writes_this_hour + 1}
    connection.execute(update(installations).filter_by(id=installation_id).values(changes))
    return Slot(turn - moment, granted=True)


def take_share(connection: Connection, installation_id: int, wanted: Share) -> timedelta | None:
    """Set aside writes that are about to be made. If they must wait, returns for how long."""
    hour = _lock_this_hour(connection, installation_id)
    rows = connection.execute(select(write_shares).filter_by(installation_id=installation_id))
    spent = [Share(row.repository_id, row.account, Purpose(row.purpose), row.writes) for row in rows]
    left = WRITES_AN_HOUR - max(hour.writes_this_hour, sum(share.writes for share in spent))
    others = exists().where(
        repositories.c.installation_id == installation_id, repositories.c.id != wanted.repository_id
    )
    if not may_spend(wanted, spent, left, is_only_repository=not connection.scalar(select(others))):
        wait: timedelta = hour.hour_started_at + HOUR - now()
        return wait
    adding = upsert(connection, write_shares).values(installation_id=installation_id, **asdict(wanted))
    total = {"writes": write_shares.c.writes + wanted.writes}
    connection.execute(adding.on_conflict_do_update(index_elements=write_shares.primary_key, set_=total))
    return None


def _lock_this_hour(connection: Connection, installation_id: int) -> Row[Any]:
    """The installation's row, with a new hour begun if the last is over."""
    connection.execute(upsert(connection, installations).on_conflict_do_nothing(), {"id": installation_id})
    row = connection.execute(select(installations).filter_by(id=installation_id).with_for_update()).one()
    if row.hour_started_at and now() < row.hour_started_at + HOUR:
        return row
    connection.execute(delete(write_shares).filter_by(installation_id=installation_id))
    afresh = update(installations).filter_by(id=installation_id).values(hour_started_at=now(), writes_this_hour=0)
    return connection.execute(afresh.returning(installations)).one()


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
