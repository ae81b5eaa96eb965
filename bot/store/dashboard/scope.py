"""One repository's summaries, and the filters in a URL as conditions on them."""

import glob
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import from_json
from sqlalchemy import CTE, ColumnElement, Connection, Row, Select, asc, desc, false, func, literal, select, true

from bot.core.failures import read_output
from bot.core.failures.failure import Kind
from bot.core.labels import Labeller
from bot.core.runs.findings import Finding
from bot.store.dashboard.periods import WEEK, Periods
from bot.store.dashboard.summaries import NUMBERS, UNKNOWN_TIME, Question, search_terms, seconds
from bot.store.database import now
from bot.store.repositories import Repository
from bot.store.schema import Words, issue_summaries

MAX_PER_PAGE = 1_000
MOST_TERMS = 12  # Of a search. The longest are used.
NO_COMPONENT = "(none)"

T = TypeVar("T")
Condition = ColumnElement[bool]

summary = issue_summaries.c
CREATED = summary.date_order // NUMBERS
IS_FAILURE = summary.kind.is_not(None)
WAITING = tuple(question for question in Question if question is not Question.APPLIED)  # That one needs no answer.


class Filter(BaseModel):
    model_config = ConfigDict(frozen=True)

    q: str = Field("", max_length=4_000)
    component: str = ""
    label: str = ""
    state: Literal["", "open", "closed", "returned"] = ""  # Only a group can have returned.
    kind: Kind | Literal["", "failure", "none"] = ""
    since: Literal["", "week"] = ""
    ask: Question | None = None
    finding: Finding = Finding.GONE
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


@dataclass(frozen=True)
class Outline:
    """What every page of a repository shows."""

    issues: int
    open_failures: int
    waiting: int
    as_of: datetime
    is_dated: bool  # `as_of` is the newest issue's date, and not the present.


class Scope:
    """What the queries for one page share."""

    def __init__(self, connection: Connection, repository: Repository, labeller: Labeller) -> None:
        self.connection, self.repository, self.labeller = connection, repository, labeller
        self.is_component = cache(labeller.is_component_label)
        self._component_label, self._label_for = cache(labeller.component_label), cache(labeller.label_for)
        # An export stops at some date, and the weeks since then are unknown rather than quiet.
        newest = (connection.scalar(self.select(func.max(summary.date_order))) or UNKNOWN_TIME) // NUMBERS
        self._is_dated = not repository.is_served and UNKNOWN_TIME < newest < seconds(now()) - WEEK
        self.as_of: int = newest if self._is_dated else seconds(now())

    def select(self, *columns: ColumnElement[Any]) -> Select[*tuple[Any, ...]]:
        return select(*columns).where(summary.repository_id == self.repository.id)

    def fetch(self, query: Select[*tuple[Any, ...]]) -> Sequence[Row[*tuple[Any, ...]]]:
        return self.connection.execute(query).all()

    def count(self, *conditions: Condition) -> int:
        return self.connection.scalar(self.select(func.count()).where(*conditions)) or 0

    def outline(self) -> Outline:
        is_waiting = summary.asks_duplicate | summary.label_question.in_(WAITING)
        counts = self.count(), self.count(summary.is_open, IS_FAILURE), self.count(summary.is_open, is_waiting)
        return Outline(*counts, datetime.fromtimestamp(self.as_of, UTC), self._is_dated)

    def matching(self, chosen: Filter) -> list[Condition]:
        conditions: list[Condition] = []
        if chosen.state in ("open", "closed"):
            conditions.append(summary.is_open == (chosen.state == "open"))
        if chosen.kind:
            broad_kinds = {"failure": IS_FAILURE, "none": ~IS_FAILURE}
            conditions.append(broad_kinds.get(chosen.kind, summary.kind == chosen.kind))
        if chosen.since:
            conditions.append(_created_after(self.as_of - WEEK))
        if chosen.component:
            placements = self.connection.scalars(self.select(summary.placement).distinct())
            conditions.append(summary.placement.in_([p for p in placements if chosen.component in self.components(p)]))
        if chosen.label:
            conditions.append(self._contains(summary.labels, f"\n{chosen.label}\n"))
        if chosen.q.strip():
            terms = search_terms(_message_of(chosen.q))[:MOST_TERMS]
            conditions += [self._contains(summary.words, term) for term in terms] or [false()]
        return conditions

    def found(self, chosen: Filter, conditions: Sequence[Condition], *columns: ColumnElement[Any]) -> CTE:
        """No index serves a search or a label. Materialising has the table scanned once for those, in its own order."""
        rows = self.select(summary.date_order, *columns).where(*conditions).cte()
        return rows.prefix_with("MATERIALIZED" if chosen.q or chosen.label else "NOT MATERIALIZED")

    def page(
        self, chosen: Filter, rows: CTE, key: str, shown: Condition, *counted: Condition, descending: bool = False
    ) -> tuple[Page[Row[Any]], list[int]]:
        """A page of the rows that are `shown`, and how many of all rows meet each other condition, in one statement."""
        order = desc if descending else asc
        totals = (func.count().filter(condition) for condition in (shown, *counted))
        counts = select(*totals).select_from(rows).subquery()
        ordered = select(rows).where(shown).order_by(order(rows.c[key]))
        page = ordered.offset(chosen.start).limit(chosen.per_page).subquery()
        both = counts.outerjoin(page, true())  # A page past the end still gives one row, with the counts.
        found = self.fetch(select(counts, page).select_from(both).order_by(order(page.c[key])))
        total, *others = found[0][: len(counts.c)]
        return Page(list(found) if chosen.start < total else [], total), others

    def tally(
        self, periods: Periods, key: ColumnElement[T], conditions: Sequence[Condition], *, by_date: bool = True
    ) -> defaultdict[T, list[int]]:
        """Each key's count in each period. A time after the end counts in the last.

        Without `by_date` the primary key cannot serve the range, so SQLite scans the key's narrower index.
        """
        period = ((CREATED - periods.start - 1) // periods.length).label("period")
        within = _created_after(periods.start) if by_date else max(periods.start, UNKNOWN_TIME) < CREATED
        query = self.select(period, key, func.count()).where(within, *conditions)
        tallies: defaultdict[T, list[int]] = defaultdict(lambda: [0] * periods.number)
        for place, value, count in self.fetch(query.group_by(key, period)):
            tallies[value][min(place, periods.number - 1)] += count
        return tallies

    def components(self, placement: str) -> list[str]:
        """An issue's component labels; else its suggested label; else the component read from it, by its label."""
        labels, *guesses = from_json(placement)
        if labels:
            return list(labels)
        name, component, removed = guesses
        if not (name and self._component_label(name)):
            label = component and self._label_for(component)
            name = (label and self._component_label(label)) or component
        return [name if name and name not in removed else NO_COMPONENT]

    def _contains(self, column: ColumnElement[str], text: str) -> Condition:
        """Not LIKE, which ignores letter case on SQLite and is slower on PostgreSQL."""
        if self.connection.dialect.name == "sqlite":
            return column.bool_op("GLOB")(f"*{glob.escape(text)}*")
        return func.strpos(column, literal(text, Words)) > 0


def _created_after(time: int) -> Condition:
    return summary.date_order >= (max(time, UNKNOWN_TIME) + 1) * NUMBERS


def _message_of(query: str) -> str:
    """A pasted line of a log holds paths and types that differ between builds, so only its message is looked for."""
    return next((failure.message for failure in read_output(query) if failure.message), query)
