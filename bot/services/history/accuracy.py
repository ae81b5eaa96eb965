"""Compare a replay's verdicts with what the repository's maintainers decided."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from bot.core.verdict import Label, Relation
from bot.services.history.exports import ExportedIssue
from bot.services.history.replay import Replayed


@dataclass(slots=True)
class LabelTally:
    issues: int = 0  # Those to which maintainers gave the label.
    ranked_first: int = 0  # Of those.
    applied: int = 0
    applied_rightly: int = 0


@dataclass(slots=True)
class DuplicateTally:
    ranks: list[int | None] = field(default_factory=list)  # One for each issue with an earlier known duplicate.
    called_likely: int = 0  # Of those.
    issues_with_a_likely_match: int = 0

    def found_within(self, places: int) -> int:
        return sum(rank is not None and rank <= places for rank in self.ranks)


class ReplayAccuracy:
    """Running totals. An issue with no component label counts neither for nor against a label."""

    def __init__(self, issues: Iterable[ExportedIssue], is_component_label: Callable[[str], bool]) -> None:
        self.issues = self.failures = 0
        self.by_label: defaultdict[str, LabelTally] = defaultdict(LabelTally)
        self.all_reports = LabelTally()
        self.failure_reports = LabelTally()
        self.duplicates = DuplicateTally()
        self._is_component_label = is_component_label
        self._clusters = _find_clusters(issues)

    def add(self, replayed: Replayed) -> None:
        has_failure = replayed.verdict.reading.failure is not None
        self.issues += 1
        self.failures += has_failure
        self._add_matches(replayed)
        if given := set(filter(self._is_component_label, replayed.issue.labels)):
            guesses = [label for label in replayed.verdict.labels if self._is_component_label(label.name)]
            self._add_labels(given, guesses, has_failure)

    def _add_labels(self, given: set[str], guesses: Sequence[Label], has_failure: bool) -> None:
        totals = [self.all_reports, self.failure_reports] if has_failure else [self.all_reports]
        for tally in (*totals, *(self.by_label[name] for name in given)):
            tally.issues += 1
        for place, guess in enumerate(guesses):
            right = guess.name in given
            if guess.apply or (right and place == 0):
                for tally in (*totals, self.by_label[guess.name]):
                    tally.ranked_first += right and place == 0
                    tally.applied += guess.apply
                    tally.applied_rightly += guess.apply and right

    def _add_matches(self, replayed: Replayed) -> None:
        number, matches = replayed.issue.number, replayed.verdict.matches
        likely = {match.number for match in matches if match.relation is Relation.LIKELY}
        self.duplicates.issues_with_a_likely_match += bool(likely)
        if earlier := {other for other in self._clusters[number] if other < number}:
            ranks = (rank for rank, match in enumerate(matches, 1) if match.number in earlier)
            self.duplicates.ranks.append(next(ranks, None))
            self.duplicates.called_likely += bool(likely & earlier)


def _find_clusters(issues: Iterable[ExportedIssue]) -> dict[int, set[int]]:
    """For each issue, all that duplicate links join it to."""
    links = {issue.number: issue.duplicate_of for issue in issues}
    clusters = {number: {number} for number in links}
    for number, original in links.items():
        if original is not None and original in clusters:
            smaller, larger = sorted((clusters[number], clusters[original]), key=len)
            larger |= smaller
            clusters.update(dict.fromkeys(smaller, larger))
    return clusters
