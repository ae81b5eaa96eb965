"""The few rows that one page shows, from the database."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, select

from bot.store import labels
from bot.store.actions import ActionKind
from bot.store.contents import Classification
from bot.store.schema import actions, issue_contents, issues


@dataclass(frozen=True, slots=True)
class IssueRow:
    number: int
    title: str
    is_open: bool
    created_at: datetime | None
    closed_at: datetime | None
    duplicate_of: int | None
    kind: str | None
    message: str | None
    culprit: str | None
    running_pass: str | None
    release: str | None
    signature: str | None
    component: str | None
    labels: list[str]


@dataclass(frozen=True, slots=True)
class Decided:
    id: int
    number: int
    at: datetime
    detail: str
    actor: str


def with_ids(connection: Connection, ids: Sequence[int]) -> dict[int, IssueRow]:
    """In the order given."""
    found = _select(connection, issues.c.id.in_(ids))
    return {id_: found[id_] for id_ in ids if id_ in found}


def numbered(connection: Connection, repository_id: int, numbers: Sequence[int]) -> dict[int, IssueRow]:
    found = _select(connection, issues.c.repository_id == repository_id, issues.c.number.in_(numbers))
    return {row.number: row for row in found.values()}


def _select(connection: Connection, *conditions: ColumnElement[bool]) -> dict[int, IssueRow]:
    columns = (issues.c[name] for name in IssueRow.__slots__ if name != "labels")
    found = connection.execute(select(issues.c.id, *columns).where(*conditions, ~issues.c.erased)).all()
    on_issues = labels.of_issues(connection, [row.id for row in found])
    listed = {}
    for id_, *values in found:
        values.append([name for name, label in on_issues[id_].items() if label.state.is_present])
        listed[id_] = IssueRow(*values)
    return listed


def judgements(connection: Connection, ids: Sequence[int]) -> dict[int, Classification]:
    query = select(issue_contents.c.issue_id, issue_contents.c.judgement).where(issue_contents.c.issue_id.in_(ids))
    return {id_: Classification.model_validate_json(text) for id_, text in connection.execute(query) if text}


def recent_decisions(connection: Connection, repository_id: int, limit: int) -> list[Decided]:
    """Those that can still be undone, newest first."""
    query = (
        select(actions.c.id, issues.c.number, actions.c.at, actions.c.detail, actions.c.actor)
        .join_from(actions, issues)
        .where(actions.c.repository_id == repository_id, actions.c.kind == ActionKind.DECIDED)
        .where(actions.c.undo.is_not(None), ~issues.c.erased)
    )
    return [Decided(*row) for row in connection.execute(query.order_by(actions.c.at.desc()).limit(limit))]
