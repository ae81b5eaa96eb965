"""How sure knowledge alone is of each label."""

from collections.abc import Iterable
from typing import NamedTuple

from bot.core.verdict import Component

# Scores are raised to this power, so that twice the evidence is far more than twice as likely.
_SHARPNESS = 3
# The score of "none of these". One top frame, unopposed, is just enough to apply a label.
_DOUBT = 0.35
# Maintainers do not always agree with each other.
_CEILING = 0.98


class Guess(NamedTuple):
    label: str
    confidence: float
    reason: str
    score: float = 0.0  # The weight of knowledge behind it.


def weigh_knowledge(components: Iterable[tuple[str | None, Component]]) -> list[Guess]:
    """Best first. Components that share a label add up, and those with none still cast doubt on the others."""
    scores: dict[str | None, float] = {}
    reasons: dict[str | None, str] = {}
    for label, component in components:
        scores[label] = scores.get(label, 0.0) + component.score
        reasons.setdefault(label, component.evidence[0])
    total = sum(score**_SHARPNESS for score in (_DOUBT, *scores.values()))
    guesses = [
        Guess(label, _CEILING * score**_SHARPNESS / total, reasons[label], score)
        for label, score in scores.items()
        if label
    ]
    return sorted(guesses, key=lambda guess: -guess.confidence)
