"""Ranking a tracker's labels for one report, and deciding which of them to apply."""

from typing import TYPE_CHECKING

from bot.core.labels.evidence import LabelEvidence
from bot.core.labels.guess import Guess, weigh_knowledge
from bot.core.labels.tracker import Tracker
from bot.core.rules import Rules
from bot.core.verdict import Label

if TYPE_CHECKING:  # It imports numpy, which `explain` does without.
    from bot.core.labels.model import LabelModel

_MAX_LABELS = 5
_MAX_SUGGESTIONS = 2
_SUGGEST_FROM = 0.3
_CRASH_CONFIDENCE = 0.99


class Labeller:
    """Build one for each tracker and reuse it. Without `tracker_labels`, the profile's well-known labels are used."""

    def __init__(
        self,
        rules: Rules,
        tracker_labels: frozenset[str] | None = None,
        deleted_labels: frozenset[str] = frozenset(),
        model: "LabelModel | None" = None,
    ) -> None:
        self.target_precision = rules.target_precision
        self._tracker = Tracker(rules, tracker_labels, deleted_labels)
        self._model = model

    def rank(self, evidence: LabelEvidence) -> tuple[Label, ...]:
        """Component labels, best first, of which at most the first is applied; then the label for a crash."""
        guesses = self.guess_from_knowledge(evidence)
        threshold = self.target_precision
        if self._model:
            guesses = self._model.revise(guesses, evidence)
            threshold = self._model.threshold(self.target_precision)
        labels = [self._decide(guess, place, evidence, threshold) for place, guess in enumerate(guesses[:_MAX_LABELS])]
        if evidence.is_crash and (crash := self._tracker.crash_label(self._tracker.profile_named(evidence.profile))):
            labels.append(Label(crash, _CRASH_CONFIDENCE, self._tracker.may_apply(crash), "the report shows a crash"))
        return tuple(labels)

    def guess_from_knowledge(self, evidence: LabelEvidence) -> list[Guess]:
        profile = self._tracker.profile_named(evidence.profile)
        return weigh_knowledge((self._tracker.label_for(c.name, profile), c) for c in evidence.components)

    def label_for(self, component_name: str) -> str | None:
        """The label that stands for a component on this tracker. It may be one that is yet to be created."""
        return self._tracker.label_for(component_name, self._tracker.profile)

    def is_component_label(self, name: str) -> bool:
        return self._tracker.is_component_label(name)

    def _decide(self, guess: Guess, place: int, evidence: LabelEvidence, threshold: float) -> Label:
        sure = place == 0 and guess.confidence >= threshold
        apply = sure and evidence.has_failure and self._tracker.may_apply(guess.label)
        return Label(
            guess.label,
            round(guess.confidence, 3),
            apply,
            guess.reason,
            suggest=not apply and place < _MAX_SUGGESTIONS and guess.confidence >= _SUGGEST_FROM,
            create=self._tracker.spelling(guess.label) is None,
        )
