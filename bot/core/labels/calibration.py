"""Turning the prior and the model's shift into probabilities, and a target precision into a threshold."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]

# The model is fitted to what is left after this share of the prior, so that it can confirm as well as correct.
PRIOR_SHARE = 0.8
# With this many issues behind it, the fitted curve counts as much as the raw opinions.
_ISSUES_TO_TRUST = 40
_SUREST = 0.99
# A label is never applied further than this below the target, however well the surer ones have done.
_MAX_SLACK = 0.2
# The lowest level that passes was picked on the same trials that test it, so it must pass with something to spare.
_STANDARD_ERRORS = 1.5
_LEAST_TRIALS = 20


class Opinions(NamedTuple):
    """Each is a table with a row for each issue and a column for each label."""

    prior: Floats  # The confidence that the profile's rules alone give.
    score: Floats  # The weight of the prior's evidence.
    shift: Floats  # What the model adds.

    def features(self) -> Floats:
        """Each belief, its lead over the best other (or "no label"), its evidence, how divided that is, and 1."""
        belief = PRIOR_SHARE * self.prior + self.shift
        ranked = np.sort(np.hstack([belief, np.zeros((len(belief), 2), np.float32)]), axis=1)
        best, second = ranked[:, -1:], ranked[:, -2:-1]
        lead = belief - np.where(belief >= best, second, best)
        ones = np.ones_like(belief)
        division = np.log1p((self.prior > 0).sum(axis=1, keepdims=True), dtype=np.float32) * ones
        return np.stack([belief, lead, np.log1p(self.score), division, ones], axis=-1)


@dataclass(frozen=True, eq=False)
class Calibration:
    """Fitted on predictions that were each made from earlier issues only."""

    coefficients: Floats  # Of a logistic curve over `Opinions.features`.
    issues: NDArray[np.int64]  # How many it was fitted on; a scalar.
    trials: Floats  # The confidence of the best guess for each past failure report, in falling order.
    hits: Flags  # Whether people agreed with each.

    def confidences(self, opinions: Opinions) -> Floats:
        trust = float(self.issues / (self.issues + _ISSUES_TO_TRUST))
        fitted = 0.5 + 0.5 * np.tanh(opinions.features() @ self.coefficients / 2)
        raw = np.clip(opinions.prior + opinions.shift, 0, _SUREST)
        return np.asarray(trust * fitted + (1 - trust) * raw, np.float32)

    def threshold(self, target: float) -> float:
        """The least confidence at which to apply a label, so that at least `target` of those applied are right.

        It is the target itself until the trials show that to be too strict or too lax.
        """
        levels = np.unique(self.trials)
        counts = np.searchsorted(-self.trials, -levels, side="right")  # Of the trials at each level or above.
        hits = np.cumsum(self.hits)[counts - 1]
        above = self.hits[self.trials >= target]
        if len(above) >= _LEAST_TRIALS and above.mean() < target:
            met = (hits / counts >= target) & (counts >= _LEAST_TRIALS) & (levels > target)
            return float(levels[met].min(initial=math.inf))
        margins = _STANDARD_ERRORS * np.sqrt(target * (1 - target) / counts)
        proven = (hits / counts - margins >= target) & (counts >= _LEAST_TRIALS) & (levels >= target - _MAX_SLACK)
        return float(levels[proven].min(initial=target))
