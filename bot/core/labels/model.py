"""A repository's trained model: how far each term shifts the prior, and the calibration of the result."""

import io
from collections.abc import Callable, Collection
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from bot.core.components.clues import quote
from bot.core.labels.calibration import Calibration, Floats, Opinions
from bot.core.labels.evidence import FIELDS, LabelEvidence
from bot.core.labels.guess import Guess

# A smaller shift is noise, and no reason to offer a label that the prior did not.
LEAST_SHIFT = 0.05
_MAX_LEARNED_LABELS = 4
_LEAST_TO_CITE = 0.2
_GONE = ""
_ARRAYS = ("rarity", "shifted", "shifts", "habits")


@dataclass(frozen=True, eq=False)
class LabelModel:
    labels: tuple[str, ...]
    terms: tuple[str, ...]
    rarity: Floats  # Each term's IDF, and last that of any term that the model lacks.
    shifted: NDArray[np.int16]  # For each term, the few labels that it bears on most...
    shifts: Floats  # ...and by how much.
    habits: Floats  # For each label that the prior gives, how people have lately shifted each label.
    calibration: Calibration

    def revise(self, guesses: list[Guess], evidence: LabelEvidence, ruled_out: Collection[str] = ()) -> list[Guess]:
        """The prior's guesses and the model's own, best first, with calibrated confidences."""
        terms, shifted, shifts = self._weigh(evidence.terms.split())
        totals = np.bincount(shifted.ravel(), shifts.ravel(), len(self.labels)).astype(float)
        for guess in guesses:
            if guess.label in self._columns:
                totals += guess.confidence * self.habits[self._columns[guess.label]]
        totals[[self._columns[label] for label in ruled_out if label in self._columns]] = 0
        candidates = {guess.label: guess for guess in guesses}
        for column in np.argsort(-totals)[:_MAX_LEARNED_LABELS].tolist():
            label = self.labels[column]
            guess = candidates.get(label, Guess(label, 0.0, ""))
            if label != _GONE and totals[column] >= max(LEAST_SHIFT, guess.confidence):
                learned = self._explain(terms, (shifts * (shifted == column)).sum(axis=1))
                # Where the model overrules the prior, the prior's faint clue was not the reason.
                known = guess.reason if guess.confidence >= _LEAST_TO_CITE else ""
                candidates[label] = guess._replace(reason=", and ".join(filter(None, (known, learned))))
        if not candidates:
            return []
        rows = [
            (guess.confidence, guess.score, totals[self._columns[label]] if label in self._columns else 0)
            for label, guess in candidates.items()
        ]
        confidences = self.calibration.confidences(Opinions(*np.array(rows, np.float32).T[:, None]))[0].tolist()
        revised = (guess._replace(confidence=c) for guess, c in zip(candidates.values(), confidences, strict=True))
        return sorted(revised, key=lambda guess: -guess.confidence)

    def relabelled(self, spelling: Callable[[str], str | None]) -> Self:
        """The model for a repository whose labels may since have been renamed or deleted."""
        return replace(self, labels=tuple(spelling(label) or _GONE for label in self.labels))

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        arrays: dict[str, Any] = {name: getattr(self, name) for name in _ARRAYS} | vars(self.calibration)
        np.savez_compressed(file, labels=_pack(self.labels), terms=_pack(self.terms), **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data), allow_pickle=False) as saved:
            calibration = Calibration(**{field.name: saved[field.name] for field in fields(Calibration)})
            labels = _unpack(saved["labels"])
            # Older models have no habits.
            arrays: dict[str, Any] = {"habits": np.zeros((len(labels), len(labels)), np.float32)}
            arrays |= {name: saved[name] for name in _ARRAYS if name in saved}
            return cls(labels, _unpack(saved["terms"]), calibration=calibration, **arrays)

    def _weigh(self, terms: list[str]) -> tuple[list[str], NDArray[np.int16], Floats]:
        """The terms that the model has, and their shifts. The others dilute them, as they did in training."""
        rows = np.array([self._rows.get(term, -1) for term in terms], np.intp)
        values = self.rarity[rows] * field_weights(terms)
        values /= np.linalg.norm(values) or 1
        known = np.flatnonzero(rows >= 0)
        rows = rows[known]
        return [terms[i] for i in known.tolist()], self.shifted[rows], self.shifts[rows] * values[known, None]

    def _explain(self, terms: list[str], pulls: Floats) -> str:
        """Names a term that pulls hard and is also rare: one that every report has explains nothing."""
        if not (pulls > 0).any():
            return "people have lately given it to reports like this"
        rarity = self.rarity[[self._rows[term] for term in terms]]
        field, _, text = terms[(pulls * rarity**2).argmax()].partition(":")
        if field == "component":
            text = text.replace("_", " ")  # A term holds no spaces.
        return f"people gave it to earlier reports {FIELDS[field].phrase.format(quote(text))}"

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {term: row for row, term in enumerate(self.terms)}

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {label: column for column, label in enumerate(self.labels)}


def field_weights(terms: list[str]) -> Floats:
    return np.array([FIELDS[term.partition(":")[0]].weight for term in terms], np.float32)


def _pack(names: tuple[str, ...]) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join(names).encode(errors="replace"), np.uint8)


def _unpack(packed: NDArray[np.uint8]) -> tuple[str, ...]:
    return tuple(packed.tobytes().decode().split("\n"))
