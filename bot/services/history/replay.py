"""Classify a repository's past issues one by one, as the live bot would have when each was filed."""

from bisect import bisect_right, insort
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from operator import attrgetter, itemgetter

from bot.core.duplicates import Entry, find_resolution
from bot.core.errors import UserError
from bot.core.labels import KnownLabels, Labeller, TrainingExample, is_due
from bot.core.pipeline import Verdict, read
from bot.core.plan import plan_new_issue
from bot.core.rules import Rules
from bot.core.text.thread import Thread
from bot.index import Index
from bot.learn import train
from bot.services.classify.matching import find_matches
from bot.services.history.exports import ExportedIssue

_REPOSITORY_ID = 1


@dataclass(frozen=True, slots=True)
class Replayed:
    issue: ExportedIssue
    verdict: Verdict


def choose_repository(issues: Iterable[ExportedIssue], wanted: str | None) -> tuple[str | None, list[ExportedIssue]]:
    """One repository's name, and its issues in order. Of two lines for one issue, the later counts."""
    issues = list(issues)
    named = {issue.repo.lower(): issue.repo for issue in issues if issue.repo}
    if wanted is None and len(named) > 1:
        raise UserError(f"The file holds issues of {', '.join(sorted(named.values()))}. Choose one with --repo.")
    name = wanted or next(iter(named.values()), None)
    chosen = {issue.number: issue for issue in issues if not issue.repo or issue.repo.lower() == (name or "").lower()}
    if not chosen:
        others = f" of {name}, only of {', '.join(sorted(named.values()))}" if named else ""
        raise UserError(f"The file holds no issues{others}.")
    return name, sorted(chosen.values(), key=attrgetter("number"))


def replay(issues: Sequence[ExportedIssue], rules: Rules) -> Iterator[Replayed]:
    """Classify each issue from its title, body and creation time, and from the issues before it in `issues`."""
    known_labels = KnownLabels(list_labels(issues))
    labeller = Labeller(rules, known_labels)
    examples: list[TrainingExample] = []
    trained_on = 0
    past = _PastStates()
    with closing(Index(None)) as index:
        for revision, issue in enumerate(issues, 1):
            if is_due(trained_on, len(examples)):
                labeller = Labeller(rules, known_labels, model=train(examples, labeller))
                trained_on = len(examples)
            reading = read(Thread(issue.title, issue.body), rules)
            entry = Entry(issue.number, _REPOSITORY_ID, issue.number, reading.fingerprint, issue.created_at)
            index.update([*past.move_to(issue.created_at), entry], (), revision)
            verdict = Verdict(reading, labeller.rank(reading.evidence), find_matches(index, entry))
            yield Replayed(issue, plan_new_issue(verdict, labeller).verdict)
            if issue.labels:
                examples.append(TrainingExample(reading.evidence, frozenset(issue.labels)))
            past.add(entry, issue)


def list_labels(issues: Iterable[ExportedIssue]) -> frozenset[str]:
    """An export has no list of the repository's labels, so those in use stand for it."""
    return frozenset(label for issue in issues for label in issue.labels)


class _PastStates:
    """When the earlier issues were closed and linked, so that the index shows each as it stood at a given time."""

    def __init__(self) -> None:
        self._now = datetime.min.replace(tzinfo=UTC)
        self._changes: list[tuple[datetime, int]] = []  # In order of time, each with its issue's number.
        self._issues: dict[int, tuple[Entry, ExportedIssue]] = {}
        self._stale: set[int] = set()

    def add(self, as_filed: Entry, issue: ExportedIssue) -> None:
        self._issues[issue.number] = as_filed, issue
        for time in filter(None, (issue.closed_at, issue.linked_at)):
            insort(self._changes, (time, issue.number))
            if time <= self._now:
                self._stale.add(issue.number)

    def move_to(self, time: datetime | None) -> list[Entry]:
        """The entries that differ at `time`. It can lie in the past: a transferred issue keeps its date."""
        before, self._now = self._now, time or self._now
        start, end = sorted(bisect_right(self._changes, edge, key=itemgetter(0)) for edge in (before, self._now))
        changed, self._stale = self._stale | {number for _, number in self._changes[start:end]}, set()
        return [self._as_it_stood(*self._issues[number]) for number in sorted(changed)]

    def _as_it_stood(self, entry: Entry, issue: ExportedIssue) -> Entry:
        if issue.closed_at and issue.closed_at <= self._now:
            resolution = find_resolution(issue.labels, issue.state_reason)
            entry = replace(entry, closed_at=issue.closed_at, is_open=False, resolution=resolution)
        # A link without a date was made by the time the issue was closed. With neither date it stays unknown.
        linked_at = issue.linked_at or issue.closed_at
        return replace(entry, duplicate_of=issue.duplicate_of) if linked_at and linked_at <= self._now else entry
