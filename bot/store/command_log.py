"""Which command comments have been dealt with, so that each is obeyed once."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from datetime import timedelta
from enum import StrEnum

from sqlalchemy import Connection, func, select, update

from bot.store.database import now, put
from bot.store.schema import commands


class CommandState(StrEnum):
    RECALLED = "recalled"  # From before the bot was watching: remembered, but not answered.
    DROPPED = "dropped"  # Over its author's rate.
    ADMITTED = "admitted"
    ANSWERED = "answered"


@dataclass(frozen=True, slots=True)
class StoredCommand:
    comment_id: int
    digest: str  # Of its commands, so that mending a typo is obeyed as a new command.
    author: str
    is_triager: bool
    outcome: CommandState


def of_issue(connection: Connection, issue_id: int) -> dict[tuple[int, str], StoredCommand]:
    rows = connection.execute(select(commands).where(commands.c.issue_id == issue_id))
    found = (StoredCommand(r.comment_id, r.digest, r.author, r.is_triager, CommandState(r.outcome)) for r in rows)
    return {(stored.comment_id, stored.digest): stored for stored in found}


def save(connection: Connection, issue_id: int, stored: StoredCommand) -> None:
    put(connection, commands, [{"issue_id": issue_id, "at": now(), **asdict(stored)}])


def mark_answered(connection: Connection, issue_id: int, comment_ids: Collection[int]) -> None:
    """Until this, each visit obeys the comments' commands again."""
    chosen = update(commands).where(commands.c.issue_id == issue_id, commands.c.comment_id.in_(comment_ids))
    connection.execute(chosen.where(commands.c.outcome == CommandState.ADMITTED).values(outcome=CommandState.ANSWERED))


def admitted(connection: Connection, author: str, within: timedelta) -> int:
    counted = commands.c.outcome.in_([CommandState.ADMITTED, CommandState.ANSWERED])
    recent = select(func.count()).where(counted, commands.c.author == author, commands.c.at > now() - within)
    return connection.scalar(recent) or 0
