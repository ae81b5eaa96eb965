"""Calibration: measuring how often each level of confidence has been right."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from bot.core.labels import TrainingExample
from bot.core.labels.calibration import Calibration, Flags, Floats, Opinions
from bot.core.labels.model import LEAST_SHIFT
from bot.learn.tables import Tables

_LEAST_ISSUES = 10
_INVERSE_PENALTY = 10.0


def calibrate(examples: Sequence[TrainingExample], tables: Tables, shifts: Floats) -> Calibration:
    """`shifts` must be out of sample: each row predicted from the rows above it alone."""
    # Corrections are left out. People correct only the bot's misses, so counting them without its hits would
    # soon convince it that it is always wrong.
    fair = tables.known & np.array([[not example.corrected] for example in examples])
    opinions = Opinions(tables.prior, tables.score, shifts)
    offered = (tables.prior > 0) | (shifts >= LEAST_SHIFT)
    curve = _fit_curve(opinions.features(), tables.given, offered & fair)

    confidences = curve.confidences(opinions) * offered
    best = np.arange(len(examples)), confidences.argmax(axis=1)
    sureness, hits = confidences[best], tables.given[best]
    tried = np.flatnonzero(fair[best] & [example.evidence.has_failure for example in examples])
    order = tried[np.argsort(-sureness[tried], kind="stable")]
    return replace(curve, trials=sureness[order], hits=hits[order])


def _fit_curve(inputs: Floats, given: Flags, asked: Flags) -> Calibration:
    answers = given[asked]
    issues = int(asked.any(axis=1).sum())
    if issues < _LEAST_ISSUES or answers.all() or not answers.any():
        issues, coefficients = 0, np.zeros(inputs.shape[-1])
    else:
        # Heavier samples weaken the penalty in every scikit-learn, whose own parameter for that is being renamed.
        weights = np.full(len(answers), _INVERSE_PENALTY)
        regression = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
        coefficients = regression.fit(inputs[asked].astype(np.float64), answers, weights).coef_[0]
    return Calibration(
        coefficients.astype(np.float32), np.array(issues), np.empty(0, np.float32), np.empty(0, np.bool_)
    )
