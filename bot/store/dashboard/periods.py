"""Equal stretches of time, for trends and charts. Times are epoch seconds."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

DAY = 24 * 60 * 60
WEEK = 7 * DAY
TREND_WEEKS = 12
PERIODS_IN_ALL_TIME = 26
SPANS = {"month": (DAY, 30), "quarter": (WEEK, 13), "year": (WEEK, 52)}  # The length of a period, and their number.


@dataclass(frozen=True, slots=True)
class Periods:
    end: int
    length: int = WEEK
    number: int = TREND_WEEKS

    @classmethod
    def between(cls, first: int | None, end: int) -> "Periods":
        weeks = max(end - (first or end), 0) // (PERIODS_IN_ALL_TIME * WEEK) + 1
        return cls(end, weeks * WEEK, PERIODS_IN_ALL_TIME)

    @property
    def start(self) -> int:
        return self.end - self.length * self.number

    @property
    def days(self) -> int:
        return self.length // DAY

    def ends(self) -> list[datetime]:
        return [datetime.fromtimestamp(self.start + self.length * (n + 1), UTC) for n in range(self.number)]


@dataclass(frozen=True, slots=True)
class Timeline:
    periods: Periods
    series: list[tuple[str | None, list[int]]]  # None names all the rest.


def added(tallies: Iterable[list[int]]) -> list[int]:
    return [sum(counts) for counts in zip(*tallies, strict=True)]
