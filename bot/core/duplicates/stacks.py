"""Compare two stack traces."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile
from math import sqrt

from bot.core.duplicates.fingerprint import NAMELESS
from bot.core.duplicates.rarity import USUAL_WEIGHT

DEPTH_DECAY = 0.8  # Each frame counts this much of the one above it.
SHIFT_DECAY = 0.9  # A shared frame loses this much for each place between its two depths.
SMOOTHING = 0.2  # Keeps two traces that name only deep or common functions from being a perfect match.
# An accessor's check fails for whichever caller misuses it, so the caller is what tells its bugs apart.
_ACCESSORS = ("get", "operator", "cast")


@dataclass(frozen=True, slots=True)
class StackLikeness:
    similarity: float = 0.0
    shared: int = 0
    equal_from_top: int = 0
    other_caller: bool = False  # Both failed in the same accessors, called from different functions.
    shares_culprit: bool = False  # The first named frame of one is in the other.


class WeightedStack:
    """The query's frames, as a `Fingerprint` holds them."""

    def __init__(self, frames: str, weights: Mapping[str, float]) -> None:
        self._frames = frames.split()
        self._named = {frame: (depth, weights[frame]) for depth, frame in enumerate(self._frames) if frame != NAMELESS}
        self._total = sum(weight * DEPTH_DECAY**depth for depth, weight in self._named.values())

    def compare(self, frames: str) -> StackLikeness:
        ours, theirs = self._frames, frames.split()
        if not (shared := len(self._named.keys() & theirs)):
            return StackLikeness()
        pairs = zip(ours, theirs, strict=False)
        equal = len(list(takewhile(lambda pair: pair[0] == pair[1] != NAMELESS, pairs)))
        other_caller = 0 < equal < min(len(ours), len(theirs)) and all(map(_is_accessor, ours[:equal]))
        their_culprit = next(frame for frame in theirs if frame != NAMELESS)
        shares_culprit = next(iter(self._named)) in theirs or their_culprit in self._named
        return StackLikeness(self._similarity(theirs), shared, equal, other_caller, shares_culprit)

    def _similarity(self, other: list[str]) -> float:
        """Frames count by depth and rarity, and by how well their depths line up, as in FaST."""
        shared = other_total = 0.0
        for depth, frame in enumerate(other):
            our_depth, weight = self._named.get(frame, (None, 0.0 if frame == NAMELESS else USUAL_WEIGHT))
            other_total += weight * DEPTH_DECAY**depth
            if our_depth is not None:
                shared += weight * DEPTH_DECAY ** ((depth + our_depth) / 2) * SHIFT_DECAY ** abs(depth - our_depth)
        return shared / sqrt((self._total + SMOOTHING) * (other_total + SMOOTHING))


def _is_accessor(frame: str) -> bool:
    return frame.rpartition(":")[2].lstrip("@").startswith(_ACCESSORS)
