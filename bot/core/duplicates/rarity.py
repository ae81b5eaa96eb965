"""How much it says that two issues of one tracker share a term."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import log

from bot.core.duplicates.fingerprint import Fingerprint

# A young tracker is treated as if it also held this many unrelated issues, so that its first few do not make
# each other's terms look common, and one more issue moves no weight by much.
PRIOR_ISSUES = 200
# Only the query's terms are counted in the index. A candidate's other terms are taken to weigh this much.
USUAL_WEIGHT = 0.42
# A search reads the rarest terms' postings until these are spent, so its time does not grow with the tracker.
MAX_SEARCH_TERMS = 150
MAX_SEARCH_POSTINGS = 40_000
FAILURE_BOOST = 2
TITLE_BOOST = 4
_WHOLE = 100  # Search weights are whole numbers, whose sums do not depend on their order.


@dataclass(frozen=True, slots=True)
class Rarity:
    issues: int  # In the tracker, the query aside.
    counts: Mapping[str, int]  # How many of them hold each of the query's terms.

    def weights(self) -> dict[str, float]:
        """Squared inverse document frequency, scaled so that a term held by one other issue, or none, weighs 1."""
        total = self.issues + PRIOR_ISSUES
        scale = log(total)
        by_count = {count: (log(total / max(count, 1)) / scale) ** 2 for count in set(self.counts.values())}
        return {term: by_count[count] for term, count in self.counts.items()}


def choose_search_terms(fingerprint: Fingerprint, rarity: Rarity) -> dict[str, int]:
    """The terms to retrieve candidates by, each with its weight."""
    telling = f"{fingerprint.phrases} {fingerprint.frames} {fingerprint.flags}"
    boosts = dict.fromkeys(telling.split(), FAILURE_BOOST) | dict.fromkeys(fingerprint.title.split(), TITLE_BOOST)
    weights = {
        term: round(_WHOLE * weight * boosts.get(term, 1))
        for term, weight in rarity.weights().items()
        if rarity.counts[term]
    }
    chosen: dict[str, int] = {}
    postings = 0
    for term in sorted(weights, key=lambda term: (-weights[term], term))[:MAX_SEARCH_TERMS]:
        if not chosen or postings + rarity.counts[term] <= MAX_SEARCH_POSTINGS:
            postings += rarity.counts[term]
            chosen[term] = max(weights[term], 1)
    return chosen
