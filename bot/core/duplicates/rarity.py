"""How much it says that two issues of one tracker share a term."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import log

from bot.core.duplicates.fingerprint import Fingerprint

# A young tracker is treated as if it also held this many unrelated issues, so that its first few do not make
# each other's terms look common, and one more issue moves no weight by much.
PRIOR_ISSUES = 200


@dataclass(frozen=True, slots=True)
class Rarity:
    issues: int  # In the tracker, the query aside.
    counts: Mapping[str, int]  # How many of them hold each of the query's terms.

    def weights(self) -> dict[str, float]:
        """Inverse document frequency, scaled so that a term held by one other issue, or by none, weighs 1."""
        total = self.issues + PRIOR_ISSUES
        scale = log(total)
        return {term: log(total / max(count, 1)) / scale for term, count in self.counts.items()}


def choose_search_terms(fingerprint: Fingerprint, rarity: Rarity) -> dict[str, int]:
    return {term: round(100 * weight) for term, weight in rarity.weights().items() if rarity.counts[term]}
