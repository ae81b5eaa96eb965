"""Failures grouped by signature."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import BigInteger, Double, case, cast, func, select, true

from bot.store.dashboard.periods import DAY, Periods, Timeline
from bot.store.dashboard.rows import IssueRow, numbered
from bot.store.dashboard.scope import CREATED, IS_FAILURE, Filter, Page, Scope, summary
from bot.store.dashboard.summaries import LATEST_TIME, NUMBERS, moment, seconds
from bot.store.schema import issues

HALF_WEIGHT_AGE = 90 * DAY  # In the default order, a report of this age counts as half of one from today.
_WEIGHT_STEPS = 1_000  # Sort keys are whole numbers.

_LATEST = func.max(summary.date_order)
_OPEN = func.count().filter(summary.is_open)
_FIRST_SEEN = func.min(summary.date_order).filter(summary.date_order >= NUMBERS) // NUMBERS
# All that is open now was filed after one of the group's issues had been resolved.
_CAME_BACK = func.min(summary.resolved) < func.min(summary.date_order).filter(summary.is_open) // NUMBERS


@dataclass(frozen=True)
class Group:
    issue: IssueRow  # The newest.
    latest: int  # Its number.
    reports: int
    open: int
    came_back: bool
    first_seen: datetime | None
    last_seen: datetime | None
    releases: list[str]
    weekly: list[int]


def crash_groups(scope: Scope, chosen: Filter) -> tuple[Page[Group], int]:
    """The groups of which any issue matches, and how many came back. `state` is asked of the group as a whole."""
    age = case((scope.as_of > CREATED, scope.as_of - CREATED), else_=0)
    weight = func.sum(HALF_WEIGHT_AGE / cast(HALF_WEIGHT_AGE + age, Double))
    rank = cast(func.count() if chosen.sort == "count" else func.round(weight * _WEIGHT_STEPS), BigInteger)
    keys = {"newest": -_LATEST, "oldest": func.coalesce(_FIRST_SEEN, LATEST_TIME) * NUMBERS + _LATEST % NUMBERS}
    key = keys.get(chosen.sort, -(rank * NUMBERS + _LATEST % NUMBERS))
    in_state = {"open": _OPEN > 0, "closed": _OPEN == 0, "returned": _CAME_BACK}.get(chosen.state, true())
    query = scope.select(summary.signature, key.label("key"), in_state.label("shown"), _CAME_BACK.label("came_back"))
    if conditions := scope.matching(chosen.model_copy(update={"state": ""})):
        matched = scope.select(summary.signature).where(IS_FAILURE, *conditions).correlate(None)
        query = query.where((summary.signature + 0).in_(matched))  # + 0: scan the index once, with no seek for each.
    groups = query.where(summary.signature.is_not(None)).group_by(summary.signature).cte().prefix_with("MATERIALIZED")
    page, (came_back,) = scope.page(chosen, groups, "key", groups.c.shown, groups.c.came_back)
    return Page(_describe(scope, [row.signature for row in page.items]), page.total), came_back


def group_of(scope: Scope, number: int) -> tuple[Group, int] | None:
    """The group that an issue is in, and the hash of its signature."""
    issue_id = select(issues.c.id).filter_by(repository_id=scope.repository.id, number=number).scalar_subquery()
    signature = scope.connection.scalar(select(summary.signature).where(summary.issue_id == issue_id))
    return None if signature is None else (_describe(scope, [signature])[0], signature)


def group_timeline(scope: Scope, group: Group, signature: int) -> Timeline:
    periods = Periods.between(seconds(group.first_seen), scope.as_of)
    series = scope.tally(periods, case((summary.is_open, "Open")).label("series"), [summary.signature == signature])
    return Timeline(periods, [(name, series[name]) for name in ("Open", None)])


def _describe(scope: Scope, signatures: Sequence[int]) -> list[Group]:
    """In the order given."""
    members = summary.signature.in_(signatures)
    releases = defaultdict[int, list[str]](list)
    for signature, release in scope.fetch(scope.select(summary.signature, summary.release).where(members).distinct()):
        releases[signature] += [release] if release else []
    weekly = scope.tally(Periods(scope.as_of), summary.signature, [members])
    query = scope.select(summary.signature, _LATEST, func.count(), _OPEN, _CAME_BACK, _FIRST_SEEN).where(members)
    totals = scope.fetch(query.group_by(summary.signature))
    newest = numbered(scope, [latest % NUMBERS for _, latest, *_ in totals])
    found = {
        signature: Group(
            issue=newest[latest % NUMBERS],
            latest=latest % NUMBERS,
            reports=reports,
            open=still_open,
            came_back=bool(came_back),
            first_seen=moment(first),
            last_seen=moment(latest // NUMBERS),
            releases=sorted(releases[signature], key=_version_order),
            weekly=weekly[signature],
        )
        for signature, latest, reports, still_open, came_back, first in totals
    }
    return [found[signature] for signature in signatures]


def _version_order(release: str) -> tuple[list[int], str]:
    return [int(part) for part in re.findall(r"[0-9]+", release)], release
