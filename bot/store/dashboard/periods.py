"""Counting issues over time."""

from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from bot.store.dashboard.board import DAY, WEEK, Board
from bot.store.dashboard.columns import NONE, Numbers

TREND_WEEKS = 12
PERIODS_IN_ALL_TIME = 26
SPANS = {"month": (DAY, 30), "quarter": (WEEK, 13), "year": (WEEK, 52)}  # The length of a period, and their number.


@dataclass(frozen=True, slots=True)
class Periods:
    """Equal stretches of time, of which the last ends at `end`. In seconds."""

    end: int
    length: int
    number: int

    @classmethod
    def of_trend(cls, board: Board) -> "Periods":
        return cls(board.as_of, WEEK, TREND_WEEKS)

    @classmethod
    def of_span(cls, board: Board, span: str, times: Numbers) -> "Periods":
        if span in SPANS:
            return cls(board.as_of, *SPANS[span])
        first = int(times[times != NONE].min(initial=board.as_of))
        weeks = (board.as_of - first) // (PERIODS_IN_ALL_TIME * WEEK) + 1
        return cls(board.as_of, weeks * WEEK, PERIODS_IN_ALL_TIME)

    @property
    def start(self) -> int:
        return self.end - self.length * self.number

    @property
    def days(self) -> int:
        return self.length // DAY

    def ends(self) -> list[datetime]:
        return [datetime.fromtimestamp(self.start + self.length * (n + 1), UTC) for n in range(self.number)]

    def tally(self, times: Numbers, groups: Numbers, size: int) -> Numbers:
        """A row for each group, with its count in each period. A time after the end counts in the last."""
        within = np.flatnonzero(times > max(self.start, NONE))
        period = np.minimum((times[within] - self.start - 1) // self.length, self.number - 1)
        return np.bincount(groups[within] * self.number + period, minlength=size * self.number).reshape(size, -1)


@dataclass(frozen=True, slots=True)
class Timeline:
    periods: Periods
    series: list[tuple[str | None, list[int]]]  # None names all the rest.
