import math

import numpy as np
import pytest

from bot.core.labels.calibration import Calibration


def calibration(*runs):
    """Each run is a confidence, and how many hits and then misses were made at it."""
    trials = [confidence for confidence, hits, misses in runs for _ in range(hits + misses)]
    hits = [hit for _, hits, misses in runs for hit in [True] * hits + [False] * misses]
    return Calibration(np.zeros(5, np.float32), np.array(0), np.array(trials, np.float32), np.array(hits, np.bool_))


@pytest.mark.parametrize(
    ("runs", "threshold"),
    [
        ([], 0.9),
        ([(0.8, 3, 0)], 0.9),
        ([(0.95, 100, 0), (0.8, 43, 7), (0.75, 10, 30)], 0.8),
        ([(0.95, 1000, 0), (0.3, 5, 5)], 0.9),
        ([(0.99, 30, 0), (0.92, 0, 30)], 0.99),
        ([(0.95, 0, 10), (0.94, 20, 0)], math.inf),
        ([(0.95, 80, 20)], math.inf),
        ([(0.95, 100, 0), (0.8, 20, 80)], 0.9),
    ],
    ids=["no history", "luck", "too strict", "a floor", "too lax", "never right enough", "tied", "tied lower"],
)
def test_the_threshold_meets_the_target_on_past_trials(runs, threshold):
    assert calibration(*runs).threshold(0.9) == pytest.approx(threshold)
