"""Choosing a bounded set of training examples."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from bot.core.labels import Labeller, TrainingExample

# Fitting takes memory in the square of this, and time in its cube.
MAX_EXAMPLES = 5_000
# Room is kept for the latest few of each label and the latest corrections, however old they are.
_KEPT_OF_EACH_LABEL = 10
_MAX_KEPT = MAX_EXAMPLES // 2


def choose_examples(examples: Sequence[TrainingExample], labeller: Labeller) -> list[TrainingExample]:
    """The examples in which people gave or removed a component label, in order, with those labels only."""

    @cache
    def components(labels: frozenset[str]) -> frozenset[str]:
        return frozenset(filter(None, map(labeller.component_label, labels)))

    labelled = [e for e in examples if e.evidence.terms and (components(e.labels) or components(e.rejected))]
    kept: set[int] = set()
    seen: Counter[str] = Counter()
    for position, example in reversed(list(enumerate(labelled))):
        labels = components(example.labels)
        if len(kept) < _MAX_KEPT and (example.corrected or any(seen[x] < _KEPT_OF_EACH_LABEL for x in labels)):
            kept.add(position)
            seen.update(labels)
    others = [position for position in range(len(labelled)) if position not in kept]
    chosen = (labelled[position] for position in sorted(kept.union(others[len(kept) - MAX_EXAMPLES :])))
    return [replace(e, labels=components(e.labels), rejected=components(e.rejected)) for e in chosen]
