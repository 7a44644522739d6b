"""Uncertainty of means."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit


def half_width(values: ArrayLike) -> float:
    """Half the width of the mean's 95% Student interval; NaN for a single value."""
    sample = np.asarray(values, float)
    if len(sample) < 2:
        return float("nan")
    return float(stdtrit(len(sample) - 1, 0.975) * sample.std(ddof=1) / np.sqrt(len(sample)))
