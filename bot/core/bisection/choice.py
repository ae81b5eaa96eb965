"""Which commit to build next. A build may take an hour, so each is chosen to tell the most."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from bot.core.runs.results import Outcome

MOST_SKIPPED = 20  # Among the suspects. Then they are named as a range.
BROKEN_SHARE = 0.1  # Of commits, before anything is known of their neighbours.
SHORTEST_BREAKAGE = 2.0  # In commits: how long a tree is expected to stay broken, at the least.


def suspects_in(line: Sequence[str], known: Mapping[str, Outcome]) -> Sequence[str]:
    """Those after the last pass, up to the first failure. `line` is oldest first, and ends in a failure."""
    end = next(index for index, commit in enumerate(line) if known.get(commit) is Outcome.FAILS)
    start = max((index + 1 for index in range(end) if known.get(line[index]) is Outcome.PASSES), default=0)
    return line[start : end + 1]


def next_commit(suspects: Sequence[str], known: Mapping[str, Outcome]) -> str | None:
    """The middle one, unless that is near a skipped one: a tree that breaks stays broken for a while."""
    skipped = [index for index, commit in enumerate(suspects[:-1]) if commit in known]
    if len(skipped) >= MOST_SKIPPED:
        return None
    best = max(_worths(len(suspects), skipped), default=None)
    return suspects[best[1]] if best else None


def steps_left(suspects: Sequence[str]) -> int:
    return math.ceil(math.log2(len(suspects)))


def _worths(count: int, skipped: Sequence[int]) -> Iterator[tuple[float, int]]:
    """For each untried place, the bits that trying it is expected to give."""
    length = max(SHORTEST_BREAKAGE, count / 20, (skipped[-1] - skipped[0]) / 2 if skipped else 0)
    for before, after in pairwise((-1, *skipped, count - 1)):
        for index in range(before + 1, after):
            # A Markov chain, in which the nearest tried commit on each side is all that matters.
            odds = BROKEN_SHARE / (1 - BROKEN_SHARE)
            for neighbour in (before, after):
                memory = math.exp(-abs(index - neighbour) / length)
                share = BROKEN_SHARE if neighbour in skipped else 1 - BROKEN_SHARE
                ratio = (share + (1 - share) * memory) / (share * (1 - memory))
                odds *= ratio if neighbour in skipped else 1 / ratio
            yield _entropy((index + 1) / count) / (1 + odds if skipped else 1), index


def _entropy(share: float) -> float:
    return -share * math.log2(share) - (1 - share) * math.log2(1 - share)
