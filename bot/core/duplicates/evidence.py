"""Measure what two issues have in common, one kind of evidence at a time."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import fsum, sqrt

from bot.core.duplicates.fingerprint import Crash, Fingerprint
from bot.core.duplicates.rarity import USUAL_WEIGHT, Rarity
from bot.core.duplicates.stacks import StackLikeness, WeightedStack
from bot.core.duplicates.terms import is_ir
from bot.core.failures.compare import COMPATIBLE, Comparison, compare
from bot.core.failures.failure import Kind

# Added to both sides of a similarity, so that two texts of one common word each are not a perfect match.
SMOOTHING = 0.7
FEWEST_SUBJECT_WORDS = 4  # Any two titles may share "mlir-opt crashes".
_NO_CRASH = Crash(Kind.SIGNAL, signature="")


@dataclass(frozen=True)
class Evidence:
    """Similarities run from 0 to 1, and weigh terms by their rarity in the candidate's tracker."""

    title: float
    title_in_text: float  # Each title against the other's whole text.
    prose: float
    words: float
    phrases: float
    errors: float
    shape: float
    subject: float
    flags: float
    message: float
    detail: float
    stack: StackLikeness
    same_signature: bool
    same_offsets: bool
    same_pass: bool
    same_op: bool
    both_have_messages: bool
    both_have_flags: bool
    both_have_inputs: bool
    both_have_traces: bool
    both_are_ir: bool
    has_signal: bool
    fingerprints: tuple[Fingerprint, Fingerprint]

    @cached_property
    def comparison(self) -> Comparison:
        """Lazy, as it costs more than all the rest, and few candidates get far enough to need it."""
        ours, theirs = (fingerprint.failure for fingerprint in self.fingerprints)
        if ours is None or theirs is None:
            return Comparison(COMPATIBLE, COMPATIBLE, COMPATIBLE)
        return max(compare(ours, theirs), compare(theirs, ours), key=lambda each: (each.likeness, each.message))


class Comparer:
    """A query, made ready to be compared with many candidates."""

    def __init__(self, query: Fingerprint, rarity: Rarity) -> None:
        weights = rarity.weights()
        self._query = query
        self._crash = query.crash or _NO_CRASH
        self._title = _Terms(query.title, weights)
        self._prose = _Terms(query.prose, weights)
        self._words = _Terms(f"{query.title} {query.prose} {query.names}", weights)
        self._phrases = _Terms(query.phrases, weights)
        self._errors = _Terms(query.errors, weights)
        self._shape = _Terms(query.shape, weights)
        self._subject = _Terms(query.subject, weights)
        self._flags = _Terms(query.flags, weights)
        self._message = _Terms(self._crash.message, weights)
        self._detail = _Terms(self._crash.detail, weights)
        self._stack = WeightedStack(query.frames, weights)

    def compare(self, other: Fingerprint) -> Evidence:
        ours, theirs = self._crash, other.crash or _NO_CRASH
        title, prose = other.title.split(), other.prose.split()
        words = title + prose + other.names.split()
        return Evidence(
            title=self._title.similarity(title),
            title_in_text=(self._title.similarity(words) + self._words.similarity(title)) / 2,
            prose=self._prose.similarity(prose),
            words=self._words.similarity(words),
            phrases=self._phrases.similarity(other.phrases.split()),
            errors=self._errors.similarity(other.errors.split()),
            shape=self._shape.similarity(other.shape.split()),
            subject=self._subject.similarity(other.subject.split(), FEWEST_SUBJECT_WORDS),
            flags=self._flags.similarity(other.flags.split()),
            message=self._message.similarity(theirs.message.split()),
            detail=self._detail.similarity(theirs.detail.split()),
            stack=self._stack.compare(other.frames),
            same_signature=_shows(ours, theirs) or _shows(theirs, ours),
            same_offsets=_same(ours.offsets, theirs.offsets),
            same_pass=_same(ours.pass_name, theirs.pass_name),
            same_op=_same(ours.op, theirs.op),
            both_have_messages=bool(ours.message and theirs.message),
            both_have_flags=bool(self._query.flags and other.flags),
            both_have_inputs=bool(self._query.shape and other.shape),
            both_have_traces="@" in self._query.frames and "@" in other.frames,
            both_are_ir=is_ir(self._query.shape) and is_ir(other.shape),
            has_signal=Kind.SIGNAL in (ours.kind, theirs.kind),
            fingerprints=(self._query, other),
        )


class _Terms:
    """One kind of the query's terms."""

    def __init__(self, text: str, weights: Mapping[str, float]) -> None:
        self._terms = frozenset(text.split())
        self._weights = weights
        self._total = self._weigh(self._terms)

    def similarity(self, other: Collection[str], fewest: int = 1) -> float:
        """The cosine of the two sets."""
        if len(shared := self._terms.intersection(other)) < fewest:
            return 0.0
        weight = self._weigh(shared)
        other_total = weight + (len(other) - len(shared)) * USUAL_WEIGHT
        return weight / sqrt((self._total + SMOOTHING) * (other_total + SMOOTHING))

    def _weigh(self, terms: Iterable[str]) -> float:
        return fsum(map(self._weights.__getitem__, terms))


def _shows(report: Crash, crash: Crash) -> bool:
    return _same(report.signature, crash.signature) or crash.signature in report.other_signatures.split()


def _same(ours: str, theirs: str) -> bool:
    return bool(ours) and ours == theirs
