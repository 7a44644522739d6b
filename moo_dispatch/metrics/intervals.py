"""Uncertainty of means."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit


def half_width(values: ArrayLike) -> float:
    """Half the width of the mean's 95% Student interval; NaN for a single value."""
    sample = np.asarray(values, float)
    if len(sample) < 2:
        return float("nan")
    return float(stdtrit(len(sample) - 1, 0.975) * sample.std(ddof=1) / np.sqrt(len(sample)))


def joint_half_width(*samples: ArrayLike) -> float:
    """For a sum or difference of independent means. A single value adds nothing to it."""
    return math.hypot(*(half_width(sample) for sample in samples if np.size(sample) > 1))
