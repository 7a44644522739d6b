"""Which differences between solvers are more than the noise of their training seeds."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr

from moo_dispatch.arrays import Array

LEVEL = 0.05


def _welch(first: Sequence[float], second: Sequence[float]) -> float:
    """The two-sided p-value. SciPy's own warns of a solver that has no spread, like a rule."""
    variances = np.array([np.var(each, ddof=1) / len(each) for each in (first, second)])
    gap = abs(np.mean(first) - np.mean(second))
    if variances.sum() < 1e-24:
        return float(gap < 1e-12)
    freedom = variances.sum() ** 2 / (variances**2 / [len(first) - 1, len(second) - 1]).sum()
    return float(2 * stdtr(freedom, -gap / np.sqrt(variances.sum())))


def holm(chances: ArrayLike) -> Array:
    """P-values corrected for there being that many tests.

    >>> holm([0.01, 0.04, 0.03]).tolist()
    [0.03, 0.06, 0.06]
    """
    values = np.asarray(chances, float)
    order = np.argsort(values, kind="stable")
    corrected = np.maximum.accumulate(values[order] * np.arange(len(values), 0, -1))
    return np.asarray(np.minimum(corrected, 1)[np.argsort(order)])


def behind_best(samples: Sequence[Sequence[float]]) -> list[bool | None]:
    """Whether each sample lies significantly below the one with the highest mean.

    It is Welch's t-test, with Holm's correction over all pairs, since the data pick the best. None
    stands for no test: a sample of one can't be tested, nor can others against it.
    """
    best = int(np.argmax([np.mean(sample) for sample in samples]))
    tested = [index for index, sample in enumerate(samples) if len(sample) > 1]
    if best not in tested or len(tested) < 2:
        return [None] * len(samples)
    pairs = list(combinations(tested, 2))
    chances = holm([_welch(samples[a], samples[b]) for a, b in pairs])
    apart = [set(pair) for pair, chance in zip(pairs, chances, strict=True) if chance <= LEVEL]
    return [{best, index} in apart if index in tested else None for index in range(len(samples))]
