"""The log of what the bot did to each issue, would have done in shadow mode, or was told by people."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, insert, select, update

from bot.store.dashboard import summaries
from bot.store.database import now
from bot.store.issues import Issue
from bot.store.schema import actions


class ActionKind(StrEnum):
    LABELLED = "labelled"
    UNLABELLED = "unlabelled"
    COMMENTED = "commented"
    EDITED = "edited the comment"
    WITHDREW = "withdrew the comment"
    REPLIED = "replied"
    CLOSED = "closed as a duplicate"
    COMPLETED = "closed as no longer failing"
    REOPENED = "reopened"
    BLOCKED = "could not write"
    FRUITLESS = "ran nothing"
    VERIFYING = "queued the reproducer"
    RECHECKED = "ran it on more builds"
    BISECTING = "queued a bisect"
    ALLOWED = "allowed the script"
    DECIDED = "decided"  # By a person, through a command or the dashboard.
    APPROVED = "sent the draft"
    DECLINED = "dropped the draft"
    UNDID = "undid"
    LAPSED = "dropped the answer"


@dataclass(frozen=True, slots=True)
class Action:
    id: int
    issue_id: int
    at: datetime
    kind: str
    detail: str  # Never text from a report, which its author may delete.
    actor: str | None  # The person who decided it or set it off.
    shadow: bool
    undo: dict[str, Any] | None


def add(
    connection: Connection,
    issue: Issue,
    kind: ActionKind,
    detail: str = "",
    *,
    actor: str | None = None,
    undo: dict[str, Any] | None = None,
    shadow: bool = False,
    at: datetime | None = None,
) -> int:
    # Shadow mode makes no write, so it plans the same one at every event. Log it once.
    same = (actions.c.issue_id == issue.id, actions.c.kind == kind, actions.c.detail == detail, actions.c.shadow)
    if shadow and (noted := _select(connection, *same)):
        return noted[0].id
    row = {"at": at or now(), "kind": kind, "detail": detail, "actor": actor, "shadow": shadow, "undo": undo}
    statement = insert(actions).values(repository_id=issue.repository_id, issue_id=issue.id, **row)
    action_id: int = connection.execute(statement.returning(actions.c.id)).scalar_one()
    if shadow:
        summaries.refresh(connection, [issue.id])
    return action_id


def _select(connection: Connection, *conditions: ColumnElement[bool]) -> list[Action]:
    query = select(*(actions.c[name] for name in Action.__slots__)).where(*conditions).order_by(actions.c.id)
    return [Action(*row) for row in connection.execute(query)]


def of_issue(connection: Connection, issue_id: int) -> list[Action]:
    return _select(connection, actions.c.issue_id == issue_id)


def find(connection: Connection, repository_id: int, action_id: int) -> Action | None:
    return next(iter(_select(connection, actions.c.repository_id == repository_id, actions.c.id == action_id)), None)


def spend_undo(connection: Connection, action_id: int) -> None:
    connection.execute(update(actions).where(actions.c.id == action_id).values(undo=None))


def count(connection: Connection, /, kinds: Collection[ActionKind], within: timedelta, **equal: object) -> int:
    conditions = [actions.c[name] == value for name, value in equal.items()]
    recent = select(func.count()).where(actions.c.kind.in_(kinds), actions.c.at > now() - within, *conditions)
    return connection.scalar(recent) or 0
