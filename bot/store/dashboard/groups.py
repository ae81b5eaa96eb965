"""Failures grouped by signature."""

import re
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from bot.store.dashboard.board import DAY, Board, moment
from bot.store.dashboard.columns import NONE, Mask, Numbers, distinct, extremes, marked
from bot.store.dashboard.ledger import LATEST_TIME
from bot.store.dashboard.periods import Periods, Timeline
from bot.store.dashboard.selection import NUMBER_BITS, Filter, Page, matching, places_on_page, sort_keys

HALF_WEIGHT_AGE = 90 * DAY  # In the default order, a report of this age counts as half of one from today.
_WEIGHT_STEPS = 1_000  # Sort keys are whole numbers.


@dataclass(frozen=True, slots=True)
class Group:
    latest: int  # The number of its newest issue.
    reports: int
    open: int
    came_back: bool
    first_seen: datetime | None
    last_seen: datetime | None
    releases: list[str]
    weekly: list[int]


@dataclass(frozen=True, slots=True)
class Groups:
    page: Page[Group]
    came_back: int


class _Totals:
    """Arrays by the signature's code, over the given slots. A group must be wholly among them, or not at all."""

    def __init__(self, board: Board, members: Mask) -> None:
        self._board = board
        self._slots = np.flatnonzero(members)
        self._codes, self._created = (board.issues[name][self._slots] for name in ("signature", "created"))
        self._size = len(board.ledger.signatures)
        are_open = np.flatnonzero(board.open[self._slots])
        self.reports = np.bincount(self._codes, minlength=self._size)
        self.open = np.bincount(self._codes[are_open], minlength=self._size)
        self.latest = self._pick(np.maximum, sort_keys(self._created, board.issues["number"][self._slots]), NONE)
        # It came back if all that is open now was filed after one of its issues had been resolved.
        first_open = extremes(np.minimum, self._codes[are_open], self._created[are_open], self._size, LATEST_TIME)
        self.came_back: Mask = (self.open > 0) & (self._earliest(board.issues["resolved"][self._slots]) < first_open)

    def keys(self, sort: str) -> Numbers:
        """Smallest for the group that comes first."""
        numbers = self.latest & ((1 << NUMBER_BITS) - 1)
        if sort == "newest":
            return -self.latest
        if sort == "oldest":
            return sort_keys(self._earliest(self._created), numbers)
        if sort == "count":
            return -sort_keys(self.reports, numbers)
        weights = HALF_WEIGHT_AGE / (HALF_WEIGHT_AGE + np.maximum(self._board.as_of - self._created, 0))
        return -sort_keys((np.bincount(self._codes, weights, self._size) * _WEIGHT_STEPS).astype(int), numbers)

    def describe(self, codes: Numbers) -> list[Group]:
        shown = np.flatnonzero(marked(self._size, codes)[self._codes])
        return [self._group(code, self._slots[shown[self._codes[shown] == code]]) for code in codes]

    def _group(self, code: int, slots: Numbers) -> Group:
        board = self._board
        created = board.issues["created"][slots]
        last_seen, latest = divmod(int(self.latest[code]), 1 << NUMBER_BITS)
        releases = (board.ledger.releases[release] for release in distinct(board.issues["release"][slots]))
        return Group(
            latest=latest,
            reports=int(self.reports[code]),
            open=int(self.open[code]),
            came_back=bool(self.came_back[code]),
            first_seen=moment(int(created[created != NONE].min(initial=last_seen))),
            last_seen=moment(last_seen),
            releases=sorted(filter(None, releases), key=_version_order),
            weekly=Periods.of_trend(board).tally(created, np.zeros_like(slots), 1)[0].tolist(),
        )

    def _earliest(self, times: Numbers) -> Numbers:
        return self._pick(np.minimum, times + (times == NONE) * LATEST_TIME, LATEST_TIME)

    def _pick(self, pick: np.ufunc, values: Numbers, default: int) -> Numbers:
        return extremes(pick, self._codes, values, self._size, default)


def crash_groups(board: Board, chosen: Filter) -> Groups:
    """The groups of which any issue matches. `state` is asked of the group as a whole."""
    signatures = board.issues["signature"]
    members = board.live & (signatures != NONE)
    if (of_issues := chosen.model_copy(update={"state": ""})).is_narrowed:
        members &= marked(len(board.ledger.signatures), signatures[matching(board, of_issues)])[signatures]
    totals = _Totals(board, members)
    states = {"open": totals.open > 0, "closed": totals.open == 0, "returned": totals.came_back}
    codes = np.flatnonzero((totals.reports > 0) & states.get(chosen.state, True))
    shown = codes[places_on_page(totals.keys(chosen.sort)[codes], chosen)]
    return Groups(Page(totals.describe(shown), len(codes)), int(totals.came_back.sum()))


def group_of(board: Board, number: int) -> tuple[Group, Mask] | None:
    """The group that an issue is in, and its members."""
    signatures = board.issues["signature"]
    codes = signatures[board.live & (board.issues["number"] == number)]
    if not codes.any():
        return None
    members = board.live & (signatures == codes[0])
    return _Totals(board, members).describe(codes)[0], members


def group_timeline(board: Board, members: Mask) -> Timeline:
    created = board.issues["created"][members]
    periods = Periods.of_span(board, "all", created)
    closed, still_open = periods.tally(created, board.open[members].astype(int), 2).tolist()
    return Timeline(periods, [("Open", still_open), (None, closed)])


def _version_order(release: str) -> tuple[list[int], str]:
    return [int(part) for part in re.findall(r"[0-9]+", release)], release
