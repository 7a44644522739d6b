"""Policies that match the next trucks to the next tasks, and commit only the truck that waits."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
lazy from scipy.optimize import linear_sum_assignment

from moo_dispatch.arrays import Array
from moo_dispatch.policies.stored import Arrays, Header
from moo_dispatch.simulator.episodes import Observation
from moo_dispatch.simulator.state import Records
from moo_dispatch.simulator.view import View

Columns = dict[str, Any]  # each setting as (episodes, 1), or as (1, 1) if all episodes share it
Counts = NDArray[np.int64]
TIE_BREAK = 1e-6


class Matching(ABC):
    """A subclass is a dataclass of settings. It reads no feature, only the dispatcher's view."""

    features: tuple[str, ...] = ()
    conditioned = False

    @staticmethod
    @abstractmethod
    def score_each(settings: Columns, seen: Observation) -> Array:
        """Every episode may have settings of its own, so that one batch can try many."""

    def score(self, observation: Observation) -> Array:
        return self.score_each(columns([self]), observation)

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        return {"architecture": asdict(self)}, {}  # type: ignore[call-overload]

    @classmethod
    def from_stored(cls, header: Header, arrays: Arrays) -> Self:  # noqa: ARG003
        return cls(**header.architecture)


def columns(policies: Sequence[Matching]) -> Columns:
    return {name: np.array([[vars(each)[name]] for each in policies]) for name in vars(policies[0])}


def pick(values: Any, indices: Counts) -> Any:
    """Each episode's own `indices` of its values, whose further axes count as one."""
    flat = np.asarray(values).reshape(len(indices), -1)
    return flat.take(indices + flat.shape[1] * np.arange(len(flat))[:, None])


def _in_order(values: Array) -> Counts:
    """Ties go to the first. A stable sort would do that too, but takes several times as long."""
    return (values + TIE_BREAK * np.arange(values.shape[1])).argsort(axis=1)


def first_tasks(ranks: Array, usable: NDArray[np.bool_], most: Counts) -> tuple[Counts, Counts]:
    """The places of each episode's lowest-ranking usable tasks, in order, and how many there are.

    No task comes before one that is ahead of it in its crane's list.
    """
    ranks = np.where(usable, ranks, np.inf)
    for depth in range(1, ranks.shape[2]):
        np.maximum(ranks[..., depth], ranks[..., depth - 1], out=ranks[..., depth])
    ranks = ranks.reshape(len(ranks), -1)
    count = np.minimum(np.isfinite(ranks).sum(axis=1), most)
    return _in_order(ranks)[:, : count.max()], count


def next_trucks(view: View, most: int) -> tuple[Records, Array]:
    """Where and in how long trucks will be free: the waiting one, then the others in that order.

    The wait is infinite for those that are off duty.
    """
    trucks = view.trucks
    wait_s = np.where(trucks.on_duty, trucks.free_s - view.now_s[:, None], np.inf)
    wait_s[np.arange(len(wait_s)), view.truck] = -1
    soonest = _in_order(wait_s)[:, :most]
    return pick(trucks.place, soonest), np.maximum(pick(wait_s, soonest), 0)


def longest_on_call(heads: Records) -> tuple[Counts, Counts]:
    """Each crane's tasks left on its head task's call, and the most that any crane has on it."""
    left, call = heads.left_on_call, heads.call
    call = call + (call.max() + 1) * np.arange(len(call))[:, None]
    longest = np.ones(call.max() + 1, left.dtype)
    np.maximum.at(longest, call.ravel(), left.ravel())
    return left, longest[call]


def commit(costs: Array, trucks: Counts, tasks: Counts, listed: Counts, shape: Any) -> Array:
    """Scores that send each waiting truck where the cheapest matching has it.

    An episode uses its first `trucks` rows and `tasks` columns of `costs`. `listed` has each
    column's place in tasks of `shape`, which is (episodes, cranes, depth).
    """
    episodes, cranes, depth = shape
    costs[:, 0][listed % depth > 0] = np.inf  # a crane's tasks are handed out in order
    chosen = [
        linear_sum_assignment(cost[:rows, :width])[1][0]
        for cost, rows, width in zip(costs, trucks.tolist(), tasks.tolist(), strict=True)
    ]
    crane = listed[np.arange(episodes), chosen] // depth
    return np.asarray(np.arange(cranes) != crane[:, None], float)
