"""Failures by component."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from bot.store.dashboard.accuracy import LabelScore, measure_accuracy
from bot.store.dashboard.board import WEEK, Board, count, moment
from bot.store.dashboard.columns import NONE, Mask, Numbers, extremes
from bot.store.dashboard.periods import Periods, Timeline
from bot.store.dashboard.selection import NO_COMPONENT, NUMBER_BITS, Filter, matching, sort_keys

CHARTED_COMPONENTS = 6
_LAST = np.iinfo(np.int64).max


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


def overview(board: Board, chosen: Filter) -> Overview:
    failures = matching(board, chosen) & board.failures
    slots, names = board.memberships
    members = np.flatnonzero(failures[slots])
    slots, names = slots[members], names[members]
    accuracy = measure_accuracy(board)
    rows = _rows(board, slots, names, {score.label: score for score in accuracy.labels})
    new_this_week = count(failures & board.this_week)
    return Overview(
        rows=sorted(rows, key=lambda row: (row.component == NO_COMPONENT, -row.open, -row.total, row.component)),
        timeline=_timeline(board, chosen.span, failures, slots, names),
        open=count(failures & board.open),
        new_this_week=new_this_week,
        new_last_week=count(failures & (board.issues["created"] > board.as_of - 2 * WEEK)) - new_this_week,
        score=accuracy.overall,
    )


def _rows(board: Board, slots: Numbers, names: Numbers, scores: dict[str, LabelScore]) -> list[ComponentRow]:
    size, created = len(board.ledger.names), board.issues["created"][slots]
    are_open = np.flatnonzero(board.open[slots])
    ages = sort_keys(created[are_open], board.issues["number"][slots[are_open]])
    oldest = extremes(np.minimum, names[are_open], ages, size, _LAST).tolist()
    totals = np.bincount(names, minlength=size).tolist()
    open_counts = np.bincount(names[are_open], minlength=size).tolist()
    weekly = Periods.of_trend(board).tally(created, names, size).tolist()

    def row(code: int) -> ComponentRow:
        name = board.ledger.names[code] or NO_COMPONENT
        oldest_at, oldest_number = divmod(oldest[code], 1 << NUMBER_BITS) if open_counts[code] else (NONE, None)
        score = scores.get(name)
        return ComponentRow(
            component=name,
            has_label=board.labeller.component_label(name) is not None,
            open=open_counts[code],
            total=totals[code],
            new_this_week=weekly[code][-1],
            weekly=weekly[code],
            oldest_open=oldest_number,
            oldest_open_at=moment(oldest_at),
            kept=score.kept if score else 0,
            overruled=score.overruled if score else 0,
        )

    return [row(code) for code, total in enumerate(totals) if total]


def _timeline(board: Board, span: str, failures: Mask, slots: Numbers, names: Numbers) -> Timeline:
    """A failure with several components counts once, under the rarest, so that `mlir` does not hide `mlir:vector`."""
    created, known = board.issues["created"], board.ledger.names
    periods = Periods.of_span(board, span, created * failures)
    rarest_first = _in_order(board, np.bincount(names))
    rarity = np.zeros(len(known), int)
    rarity[rarest_first] = range(len(rarest_first))
    recent = np.flatnonzero(created[slots] > periods.start)
    counted = np.flatnonzero(failures & (created > periods.start))
    homes = rarest_first[extremes(np.minimum, slots[recent], rarity[names[recent]], len(created), _LAST)[counted]]

    charted = [code for code in _in_order(board, -np.bincount(homes)) if code != NONE][:CHARTED_COMPONENTS]
    series = np.full(len(known), len(charted))
    series[charted] = range(len(charted))
    counts = periods.tally(created[counted], series[homes], len(charted) + 1).tolist()
    named = zip([*(known[code] for code in charted), None], counts, strict=True)
    return Timeline(periods, [(name, row) for name, row in named if any(row)])


def _in_order(board: Board, totals: Numbers) -> Numbers:
    """The codes with a total, smallest first. Ties go by name, since codes differ between processes."""
    codes = np.flatnonzero(totals).tolist()
    return np.array(sorted(codes, key=lambda code: (totals[code], board.ledger.names[code] or "")), int)
