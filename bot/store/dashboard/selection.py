"""Choosing issues by the filters in a URL, and taking one page of them."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from bot.core.failures import read_output
from bot.core.failures.failure import Kind
from bot.store.dashboard.board import WAITING, Board, Question, count
from bot.store.dashboard.columns import NONE, Mask, Numbers, marked

MAX_PER_PAGE = 1_000
NUMBER_BITS = 31  # An issue's number fits in these, and settles ties in a sort key.
NO_COMPONENT = "(none)"

T = TypeVar("T")


class Filter(BaseModel):
    model_config = ConfigDict(frozen=True)

    q: str = Field("", max_length=4_000)
    component: str = ""
    label: str = ""
    state: Literal["", "open", "closed", "returned"] = ""  # Only a group can have returned.
    kind: Kind | Literal["", "failure", "none"] = ""
    since: Literal["", "week"] = ""
    ask: Question | None = None
    sort: Literal["", "newest", "oldest", "count"] = ""
    span: Literal["month", "quarter", "year", "all"] = "quarter"
    page: int = Field(1, ge=1, le=1_000_000)
    per_page: int = Field(30, ge=1, le=MAX_PER_PAGE)

    @property
    def start(self) -> int:
        return (self.page - 1) * self.per_page

    @property
    def is_narrowed(self) -> bool:
        return any((self.q, self.component, self.label, self.state, self.kind, self.since))


@dataclass(frozen=True, slots=True)
class Page(Generic[T]):
    items: list[T]
    total: int

    @classmethod
    def cut(cls, everything: list[T], chosen: Filter) -> "Page[T]":
        return cls(everything[chosen.start : chosen.start + chosen.per_page], len(everything))


@dataclass(frozen=True, slots=True)
class Queue:
    page: Page[tuple[int, Question]]  # By the issue's id. Pages are of issues, and one may have two questions.
    counts: dict[Question, int]


def matching(board: Board, chosen: Filter) -> Mask:
    ledger, issues = board.ledger, board.issues
    mask = board.live.copy()
    if chosen.q.strip():
        mask &= ledger.words.search(_gist(chosen.q), issues.size)
    if chosen.component:
        slots, names = board.memberships
        code = NONE if chosen.component == NO_COMPONENT else ledger.names.find(chosen.component)
        mask &= marked(issues.size, slots[names == code])
    if chosen.label:
        mask &= marked(issues.size, ledger.carried["slot"][ledger.carried["name"] == ledger.names.find(chosen.label)])
    if chosen.state in ("open", "closed"):
        mask &= board.open == (chosen.state == "open")
    if isinstance(chosen.kind, Kind):
        mask &= issues["kind"] == ledger.kinds.find(chosen.kind)
    elif chosen.kind:
        mask &= board.failures == (chosen.kind == "failure")
    if chosen.since:
        mask &= board.this_week
    return mask


def issue_page(board: Board, chosen: Filter, within: Mask | bool = True) -> Page[int]:
    """The ids of the issues."""
    mask = matching(board, chosen) & within
    return Page(board.issues["id"][_by_date(board, mask, chosen)].tolist(), count(mask))


def review_queue(board: Board, chosen: Filter) -> Queue:
    mask = matching(board, chosen)
    asked = mask & (board.questions[chosen.ask] if chosen.ask else board.waiting)
    items = [
        (int(board.issues["id"][slot]), question)
        for slot in _by_date(board, asked, chosen)
        for question in ([chosen.ask] if chosen.ask else WAITING)
        if board.questions[question][slot]
    ]
    counts = {question: count(mask & slots) for question, slots in board.questions.items()}
    return Queue(Page(items, count(asked)), counts)


def sort_keys(ranks: Numbers, numbers: Numbers) -> Numbers:
    return ranks << NUMBER_BITS | numbers


def places_on_page(keys: Numbers, chosen: Filter) -> Numbers:
    """Where the page's keys are, smallest first. The keys of other pages are never put in order."""
    end = min(chosen.start + chosen.per_page, len(keys))
    if chosen.start >= end:
        return np.zeros(0, int)
    last = np.partition(keys, end - 1)[:end]
    first = np.partition(last, chosen.start)[chosen.start]
    places = np.flatnonzero((keys >= first) & (keys <= last[-1]))
    return places[np.argsort(keys[places])]


def _by_date(board: Board, mask: Mask, chosen: Filter) -> Numbers:
    slots = np.flatnonzero(mask)
    keys = sort_keys(board.issues["created"][slots], board.issues["number"][slots])
    return slots[places_on_page(keys if chosen.sort == "oldest" else -keys, chosen)]


def _gist(query: str) -> str:
    """A pasted line of a log holds paths and types that differ between builds, so only its message is looked for."""
    return next((failure.message for failure in read_output(query) if failure.message), query)
