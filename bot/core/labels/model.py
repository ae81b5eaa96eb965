"""What a tracker's history has taught, as plain arrays."""

import io
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from bot.core.labels.evidence import LabelEvidence
from bot.core.labels.guess import Guess

Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class LabelModel:
    labels: tuple[str, ...]
    terms: tuple[str, ...]
    rarity: Floats
    weights: Floats

    def revise(self, guesses: list[Guess], evidence: LabelEvidence) -> list[Guess]:
        rows = [row for term in evidence.terms.split() if (row := self._rows.get(term)) is not None]
        rarity = self.rarity[rows]
        shifts = rarity @ self.weights[rows] / (np.linalg.norm(rarity) or 1)
        known = {guess.label: guess for guess in guesses}
        for label, shift in zip(self.labels, shifts.tolist(), strict=True):
            guess = known.get(label) or Guess(label, 0.0, "similar reports have this label")
            known[label] = guess._replace(confidence=min(guess.confidence + shift, 0.99))
        return sorted((guess for guess in known.values() if guess.confidence > 0), key=lambda guess: -guess.confidence)

    def threshold(self, target_precision: float) -> float:
        return target_precision

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez_compressed(file, labels=self.labels, terms=self.terms, rarity=self.rarity, weights=self.weights)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            return cls(
                tuple(arrays["labels"].tolist()), tuple(arrays["terms"].tolist()), arrays["rarity"], arrays["weights"]
            )

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {term: row for row, term in enumerate(self.terms)}
