"""Training examples, and when to retrain."""

from dataclasses import dataclass

from bot.core.labels.evidence import LabelEvidence

_GROWTH = 0.05
_LONGEST_WAIT = 2_000


@dataclass(frozen=True, slots=True)
class TrainingExample:
    evidence: LabelEvidence
    labels: frozenset[str]  # Those that people gave. With no component label among them, the component is unknown.
    rejected: frozenset[str] = frozenset()  # The bot's labels that people removed.
    corrected: bool = False  # A person overruled the bot.


def is_due(trained_on: int, examples_now: int) -> bool:
    """Whether a model trained on so many examples is out of date: at once at first, ever more seldom later."""
    return examples_now - trained_on >= min(max(1, trained_on * _GROWTH), _LONGEST_WAIT)
