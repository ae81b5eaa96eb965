"""The prior: each label's confidence from the profile's components alone, before any training."""

from collections.abc import Iterable
from typing import NamedTuple

from bot.core.components.clues import is_other_end
from bot.core.verdict import Component

# Scores are raised to this power, so that twice the evidence is far more than twice as likely.
_SHARPNESS = 3
# The score of "none of these". One top frame, unopposed, is just enough to apply a label.
_DOUBT = 0.28
# Maintainers do not always agree with each other.
_CEILING = 0.98


class Guess(NamedTuple):
    label: str
    confidence: float
    reason: str
    score: float = 0.0  # The weight of the prior's evidence.
    is_other_end: bool = False  # Of a conversion from the likeliest component.
    component: str | None = None


def weigh_components(components: Iterable[tuple[str | None, Component]]) -> list[Guess]:
    """Best first, as `components` are. Those that share a label add up, and those with none still cast doubt."""
    scores: dict[str | None, float] = {}
    leaders: dict[str | None, Component] = {}
    for label, component in components:
        scores[label] = scores.get(label, 0.0) + component.score
        leaders.setdefault(label, component)
    total = sum(score**_SHARPNESS for score in (_DOUBT, *scores.values()))
    guesses = []
    for place, (label, leader) in enumerate(leaders.items()):
        if label:
            confidence = _CEILING * scores[label] ** _SHARPNESS / total
            other_end = place == 1 and is_other_end(leader)
            guesses.append(Guess(label, confidence, leader.evidence[0], scores[label], other_end, leader.name))
    return sorted(guesses, key=lambda guess: -guess.confidence)
