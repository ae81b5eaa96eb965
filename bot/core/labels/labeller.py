"""Ranking a repository's labels for one report, and deciding which of them to apply."""

from typing import TYPE_CHECKING

from bot.core.components.clues import quote
from bot.core.labels.crashes import NAMED_VERSION, crash_labels
from bot.core.labels.evidence import LabelEvidence
from bot.core.labels.guess import Guess, weigh_components
from bot.core.labels.scheme import KnownLabels, LabelScheme
from bot.core.profiles import Profile
from bot.core.rules import Rules
from bot.core.runs.reproduction import Reproduction
from bot.core.verdict import Label

if TYPE_CHECKING:  # It imports numpy, which `explain` does without.
    from bot.core.labels.model import LabelModel

_MAX_LABELS = 5
_SUGGEST_FROM = 0.4
# Below this, calibrated or not, a suggestion has been wrong about as often as right.
_MENTION_FROM = 0.8

_VERSION_CONFIDENCE = 0.9
_UMBRELLA_CONFIDENCE = 0.95
_UMBRELLA_SHARE = 0.8


class Labeller:
    """Build one for each repository and reuse it. Without `labels`, the profile's labels are used."""

    def __init__(self, rules: Rules, labels: KnownLabels | None = None, model: "LabelModel | None" = None) -> None:
        self.rules = rules
        self._scheme = LabelScheme(rules, labels)
        self.known_labels = self._scheme.known
        self.is_component_label = self._scheme.is_component_label
        self.is_umbrella_label = self._scheme.is_umbrella_label
        self._model = model and model.relabelled(self.component_label)
        self._threshold = model.calibration.threshold(rules.target_precision) if model else rules.target_precision

    def rank(self, evidence: LabelEvidence, reproduction: Reproduction | None = None) -> tuple[Label, ...]:
        """Component labels, best first, of which the first or else their umbrella is applied; then a crash's."""
        guesses = self.prior(evidence)
        if self._model:
            guesses = self._model.revise(guesses, evidence, self.ruled_out(evidence))
        labels = [self._decide(guess, guesses[0], evidence) for guess in guesses[:_MAX_LABELS]]
        profile = self._scheme.profile_named(evidence.profile)
        if not any(label.apply for label in labels):
            labels += self._umbrella(evidence, profile)
        if evidence.is_crash:
            labels += crash_labels(self._scheme, profile, reproduction)
        if evidence.release and (name := self._scheme.version_label(evidence.release, profile)):
            labels.append(Label(name, _VERSION_CONFIDENCE, self._scheme.may_apply(name), NAMED_VERSION))
        return tuple(labels)

    def prior(self, evidence: LabelEvidence) -> list[Guess]:
        profile = self._scheme.profile_named(evidence.profile)
        return weigh_components((self._scheme.label_for(c.name, profile), c) for c in evidence.components)

    def ruled_out(self, evidence: LabelEvidence) -> frozenset[str]:
        """Labels that the model may not offer, however common they are: an MLIR report is not Clang's."""
        return self._scheme.labels_only_of(evidence.ruled_out, self._scheme.profile_named(evidence.profile))

    def label_for(self, component_name: str) -> str | None:
        """The label that stands for a component on this repository. It may be one that is yet to be created."""
        return self._scheme.label_for(component_name, self._scheme.profile_with(component_name))

    def component_label(self, name: str) -> str | None:
        """The present spelling of a component label. None for any other label, and for one that is gone."""
        return self._scheme.spelling(name) if self.is_component_label(name) else None

    def _umbrella(self, evidence: LabelEvidence, profile: Profile) -> list[Label]:
        """The label for the part whose tool failed, or else for the one that holds nearly all the evidence."""
        if not evidence.has_failure:
            return []
        if evidence.tool and (area := profile.tools.get(evidence.tool)):
            part, reason = area.file, f"the tool is {quote(evidence.tool)}"
        elif evidence.components:
            parts = [(known.file if (known := profile.area(c.name)) else None, c.score) for c in evidence.components]
            part, reason = parts[0][0], evidence.components[0].evidence[0]
            if sum(score for file, score in parts if file == part) < _UMBRELLA_SHARE * sum(s for _, s in parts):
                return []
        else:
            return []
        name = self._scheme.umbrella_label(part, profile)
        return [Label(name, _UMBRELLA_CONFIDENCE, True, reason)] if name and self._scheme.may_apply(name) else []

    def _decide(self, guess: Guess, best: Guess, evidence: LabelEvidence) -> Label:
        sure = guess is best and guess.confidence >= self._threshold
        apply = sure and evidence.has_failure and self._scheme.may_apply(guess.label)
        worth_a_look = guess.is_other_end or guess.confidence >= _SUGGEST_FROM
        # The other end of a conversion is as sure as the conversion is.
        standing = best.confidence if guess.is_other_end else guess.confidence
        return Label(
            guess.label,
            round(guess.confidence, 3),
            apply,
            guess.reason,
            suggest=worth_a_look and not apply,
            create=self._scheme.spelling(guess.label) is None,
            tentative=standing < min(self._threshold, _MENTION_FROM),
            component=guess.component,
        )
