"""Which differences between solvers are more than the luck of their training seeds."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtr

LEVEL = 0.05


def _welch(first: Sequence[float], second: Sequence[float]) -> float:
    """The two-sided p-value. SciPy's own warns of a solver that has no spread, like a rule."""
    if min(len(first), len(second)) < 2:
        return 1.0
    variances = np.array([np.var(each, ddof=1) / len(each) for each in (first, second)])
    gap = abs(np.mean(first) - np.mean(second))
    if variances.sum() < 1e-24:
        return float(gap < 1e-12)
    freedom = variances.sum() ** 2 / (variances**2 / [len(first) - 1, len(second) - 1]).sum()
    return float(2 * stdtr(freedom, -gap / np.sqrt(variances.sum())))


def behind_best(samples: Sequence[Sequence[float]]) -> list[bool]:
    """Whether each sample lies significantly below the one with the highest mean.

    It is Welch's t-test, with Holm's correction. A sample of one is never marked.
    """
    best = int(np.argmax([np.mean(sample) for sample in samples]))
    rivals = [i for i, sample in enumerate(samples) if i != best and len(sample) > 1]
    marked = [False] * len(samples)
    for rank, (chance, index) in enumerate(
        sorted((_welch(samples[best], samples[index]), index) for index in rivals)
    ):
        if chance * (len(rivals) - rank) > LEVEL:
            break
        marked[index] = True
    return marked
