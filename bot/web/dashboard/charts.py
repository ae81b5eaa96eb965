"""The geometry of the charts. Templates draw it as SVG, so names are escaped like any other text."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from math import ceil
from typing import NamedTuple

from bot.store.dashboard.periods import Periods, Timeline
from bot.web.dashboard.formats import day

MOST_GRID_LINES = 4
DATES_ON_THE_AXIS = 5
LONGEST_SPAN_WITH_DAYS = 200  # Dates on a longer axis show the month and year.
SPARK_STEP, SPARK_HEIGHT = 7, 20
LEAST_PEAK = 3  # So that a lone report does not look like a surge.


class BarSegment(NamedTuple):
    """Part of a bar. Measures are percentages of the plot, from its top left, so a chart fits any width."""

    series: int
    y: float
    height: float


class Bar(NamedTuple):
    x: float
    width: float
    pieces: list[BarSegment]
    description: str
    date: str | None  # For the axis.


@dataclass(frozen=True, slots=True)
class BarChart:
    bars: list[Bar]
    grid: list[tuple[int, float]]  # A count, and its height.


def bar_chart(timeline: Timeline) -> BarChart:
    periods = timeline.periods
    columns = list(zip(*(counts for _, counts in timeline.series), strict=True))
    levels = _grid_levels(max(map(sum, columns)))
    width = 100 / periods.number
    dated = range(periods.number - 2, -1, -ceil(periods.number / DATES_ON_THE_AXIS))  # The last would overhang.
    bars = [
        Bar(
            x=round(place * width, 2),
            width=round(width, 2),
            pieces=_stack(column, levels[-1]),
            description=_describe(timeline, end, column),
            date=_date(periods, end) if place in dated else None,
        )
        for place, (end, column) in enumerate(zip(periods.ends(), columns, strict=True))
    ]
    return BarChart(bars, [(level, round(100 - 100 * level / levels[-1], 2)) for level in levels])


def spark_path(counts: Sequence[int]) -> str:
    """An upright stroke for each count."""
    peak = max(LEAST_PEAK, *counts)
    return "".join(
        f"M{place * SPARK_STEP + 3} {SPARK_HEIGHT}v-{max(2, round(SPARK_HEIGHT * number / peak))}"
        for place, number in enumerate(counts)
        if number
    )


def _grid_levels(peak: int) -> range:
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in steps if step * MOST_GRID_LINES >= peak)
    return range(0, max(peak, LEAST_PEAK) + step, step)


def _stack(column: Sequence[int], top: int) -> list[BarSegment]:
    return [
        BarSegment(series, round(100 - 100 * sum(column[: series + 1]) / top, 2), round(100 * number / top, 2))
        for series, number in enumerate(column)
        if number
    ]


def _describe(timeline: Timeline, end: datetime, column: Sequence[int]) -> str:
    days = timeline.periods.days
    names = (name or "Other" for name, _ in timeline.series)
    parts = (f"{name}: {number}" for name, number in zip(names, column, strict=True) if number)
    return "\n".join((f"{sum(column)} in the {f'{days} days' if days > 1 else 'day'} to {day(end)}", *parts))


def _date(periods: Periods, end: datetime) -> str:
    return f"{end:%b %Y}" if periods.days * periods.number > LONGEST_SPAN_WITH_DAYS else f"{end.day} {end:%b}"
