"""A ledger as its tracker's present labels and settings make it look."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from functools import cached_property, reduce
from operator import or_

import numpy as np

from bot.core.labels import Labeller
from bot.store.dashboard.columns import NONE, Mask, Numbers, distinct, marked
from bot.store.dashboard.ledger import Ledger, seconds
from bot.store.database import now

DAY = int(timedelta(days=1).total_seconds())
WEEK = 7 * DAY


class Question(StrEnum):
    """What a person is asked about an issue."""

    DUPLICATE = "duplicate"
    SUGGESTED = "suggested"
    UNLABELLED = "unlabelled"
    APPLIED = "applied"


WAITING = (Question.DUPLICATE, Question.SUGGESTED, Question.UNLABELLED)  # A label that was applied needs no answer.


@dataclass(frozen=True, slots=True)
class Outline:
    """What every page of a repository shows."""

    issues: int
    open_failures: int
    waiting: int
    as_of: datetime
    is_dated: bool  # `as_of` is the newest issue's date, and not the present.


class Board:
    """Valid only while its ledger is held. Masks are over the ledger's slots."""

    def __init__(self, ledger: Ledger, labeller: Labeller, *, is_followed: bool) -> None:
        self.ledger = ledger
        self.labeller = labeller
        self.issues = ledger.issues
        self.live: Mask = self.issues["live"]
        self.failures: Mask = self.live & (self.issues["kind"] != NONE)
        self.open: Mask = self.live & self.issues["is_open"]
        # An export stops at some date, and the weeks since then are unknown rather than quiet.
        newest = NONE if is_followed else int((self.issues["created"] * self.live).max(initial=NONE))
        self._is_dated = NONE < newest < seconds(now()) - WEEK
        self.as_of = newest if self._is_dated else seconds(now())

    def outline(self) -> Outline:
        return Outline(
            issues=count(self.live),
            open_failures=count(self.open & self.failures),
            waiting=count(self.waiting),
            as_of=datetime.fromtimestamp(self.as_of, UTC),
            is_dated=self._is_dated,
        )

    @cached_property
    def this_week(self) -> Mask:
        return self.issues["created"] > self.as_of - WEEK

    @cached_property
    def questions(self) -> dict[Question, Mask]:
        undecided = self.open & ~self.issues["off"]
        has_suggestion = self._unless_refused(self.issues["suggested"]) != NONE
        return {
            Question.DUPLICATE: undecided & self.issues["has_likely_duplicate"],
            Question.SUGGESTED: undecided & ~self.labelled & has_suggestion,
            Question.UNLABELLED: undecided & ~self.labelled & ~has_suggestion & self.failures,
            Question.APPLIED: undecided & self.labelled & ~self.labelled_by_person,
        }

    @cached_property
    def waiting(self) -> Mask:
        return reduce(or_, (self.questions[question] for question in WAITING))

    @cached_property
    def labelled(self) -> Mask:
        """Those that carry a component label."""
        return marked(self.issues.size, self.ledger.carried["slot"][self._component_labels])

    @cached_property
    def labelled_by_person(self) -> Mask:
        carried, rows = self.ledger.carried, self._component_labels
        return marked(self.issues.size, carried["slot"][rows][carried["by_person"][rows]])

    @cached_property
    def memberships(self) -> tuple[Numbers, Numbers]:
        """Pairs of a slot and a component's name: an issue's component labels, or else the bot's best guess."""
        carried, rows = self.ledger.carried, self._component_labels
        unlabelled = np.flatnonzero(~self.labelled)
        slots = np.concatenate([carried["slot"][rows], unlabelled])
        return slots, np.concatenate([carried["name"][rows], self._guesses()[unlabelled]])

    @cached_property
    def _component_labels(self) -> Numbers:
        """Rows of `carried`."""
        return np.flatnonzero(self.ledger.names.where(self.labeller.is_component_label, self.ledger.carried["name"]))

    def _guesses(self) -> Numbers:
        """The suggested label; else the label of the component that was read; else that component's bare name."""
        names, components, suggested = self.ledger.names, self.issues["component"], self.issues["suggested"]
        shown_as = np.arange(len(names))
        for code in distinct(components):
            if (component := names[code]) and (label := self.labeller.label_for(component)):
                shown_as[code] = names.add(self.labeller.component_label(label) or component)
        is_on_tracker = names.where(self.labeller.component_label, suggested)
        return self._unless_refused(np.where(is_on_tracker, suggested, shown_as[components]))

    def _unless_refused(self, names: Numbers) -> Numbers:
        slots, allowed = self.ledger.refused["slot"], names.copy()
        allowed[slots[names[slots] == self.ledger.refused["name"]]] = NONE
        return allowed


def count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def moment(time: int) -> datetime | None:
    return datetime.fromtimestamp(time, UTC) if time != NONE else None
