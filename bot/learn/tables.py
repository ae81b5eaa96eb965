"""The training examples as matrices: the prior's guesses beside people's labels."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bot.core.labels import Labeller, TrainingExample
from bot.core.labels.calibration import Flags, Floats

_MAX_LABELS = 400


class Tables(NamedTuple):
    """Each table has a row for each example and a column for each label."""

    labels: tuple[str, ...]
    prior: Floats  # The confidence before training.
    score: Floats  # The weight of its evidence.
    given: Flags
    known: Flags  # Whether `given` is known. Where people only removed a label, nothing is known of the others.
    ruled_out: Flags


def tabulate(examples: Sequence[TrainingExample], labeller: Labeller) -> Tables:
    guesses = [labeller.prior(example.evidence) for example in examples]
    counts = Counter(label for example in examples for label in sorted(example.labels | example.rejected))
    counts.update(dict.fromkeys((guess.label for row in guesses for guess in row), 0))
    columns = {label: column for column, (label, _) in enumerate(counts.most_common(_MAX_LABELS))}

    def columns_of(labels: frozenset[str]) -> list[int]:
        return [columns[label] for label in labels if label in columns]

    prior, score = np.zeros((2, len(examples), len(columns)), np.float32)
    given, known, ruled_out = np.zeros((3, *prior.shape), np.bool_)
    for row, example in enumerate(examples):
        for guess in guesses[row]:
            if (column := columns.get(guess.label)) is not None:
                prior[row, column], score[row, column] = guess.confidence, guess.score
        given[row, columns_of(example.labels)] = True
        known[row, slice(None) if example.labels else columns_of(example.rejected)] = True
        ruled_out[row, columns_of(labeller.ruled_out(example.evidence))] = True
    return Tables(tuple(columns), prior, score, given, known, ruled_out)
