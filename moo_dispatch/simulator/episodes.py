"""The two ways to run episodes: whole inside the compiled loop, or one decision at a time."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from moo_dispatch.errors import InputError, look_up
from moo_dispatch.objectives import (
    DEFAULT_OBJECTIVES,
    OBJECTIVES,
    ManyWeights,
    Objectives,
    by_name,
    time_weight,
)
from moo_dispatch.simulator import kernels
from moo_dispatch.simulator.features import FEATURES, feature_bits, feature_rows
from moo_dispatch.simulator.outcomes import NOW_S, TOTALS
from moo_dispatch.simulator.outcomes import Outcomes as Outcomes
from moo_dispatch.simulator.program import Program, pack
from moo_dispatch.simulator.state import Records, State, allocate
from moo_dispatch.simulator.view import View
from moo_dispatch.terminal.instances import Instances

# Ctrl-C has to wait for a compiled call, so each makes about this many decisions at most.
DECISIONS_PER_CALL = 200_000


def play_programs(
    programs: Sequence[Program], instances: Instances, rows: NDArray[np.int64] | None = None
) -> Outcomes:
    """Play program `i` on the instances `rows[i]`, or on all. Results are (programs, rows)."""
    every = np.arange(instances.size)
    rows = np.tile(every, (len(programs), 1)) if rows is None else every[rows]
    jobs = np.stack([np.repeat(np.arange(len(programs)), rows.shape[1]), rows.ravel()], axis=1)
    packed, totals = pack(programs), np.empty((len(jobs), TOTALS))
    state, room = allocate(instances, 1), kernels.workspace(instances.cranes, packed)
    stride = max(1, DECISIONS_PER_CALL // instances.tasks.shape[1])
    for first in range(0, len(jobs), stride):
        part = slice(first, first + stride)
        kernels.play_episodes(instances, packed, jobs[part], state, room, totals[part])
    return Outcomes.of(totals.reshape(*rows.shape, TOTALS), instances)


def play_logged(
    program: Program, instances: Instances
) -> Iterator[tuple[Records, NDArray[np.float64]]]:
    """Each episode's log, and its totals. The next overwrites both."""
    packed, totals = pack([program]), np.empty((1, TOTALS))
    state, room = allocate(instances, 1), kernels.workspace(instances.cranes, packed)
    for row in range(instances.size):
        kernels.play_episodes(instances, packed, np.array([[0, row]]), state, room, totals)
        yield state.log[0], totals[0]


@dataclass(frozen=True)
class Observation:
    """What a policy sees, for a batch of episodes. A feature is `.empty_m` or `["empty_m"]`."""

    features: tuple[str, ...]
    values: NDArray[np.float64]  # (episodes, cranes, features); 0 where not allowed
    allowed: NDArray[np.bool_]  # (episodes, cranes)
    weights: dict[str, NDArray[np.float64]]  # (episodes,) for each objective that there is
    _view: View | None = field(default=None, repr=False, compare=False)

    @classmethod
    def at(
        cls,
        features: tuple[str, ...],
        values: NDArray[np.float64],
        allowed: NDArray[np.bool_],
        preference: ManyWeights,
        view: View | None = None,
    ) -> Observation:
        weights = {name: np.full(len(allowed), w) for name, w in by_name(preference).items()}
        return cls(features, values, allowed, weights, view)

    def __getitem__(self, feature: str) -> NDArray[np.float64]:
        if feature not in self.features:
            raise InputError(f"the policy reads {feature!r}, which is not among its features")
        return self.values[..., self.features.index(feature)]

    def __getattr__(self, name: str) -> NDArray[np.float64]:
        if name not in FEATURES:
            raise AttributeError(f"an observation has no field {name!r}")
        return self[name]

    @property
    def view(self) -> View:
        """All that a dispatcher knows, to be read before the decision is made."""
        if self._view is None:
            raise InputError("this observation is not of episodes under way, so it has no view")
        return self._view

    def weight(self, objective: str) -> NDArray[np.float64]:
        """As a column, which combines with a feature's (episodes, cranes)."""
        return look_up("objective", objective, self.weights)[:, None]

    @property
    def preference(self) -> NDArray[np.float64]:
        """(episodes,): the weight of idle time, and of any other measure of time with it."""
        return time_weight(self.weights)

    @property
    def idle_weight(self) -> NDArray[np.float64]:
        """`preference` as a column."""
        return self.preference[:, None]

    def only(self, features: tuple[str, ...]) -> Observation:
        columns = [self.features.index(name) for name in features]
        return replace(self, features=features, values=self.values[..., columns])

    def take(self, rows: NDArray[np.bool_], preference: ManyWeights) -> Observation:
        """Of those episodes alone, at another preference."""
        view = self._view and self._view.take(rows)
        return self.at(self.features, self.values[rows], self.allowed[rows], preference, view)

    @classmethod
    def joined(cls, parts: Sequence[Observation]) -> Observation:
        """One after another. A part with fewer cranes gets more, none of them allowed."""
        rows = np.cumsum([0, *(len(part.allowed) for part in parts)])
        allowed = np.zeros((rows[-1], max(part.allowed.shape[1] for part in parts)), np.bool_)
        values = np.zeros((*allowed.shape, len(parts[0].features)))
        for part, first, stop in zip(parts, rows, rows[1:], strict=False):
            place = np.s_[first:stop, : part.allowed.shape[1]]
            values[place], allowed[place] = part.values, part.allowed
        weights = {n: np.concatenate([part.weights[n] for part in parts]) for n in OBJECTIVES}
        return cls(parts[0].features, values, allowed, weights)


def score_with(
    programs: Sequence[Program], which: NDArray[np.int64], observation: Observation
) -> NDArray[np.float64]:
    """Score each episode's observation with program `which[episode]`."""
    packed, scores = pack(programs), np.empty(observation.allowed.shape)
    rows = np.array(feature_rows(observation.features), np.int64)
    room = kernels.workspace(observation.allowed.shape[1], packed)
    values = np.ascontiguousarray(observation.values, float)
    kernels.score_observations(packed, which, rows, values, room, scores)
    return scores


class Batch:
    """Episodes in lock step. Each has one decision per task, so they all end together."""

    def __init__(
        self,
        instances: Instances,
        features: Sequence[str],
        objectives: Objectives = DEFAULT_OBJECTIVES,
    ) -> None:
        self.instances, self.features, self.objectives = instances, tuple(features), objectives
        self.state = allocate(instances, instances.size)
        self._known = View.without_future(self.state)
        self.decisions_left: int = instances.tasks.shape[1]
        self.totals = np.zeros((instances.size, TOTALS))
        self._rows = np.array(feature_rows(features), np.uint64)
        self._watcher = Program(feature_bits(features))
        self._room = kernels.workspace(instances.cranes)
        self._shape = (instances.size, instances.cranes)
        self._scores = np.zeros(self.state.barriers.shape)
        self._run(starting=True)

    @property
    def minutes(self) -> NDArray[np.float64]:
        return self.totals[:, NOW_S] / 60

    @property
    def outcomes(self) -> Outcomes:
        """What has accrued so far; the episodes' results once no decision is left."""
        return Outcomes.of(self.totals, self.instances)

    def observe(self, preference: ManyWeights = 0.5) -> Observation:
        """`preference` is weights by name, or between the batch's objectives."""
        named = self.objectives.named(preference)
        decision = self.instances.tasks.shape[1] - self.decisions_left
        site, tasks, _ = self.instances
        view = View(site, tasks, self._known, decision, np.arange(len(tasks)))
        return Observation.at(self.features, self._values, self._allowed, named, view)

    def shown(self) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """An observation's `values` and `allowed`, for a caller that has no preference."""
        return self._values, self._allowed

    def episode(self, row: int) -> Batch:
        """One episode as it stands, to look at but not to step."""
        part, rows = copy(self), slice(row, row + 1)
        part.instances, part.totals = self.instances.take(rows), self.totals[rows]
        part.state = State(*(array[rows] for array in self.state))
        part._known = View.without_future(part.state)
        return part

    def step(self, scores: ArrayLike) -> NDArray[np.int64]:
        """Send each waiting truck to its lowest-scoring allowed crane, and return those."""
        scores = np.asarray(scores, np.float64)
        if scores.shape != self._shape:
            raise InputError(f"scores must be (episodes, cranes) {self._shape}, not {scores.shape}")
        if not self.decisions_left:
            raise InputError("the episodes are over")
        self.decisions_left -= 1
        self._scores[:, : self.instances.cranes] = scores
        return self._run(starting=False)

    def _run(self, starting: bool) -> NDArray[np.int64]:
        # Fresh arrays each time, so that an observation that a caller keeps stays as it was.
        self._values = np.empty((*self._shape, len(self._rows)))
        self._allowed = np.empty(self._shape, np.bool_)
        chosen = np.empty(self.instances.size, np.int64)
        kernels.step_episodes(
            self.instances,
            self.state,
            self._scores,
            starting,
            self._watcher,
            self._rows,
            self._room,
            self._values,
            self._allowed,
            chosen,
            self.totals,
        )
        return chosen
