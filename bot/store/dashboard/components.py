"""Failures by component. The database counts them by `placement`, and each placement stands for some components."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Row, func, select

from bot.store.dashboard.accuracy import LabelScore, label_scores
from bot.store.dashboard.periods import SPANS, Periods, Timeline, added
from bot.store.dashboard.scope import IS_FAILURE, NO_COMPONENT, Filter, Scope, summary
from bot.store.dashboard.summaries import NUMBERS, moment

CHARTED_COMPONENTS = 6


@dataclass(frozen=True, slots=True)
class ComponentRow:
    component: str
    has_label: bool
    open: int
    total: int
    new_this_week: int
    weekly: list[int]
    oldest_open: int | None  # Its number.
    oldest_open_at: datetime | None
    kept: int
    overruled: int


@dataclass(frozen=True, slots=True)
class Overview:
    rows: list[ComponentRow]
    timeline: Timeline
    open: int
    new_this_week: int
    new_last_week: int
    score: LabelScore


def overview(scope: Scope, chosen: Filter) -> Overview:
    conditions = [IS_FAILURE, *scope.matching(chosen)]
    failures = scope.found(chosen, conditions, summary.placement, summary.is_open).c
    counts = scope.fetch(
        select(
            failures.placement,
            func.count().label("total"),
            func.count().filter(failures.is_open).label("open"),
            func.min(failures.date_order).filter(failures.is_open).label("oldest_open"),
            func.min(failures.date_order).filter(failures.date_order >= NUMBERS).label("first"),
        ).group_by(failures.placement)
    )
    members = defaultdict(list)
    for counted in counts:
        for name in scope.components(counted.placement):
            members[name].append(counted)
    weekly = scope.tally(Periods(scope.as_of), summary.placement, conditions)
    scores, overall = label_scores(scope, components_only=True)
    by_label = {score.label: score for score in scores}
    rows = [_row(scope, name, parts, weekly, by_label.get(name)) for name, parts in members.items()]
    rows.sort(key=lambda row: (row.component == NO_COMPONENT, -row.open, -row.total, row.component))
    first = min((counted.first // NUMBERS for counted in counts if counted.first), default=None)
    periods = Periods(scope.as_of, *SPANS[chosen.span]) if chosen.span in SPANS else Periods.between(first, scope.as_of)
    by_date = chosen.span in SPANS or chosen.is_narrowed
    series = _series(scope, scope.tally(periods, summary.placement, conditions, by_date=by_date), rows)
    last_week, this_week = (sum(weeks[week] for weeks in weekly.values()) for week in (-2, -1))
    return Overview(rows, Timeline(periods, series), sum(part.open for part in counts), this_week, last_week, overall)


def _row(
    scope: Scope, name: str, parts: Sequence[Row[Any]], weekly: Mapping[str, list[int]], score: LabelScore | None
) -> ComponentRow:
    oldest = min((part.oldest_open for part in parts if part.open), default=None)
    weeks = added(weekly[part.placement] for part in parts)
    return ComponentRow(
        component=name,
        has_label=scope.labeller.component_label(name) is not None,
        open=sum(part.open for part in parts),
        total=sum(part.total for part in parts),
        new_this_week=weeks[-1],
        weekly=weeks,
        oldest_open=oldest and oldest % NUMBERS,
        oldest_open_at=moment(oldest and oldest // NUMBERS),
        kept=score.kept if score else 0,
        overruled=score.overruled if score else 0,
    )


def _series(
    scope: Scope, tallies: Mapping[str, list[int]], rows: Sequence[ComponentRow]
) -> list[tuple[str | None, list[int]]]:
    """A failure with several components counts once, under the rarest, so that `mlir` does not hide `mlir:vector`."""
    rarity = {row.component: (row.total, row.component) for row in rows}
    homes = defaultdict(list)
    for placement, counts in tallies.items():
        homes[min(scope.components(placement), key=rarity.__getitem__)].append(counts)
    totals = Counter({name: sum(map(sum, homes[name])) for name in sorted(homes) if name != NO_COMPONENT})
    charted = [(name, added(homes.pop(name))) for name, _ in totals.most_common(CHARTED_COMPONENTS)]
    return [*charted, (None, added(map(added, homes.values())))] if homes else [*charted]
