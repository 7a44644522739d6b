"""Means with bootstrap errors, over test instances and training seeds together."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtr, stdtrit

from moo_dispatch.arrays import Array

DRAWS = 400


class Estimate(NamedTuple):
    """Draws give its standard error. With few seeds their percentiles would be too narrow."""

    value: float
    draws: Array
    freedom: float  # of the seeds; infinite if none was resampled

    @classmethod
    def over_seeds(cls, values: Array, draws: Array, rng: np.random.Generator) -> Self:
        """`draws` is (seeds, samples of instances). Picking one seed too few unbiases the error."""
        seeds, count = draws.shape
        picks = rng.integers(seeds, size=(max(seeds - 1, 1), count))
        means = draws[picks, np.arange(count)].mean(axis=0)
        return cls(float(values.mean()), means, seeds - 1 or math.inf)

    @classmethod
    def mean(cls, parts: Sequence[Estimate], share_seeds: bool) -> Self:
        values, draws, freedoms = zip(*parts, strict=True)
        seeded = [freedom for freedom in freedoms if freedom < math.inf] or [math.inf]
        freedom = min(seeded) if share_seeds else sum(seeded)
        return cls(float(np.mean(values)), np.mean(draws, axis=0), freedom)

    def less(self, other: Estimate) -> Estimate:
        """Both must have been drawn on the same samples of instances."""
        freedom = min(self.freedom, other.freedom)
        return Estimate(self.value - other.value, self.draws - other.draws, freedom)

    @property
    def half_width(self) -> float:
        """Of the 95% interval."""
        return float(stdtrit(self.freedom, 0.975) * self.draws.std(ddof=1))

    @property
    def p_value(self) -> float:
        """Two-sided, against a true value of 0."""
        return float(2 * stdtr(self.freedom, -abs(self.value) / (self.draws.std(ddof=1) + 1e-12)))
