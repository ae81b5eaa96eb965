"""What knowledge guessed and what people chose, side by side."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bot.core.labels import Example, Labeller
from bot.core.labels.calibration import Flags, Floats

_MAX_LABELS = 400


class Tables(NamedTuple):
    """Each table has a row for each lesson and a column for each label."""

    labels: tuple[str, ...]
    prior: Floats  # Knowledge's confidence.
    score: Floats  # The weight of its evidence.
    given: Flags
    judged: Flags  # Whether `given` is known. Where people only removed a label, nothing is known of the others.


def tabulate(lessons: Sequence[Example], labeller: Labeller) -> Tables:
    guesses = [labeller.guess_from_knowledge(lesson.evidence) for lesson in lessons]
    counts = Counter(label for lesson in lessons for label in sorted(lesson.labels | lesson.rejected))
    counts.update(dict.fromkeys((guess.label for row in guesses for guess in row), 0))
    columns = {label: column for column, (label, _) in enumerate(counts.most_common(_MAX_LABELS))}

    def columns_of(labels: frozenset[str]) -> list[int]:
        return [columns[label] for label in labels if label in columns]

    prior, score = np.zeros((2, len(lessons), len(columns)), np.float32)
    given, judged = np.zeros_like(prior, np.bool_), np.zeros_like(prior, np.bool_)
    for row, lesson in enumerate(lessons):
        for guess in guesses[row]:
            if (column := columns.get(guess.label)) is not None:
                prior[row, column], score[row, column] = guess.confidence, guess.score
        given[row, columns_of(lesson.labels)] = True
        judged[row, slice(None) if lesson.labels else columns_of(lesson.rejected)] = True
    return Tables(tuple(columns), prior, score, given, judged)
