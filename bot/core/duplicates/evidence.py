"""Measure what two issues have in common, one kind of evidence at a time."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from math import fsum, sqrt

from bot.core.duplicates.fingerprint import Crash, Fingerprint
from bot.core.duplicates.rarity import Rarity

# Only the query's terms are counted in the index. A candidate's other terms are taken to weigh this much.
USUAL_WEIGHT = 0.42
# Added to both sides of a similarity, so that two texts of one common word each are not a perfect match.
SMOOTHING = 0.7
FRAME_DEPTH_DECAY = 0.8  # Each frame counts this much of the one above it.
FRAME_SHIFT_DECAY = 0.9  # A shared frame loses this much for each place between its two depths.


@dataclass(frozen=True, slots=True)
class Evidence:
    """Similarities run from 0 to 1, and weigh terms by their rarity in the candidate's tracker."""

    title: float
    title_in_text: float  # Each title against the other's whole text.
    prose: float
    words: float
    phrases: float
    errors: float
    shape: float
    frames: float
    top_frames: int  # How many are equal, from the culprit down.
    message: float = 0.0
    detail: float = 0.0
    same_signature: bool = False
    same_message: bool = False
    same_offsets: bool = False
    same_pass: bool = False
    same_op: bool = False


class _Terms:
    """One kind of the query's terms."""

    def __init__(self, text: str, weights: Mapping[str, float]) -> None:
        self.terms = frozenset(text.split())
        self._weights = weights
        self._total = self._weigh(self.terms)

    def similarity(self, other: Collection[str]) -> float:
        """The cosine of the two sets."""
        if not (shared := self.terms.intersection(other)):
            return 0.0
        weight = self._weigh(shared)
        other_total = weight + (len(other) - len(shared)) * USUAL_WEIGHT
        return weight / sqrt((self._total + SMOOTHING) * (other_total + SMOOTHING))

    def _weigh(self, terms: Iterable[str]) -> float:
        return fsum(map(self._weights.__getitem__, terms))


class Comparer:
    """A query, made ready to be compared with many candidates."""

    def __init__(self, query: Fingerprint, rarity: Rarity) -> None:
        weights = rarity.weights()
        self._crash = query.crash
        self._title = _Terms(query.title, weights)
        self._prose = _Terms(query.prose, weights)
        self._words = _Terms(f"{query.title} {query.prose} {query.names}", weights)
        self._phrases = _Terms(query.phrases, weights)
        self._errors = _Terms(query.errors, weights)
        self._shape = _Terms(query.shape, weights)
        self._message = _Terms(query.crash.message if query.crash else "", weights)
        self._detail = _Terms(query.crash.detail if query.crash else "", weights)
        self._frames = {frame: (depth, weights[frame]) for depth, frame in enumerate(query.frames.split())}
        self._frames_total = sum(weight * FRAME_DEPTH_DECAY**depth for depth, weight in self._frames.values())

    def compare(self, other: Fingerprint) -> Evidence:
        title, prose, frames = other.title.split(), other.prose.split(), other.frames.split()
        words = title + prose + other.names.split()
        return Evidence(
            title=self._title.similarity(title),
            title_in_text=(self._title.similarity(words) + self._words.similarity(title)) / 2,
            prose=self._prose.similarity(prose),
            words=self._words.similarity(words),
            phrases=self._phrases.similarity(other.phrases.split()),
            errors=self._errors.similarity(other.errors.split()),
            shape=self._shape.similarity(other.shape.split()),
            frames=self._frame_similarity(frames),
            top_frames=self._equal_top_frames(frames),
            **(self._compare_crashes(self._crash, other.crash) if self._crash and other.crash else {}),
        )

    def _compare_crashes(self, ours: Crash, theirs: Crash) -> dict[str, bool]:
        return {
            "message": self._message.similarity(theirs.message.split()),
            "detail": self._detail.similarity(theirs.detail.split()),
            "same_signature": ours.signature == theirs.signature,
            "same_message": _same(ours.message, theirs.message),
            "same_offsets": _same(ours.offsets, theirs.offsets),
            "same_pass": _same(ours.pass_name, theirs.pass_name),
            "same_op": _same(ours.op, theirs.op),
        }

    def _frame_similarity(self, frames: list[str]) -> float:
        """Frames count by depth and rarity, and by how well their depths line up, as in FaST."""
        if self._frames.keys().isdisjoint(frames):
            return 0.0
        shared = total = 0.0
        for depth, frame in enumerate(frames):
            our_depth, weight = self._frames.get(frame, (None, USUAL_WEIGHT))
            total += weight * FRAME_DEPTH_DECAY**depth
            if our_depth is not None:
                shared += (
                    weight
                    * FRAME_DEPTH_DECAY ** ((depth + our_depth) / 2)
                    * FRAME_SHIFT_DECAY ** abs(depth - our_depth)
                )
        return shared / sqrt((self._frames_total + SMOOTHING / 4) * (total + SMOOTHING / 4))

    def _equal_top_frames(self, frames: list[str]) -> int:
        equal = 0
        for ours, theirs in zip(self._frames, frames, strict=False):
            if ours != theirs:
                break
            equal += 1
        return equal


def _same(ours: str, theirs: str) -> bool:
    return bool(ours) and ours == theirs
