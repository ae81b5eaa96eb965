"""Ridge regression on the prior's residuals: what the training examples add to each label's confidence."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, solve_triangular
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from bot.core.labels import Labeller, TrainingExample
from bot.core.labels.calibration import PRIOR_SHARE, Floats
from bot.core.labels.model import LabelModel, field_weights
from bot.learn.calibrate import calibrate
from bot.learn.tables import tabulate

# How far one issue's labels are doubted. A correction is deliberate, so a single one moves the verdict.
_NOISE = 1.0
_NOISE_OF_CORRECTION = 0.2
_MAX_TERMS = 60_000
_LABELS_PER_TERM = 6
_ROWS_AT_ONCE = 500
# Habits drift: labels come into use and go out of it. So reports with one prior are alike while they are close in time.
_HABIT_WEIGHT = 0.3
_HABIT_EXAMPLES = 200


def fit(examples: Sequence[TrainingExample], labeller: Labeller) -> LabelModel:
    tables = tabulate(examples, labeller)
    terms, rarity, vectors = _vectorize(examples)
    noise = np.array([_NOISE_OF_CORRECTION if example.corrected else _NOISE for example in examples], np.float32)
    errors = (tables.given - PRIOR_SHARE * tables.prior) * tables.known
    # A correction is of one report, and no sign of a habit.
    usual = tables.prior * np.array([[not example.corrected] for example in examples])
    dual, shifts_from_past = solve(vectors, errors, noise, usual)
    habits = (usual.T * _recency(np.array([len(examples)]), len(examples))) @ dual
    kept = _most_telling(vectors, noise)
    shifted, shifts = _strongest_shifts(vectors.T.tocsr()[kept], dual)
    calibration = calibrate(examples, tables, shifts_from_past * ~tables.ruled_out)
    rarity = rarity[np.append(kept, -1)]
    return LabelModel(tables.labels, tuple(terms[kept]), rarity, shifted, shifts, habits, calibration)


def _recency(rows: NDArray[np.intp], examples: int) -> Floats:
    """How much the habits at each of these places in time owe to each example."""
    apart = np.abs(rows[:, None] - np.arange(examples)).astype(np.float32)
    return np.asarray(_HABIT_WEIGHT * np.exp(-apart / _HABIT_EXAMPLES), np.float32)


def _vectorize(examples: Sequence[TrainingExample]) -> tuple[NDArray[np.object_], Floats, csr_matrix]:
    """The terms, their IDF (and last, that of a new term), and a unit vector for each example."""
    vectorizer = CountVectorizer(analyzer=str.split, dtype=np.float32)
    vectors = vectorizer.fit_transform(example.evidence.terms for example in examples)
    terms = vectorizer.get_feature_names_out()
    counts = np.append(np.bincount(vectors.indices), 1)
    rarity = (1 + np.log(len(examples) / counts)).astype(np.float32)
    vectors.data = (rarity[:-1] * field_weights(terms.tolist()))[vectors.indices]
    return terms, rarity, normalize(vectors, copy=False)


def solve(vectors: csr_matrix, errors: Floats, noise: Floats, priors: Floats) -> tuple[Floats, Floats]:
    """Each example's weight in the fit, and what the examples before it alone would have predicted for it.

    Row i of a Cholesky factor depends only on the rows up to i, so one factorisation holds every earlier fit as well.
    """
    kernel = np.empty((len(noise), len(noise)), np.float32)
    transposed = vectors.T.tocsr()
    for start in range(0, len(noise), _ROWS_AT_ONCE):
        rows = np.arange(start, min(start + _ROWS_AT_ONCE, len(noise)))
        kernel[rows] = (vectors[rows] @ transposed).toarray() + (priors[rows] @ priors.T) * _recency(rows, len(noise))
    kernel[np.diag_indices_from(kernel)] += noise
    factor = cholesky(kernel.T, lower=True, overwrite_a=True, check_finite=False)
    innovations = solve_triangular(factor, errors, lower=True, check_finite=False)
    dual = solve_triangular(factor, innovations, lower=True, trans="T", check_finite=False)
    return dual, errors - factor.diagonal()[:, None] * innovations


def _most_telling(vectors: csr_matrix, noise: Floats) -> NDArray[np.intp]:
    """The terms that weigh most in the training examples, corrections above all."""
    return np.sort(np.argsort(-(vectors.T @ (1 / noise)), kind="stable")[:_MAX_TERMS])


def _strongest_shifts(by_term: csr_matrix, dual: Floats) -> tuple[NDArray[np.int16], Floats]:
    width = min(_LABELS_PER_TERM, dual.shape[1])
    shifted, shifts = [], []
    for start in range(0, by_term.shape[0], _ROWS_AT_ONCE):
        weights = by_term[start : start + _ROWS_AT_ONCE] @ dual
        columns = np.argpartition(-np.abs(weights), width - 1, axis=1)[:, :width]
        shifted.append(columns.astype(np.int16))
        shifts.append(np.take_along_axis(weights, columns, axis=1))
    return np.vstack(shifted), np.vstack(shifts)
