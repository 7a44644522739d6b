"""Look-ahead: improve a compiled policy by playing its best candidates forward before deciding."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeFloat, PositiveFloat

from moo_dispatch.arrays import Array
from moo_dispatch.objectives import OBJECTIVES, Weights, by_name
from moo_dispatch.policies.base import CompiledPolicy
from moo_dispatch.settings import Share, settings
from moo_dispatch.simulator.episodes import Batch, Observation, score_with
from moo_dispatch.simulator.futures import play_futures
from moo_dispatch.simulator.kernels import workspace
from moo_dispatch.simulator.priced import CRITICAL
from moo_dispatch.simulator.program import pack
from moo_dispatch.simulator.state import allocate
from moo_dispatch.terminal.noise import draw_noise
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import Stream, generators

MAX_LOOKAHEAD_TASKS = 20_000
ROUND = 4  # futures played between two looks at the evidence
REMEMBERED = 100  # decisions, for the usual gap between the policy's two best scores


@settings
class Effort:
    futures: Annotated[int, Field(ge=2, le=512)] = 16  # per candidate, at most
    candidates: Annotated[int, Field(ge=2, le=32)] = 3
    horizon_s: PositiveFloat = 600.0
    raced: Share = 0.7  # of the decisions: those where the policy is least sure
    # Standard errors by which a rival must beat the policy's own choice, or trail it to be dropped.
    evidence: NonNegativeFloat = 1.0


@dataclass(frozen=True)
class LookAhead:
    """Futures are drawn from `scenario`. `usual` holds each objective's value without it."""

    policy: CompiledPolicy
    scenario: Scenario
    usual: Mapping[str, float]
    effort: Effort = Effort()

    @property
    def features(self) -> tuple[str, ...]:
        """A future is judged by prices and by which cranes are critical, so those are kept up."""
        return tuple(dict.fromkeys([*self.policy.features, "is_critical"]))

    def weights(self, preference: Weights) -> dict[str, float]:
        """What a unit of each objective costs."""
        return {
            name: float(weight) * OBJECTIVES[name].worth / max(self.usual[name], 1e-9)
            for name, weight in by_name(preference).items()
        }

    def scorer(self, batch: Batch) -> Callable[[Observation], Array]:
        """Scores for `batch`'s decisions, with the candidate that plays out best put first."""
        planners = [_Planner(self, batch, episode) for episode in range(batch.instances.size)]

        def score(observation: Observation) -> Array:
            for episode, planner in enumerate(planners):
                planner.prefer({name: w[episode] for name, w in observation.weights.items()})
            programs = [planner.program for planner in planners]
            own = score_with(programs, np.arange(len(programs)), observation)
            scores = np.ones_like(own)
            for episode, planner in enumerate(planners):
                candidates = planner.shortlist(own[episode], observation.allowed[episode])
                scores[episode, planner.race(candidates)] = 0
            return scores

        return score


class _Planner:
    def __init__(self, lookahead: LookAhead, batch: Batch, episode: int) -> None:
        self.lookahead, self.batch, self.episode = lookahead, batch, episode
        scenario, self.tasks = lookahead.scenario, batch.instances.tasks[episode]
        self.futures = draw_noise(
            self.tasks,
            scenario.equipment,
            scenario.storage.relocations_per_load,
            scenario.road_noise,
            generators(Stream.FUTURES, 0, range(2 * lookahead.effort.futures)),
            scenario.operations,
        )
        self.spares, self.gaps = allocate(batch.instances, 2), deque[float](maxlen=REMEMBERED)
        self.preference: Weights | None = None

    def prefer(self, preference: Weights) -> None:
        if preference != self.preference:
            self.preference, self.weights = preference, self.lookahead.weights(preference)
            self.program = self.lookahead.policy.program(preference)
            self.programs = pack([self.program])
            self.room = workspace(self.batch.instances.cranes, self.programs)

    def shortlist(self, scores: Array, allowed: NDArray[np.bool_]) -> NDArray[np.int64]:
        """The policy's own choice, then the rivals that it scores nearly as well."""
        effort, cranes = self.lookahead.effort, np.flatnonzero(allowed)
        ranked = cranes[np.argsort(scores[cranes], kind="stable")[: effort.candidates]]
        if len(ranked) == 1:
            return ranked
        gaps = np.diff(np.nan_to_num(scores[ranked], nan=1e300).clip(-1e300, 1e300)).cumsum()
        self.gaps.append(gaps[0])
        widest = sorted(self.gaps)[int(effort.raced * (len(self.gaps) - 1))]
        return ranked[: 1 + int(np.count_nonzero(gaps <= widest))]

    def _per_idle_s(self) -> Array:
        """A call loses the time that its critical cranes lose, shared between them."""
        instances, state = self.batch.instances, self.batch.state
        cranes = state.cranes[self.episode]
        critical = state.slow[self.episode, CRITICAL, : len(cranes)] * (cranes["remaining"] > 0)
        shares = critical / np.maximum(np.bincount(cranes["call"], critical), 1)[cranes["call"]]
        idle = self.weights["idle"] / instances.working_cranes
        turnaround = self.weights["turnaround"] / len(instances.site.calls)
        return np.asarray((idle + shares * turnaround) / 60)

    def race(self, candidates: NDArray[np.int64]) -> int:
        """A rival is dropped once it trails the policy's own choice, which comes first."""
        if len(candidates) == 1:
            return int(candidates[0])
        effort, batch, per_idle_s = self.lookahead.effort, self.batch, self._per_idle_s()
        order = (np.arange(effort.futures) + batch.decisions_left * ROUND) % len(self.futures)
        gains = np.zeros((0, len(candidates)))
        for chosen_futures in np.array_split(order, -(-len(order) // ROUND)):
            costs = np.empty((len(chosen_futures), len(candidates)))
            play_futures(
                batch.instances.site,
                self.tasks,
                self.futures,
                chosen_futures,
                batch.state,
                self.episode,
                self.spares,
                self.programs,
                self.room,
                candidates,
                effort.horizon_s,
                per_idle_s,
                self.weights["empty"] / len(self.tasks),
                costs,
            )
            gains = np.vstack([gains, costs[:, :1] - costs])
            mean, doubt = gains.mean(0), effort.evidence * gains.std(0, ddof=1) / len(gains) ** 0.5
            hopeful = (mean + doubt > 0) | (candidates == candidates[0])
            candidates, gains, proven = (
                candidates[hopeful],
                gains[:, hopeful],
                (mean - doubt)[hopeful],
            )
            if len(candidates) == 1:
                break
        return int(candidates[proven.argmax()])
