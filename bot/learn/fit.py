"""Ridge regression on knowledge's errors, and its calibration."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, solve_triangular
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from bot.core.labels import Example, Labeller
from bot.core.labels.calibration import Calibration, Floats, Opinions
from bot.core.labels.model import LEAST_SHIFT, LabelModel, field_weights

# How far one issue's labels are doubted. A correction is deliberate, so a single one moves the verdict.
_NOISE = 1.0
_NOISE_OF_CORRECTION = 0.2
_MAX_LABELS = 400
_MAX_TERMS = 60_000
_LABELS_PER_TERM = 6
_ROWS_AT_ONCE = 500
_LEAST_ISSUES_TO_CALIBRATE = 10
_C = 3.0


def fit(lessons: Sequence[Example], labeller: Labeller) -> LabelModel:
    guesses = [labeller.guess_from_knowledge(lesson.evidence) for lesson in lessons]
    counts = Counter(label for lesson in lessons for label in sorted(lesson.labels | lesson.rejected))
    counts.update(dict.fromkeys((guess.label for row in guesses for guess in row), 0))
    columns = {label: column for column, (label, _) in enumerate(counts.most_common(_MAX_LABELS))}

    shape = len(lessons), len(columns)
    prior, score = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    truth, judged = np.zeros(shape, np.bool_), np.zeros(shape, np.bool_)
    for row, lesson in enumerate(lessons):
        for guess in guesses[row]:
            if (column := columns.get(guess.label)) is not None:
                prior[row, column], score[row, column] = guess.confidence, guess.score
        truth[row, [columns[label] for label in lesson.labels if label in columns]] = True
        # Where people only removed a label, nothing is known of the others.
        judged[row, slice(None) if lesson.labels else [columns[x] for x in lesson.rejected if x in columns]] = True

    terms, rarity, vectors = _vectorize(lessons)
    noise = np.array([_NOISE_OF_CORRECTION if lesson.corrected else _NOISE for lesson in lessons], np.float32)
    dual, shifts_from_past = _solve(vectors, (truth - prior) * judged, noise)
    has_failure = np.array([lesson.evidence.has_failure for lesson in lessons])
    calibration = _calibrate(Opinions(prior, score, shifts_from_past), truth, judged, has_failure)
    kept = _most_telling(vectors, noise)
    shifted, shifts = _strongest_shifts(vectors.T.tocsr()[kept], dual)
    return LabelModel(tuple(columns), tuple(terms[kept]), rarity[[*kept, -1]], shifted, shifts, calibration)


def _vectorize(lessons: Sequence[Example]) -> tuple[NDArray[np.object_], Floats, csr_matrix]:
    """The terms, their rarity (and last, that of a new term), and a unit vector for each lesson."""
    vectorizer = CountVectorizer(analyzer=str.split, dtype=np.float32)
    vectors = vectorizer.fit_transform(lesson.evidence.terms for lesson in lessons)
    terms = vectorizer.get_feature_names_out()
    counts = np.append(np.bincount(vectors.indices), 1)
    rarity = (1 + np.log(len(lessons) / counts)).astype(np.float32)
    vectors.data = (rarity[:-1] * field_weights(terms.tolist()))[vectors.indices]
    return terms, rarity, normalize(vectors, copy=False)


def _solve(vectors: csr_matrix, errors: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """Each lesson's weight in the fit, and what the lessons before it alone would have predicted for it.

    Row i of a Cholesky factor depends only on the rows up to i, so one factorisation holds every earlier fit as well.
    """
    likeness = np.empty((len(noise), len(noise)), np.float32)
    transposed = vectors.T.tocsr()
    for start in range(0, len(noise), _ROWS_AT_ONCE):
        likeness[start : start + _ROWS_AT_ONCE] = (vectors[start : start + _ROWS_AT_ONCE] @ transposed).toarray()
    likeness[np.diag_indices_from(likeness)] += noise
    factor = cholesky(likeness.T, lower=True, overwrite_a=True, check_finite=False)
    surprises = solve_triangular(factor, errors, lower=True, check_finite=False)
    dual = solve_triangular(factor, surprises, lower=True, trans="T", check_finite=False)
    return dual, errors - factor.diagonal()[:, None] * surprises


def _most_telling(vectors: csr_matrix, noise: Floats) -> NDArray[np.intp]:
    """The terms that weigh most in the history, corrections above all."""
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


def _calibrate(
    opinions: Opinions, truth: NDArray[np.bool_], judged: NDArray[np.bool_], has_failure: NDArray[np.bool_]
) -> Calibration:
    offered = (opinions.prior > 0) | (opinions.shift >= LEAST_SHIFT)
    features, answers = opinions.features()[offered & judged], truth[offered & judged]
    issues = np.count_nonzero((offered & judged).any(axis=1))
    coefficients = np.zeros(features.shape[1], np.float32)
    if issues >= _LEAST_ISSUES_TO_CALIBRATE and answers.any() and not answers.all():
        coefficients[:] = (
            LogisticRegression(C=_C, fit_intercept=False, solver="liblinear").fit(features, answers).coef_[0]
        )
    else:
        issues = 0
    untried = Calibration(coefficients, np.array(issues), np.empty(0, np.float32), np.empty(0, np.bool_))

    confidences = untried.confidences(opinions) * offered
    best = np.arange(len(truth)), confidences.argmax(axis=1)
    tried = has_failure & judged[best]
    order = np.argsort(-confidences[best][tried], kind="stable")
    return replace(untried, trials=confidences[best][tried][order], hits=truth[best][tried][order])
