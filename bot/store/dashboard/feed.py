"""The issues that changed after a revision, as a ledger needs them."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, select

from bot.core.labels.ownership import IssueLabel
from bot.store import labels
from bot.store.actions import ActionKind
from bot.store.schema import actions, issues


class Summary(NamedTuple):
    """Columns of `issues`."""

    id: int
    repository_id: int
    revision: int
    number: int
    erased: bool
    is_pull_request: bool
    is_open: bool
    off: bool
    watched: bool
    created_at: datetime | None
    closed_at: datetime | None
    duplicate_of: int | None
    likely_duplicate_of: int | None
    rejected_matches: list[int]
    title: str
    kind: str | None
    signature: str | None
    message: str | None
    keywords: str | None
    release: str | None
    component: str | None
    suggested_label: str | None


class Change(NamedTuple):
    issue: Summary
    labels: Mapping[str, IssueLabel]
    in_shadow: set[str] | None  # The labels that shadow mode would have applied; None if it never met the issue.


def changes_after(connection: Connection, revision: int, limit: int) -> list[Change]:
    query = select(*(issues.c[name] for name in Summary._fields)).where(issues.c.revision > revision)
    changed = list(map(Summary._make, connection.execute(query.order_by(issues.c.revision).limit(limit))))
    ids = [issue.id for issue in changed]
    on_issues, in_shadow = labels.of_issues(connection, ids), _shadow_labels(connection, ids)
    return [Change(issue, on_issues[issue.id], in_shadow.get(issue.id)) for issue in changed]


def _shadow_labels(connection: Connection, issue_ids: list[int]) -> dict[int, set[str]]:
    """After a person's decision, shadow mode also logs the labels that they chose. Those are not the bot's."""
    query = select(actions.c.issue_id, actions.c.kind, actions.c.detail).where(
        actions.c.issue_id.in_(issue_ids), actions.c.shadow | (actions.c.kind == ActionKind.DECIDED)
    )
    found: defaultdict[int, set[str]] = defaultdict(set)
    decided = set()
    for issue_id, kind, detail in connection.execute(query.order_by(actions.c.issue_id, actions.c.at, actions.c.id)):
        if kind == ActionKind.DECIDED:
            decided.add(issue_id)
        elif issue_id not in decided:
            found[issue_id] |= {detail} if kind == ActionKind.LABELLED else set()
    return found
