"""The suite's frozen yardsticks: each problem's best-known front, and its box."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel

from moo_dispatch.arrays import Array
from moo_dispatch.metrics.fronts import Box, Points, nondominated, on_front
from moo_dispatch.metrics.indicators import hypervolume, igd_plus
from moo_dispatch.problems.registry import SUITE_VERSION

PATH = Path(__file__).with_name(f"best_known_{SUITE_VERSION}.json")
MARGIN = 0.1  # of the box, beyond the worst corner
DIGITS = 6


def _means(results: Array, difficulty: Array) -> Points:
    return np.asarray(results.mean(axis=1) / difficulty[: results.shape[1]].mean(axis=0))


class BestKnown(BaseModel):
    """Here `results` have the shape (policies, the first so many test instances, objectives)."""

    front: list[list[float]]
    box: Box
    # Each instance's objectives over their means on all, for the front's policies. It corrects
    # the results of a subset, whose luck would otherwise swamp so tight a box.
    difficulty: list[list[float]]

    @classmethod
    def of(cls, published: Sequence[Array], tuned_rule: Array) -> Self:
        whole = np.vstack([each for each in published if each.shape[1] == tuned_rule.shape[1]])
        best = whole[on_front(whole.mean(axis=1))]
        difficulty = (best / best.mean(axis=1, keepdims=True)).mean(axis=0)
        front = nondominated(np.vstack([_means(each, difficulty) for each in published]))
        front = np.unique(front, axis=0).round(DIGITS)
        ideal, worst = map(np.array, Box.min_max([front, tuned_rule.mean(axis=1)]))
        corners = np.round([ideal, worst + MARGIN * (worst - ideal)], DIGITS).tolist()
        return cls(
            front=front.tolist(), box=Box(*corners), difficulty=difficulty.round(DIGITS).tolist()
        )

    def points(self, results: Array) -> Points:
        """The policies' means, as they would be on all the instances."""
        if results.shape[1] == len(self.difficulty):
            return np.asarray(results.mean(axis=1))
        return _means(results, np.array(self.difficulty))

    def resampled(self, results: Array, draws: int) -> Array:
        """`points` on each of that many bootstrap samples, which are the same for every solver."""
        count = results.shape[1]
        times = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), draws)
        totals = np.einsum("di,pio->dpo", times, results)
        return np.asarray(totals / (times @ np.array(self.difficulty[:count]))[:, None])

    def shares(self, fronts: Sequence[Points] | Array) -> Array:
        scaled = (np.asarray(fronts) - self.box.ideal) / np.subtract(*self.box[::-1])
        whole = hypervolume(self.box.normalise(self.front))
        return np.array([hypervolume(front) / whole for front in scaled])

    def igd_plus(self, front: Points) -> float:
        return igd_plus(self.box.normalise(front), self.box.normalise(self.front))


class Frozen(BaseModel):
    format_version: Literal[1] = 1
    suite_version: int = SUITE_VERSION
    problems: dict[str, BestKnown]


@cache
def best_known() -> dict[str, BestKnown]:
    return Frozen.model_validate_json(PATH.read_bytes()).problems
