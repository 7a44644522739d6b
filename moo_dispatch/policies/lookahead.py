"""Look-ahead: improve a compiled policy by playing its best candidates forward before deciding."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeFloat, PositiveFloat

from moo_dispatch.arrays import Array
from moo_dispatch.objectives import DEFAULT_OBJECTIVES, Weights
from moo_dispatch.policies.base import CompiledPolicy
from moo_dispatch.settings import settings
from moo_dispatch.simulator.episodes import Batch, Observation
from moo_dispatch.simulator.futures import play_futures
from moo_dispatch.simulator.kernels import workspace
from moo_dispatch.simulator.outcomes import EMPTY_M, TOTALS, Outcomes
from moo_dispatch.simulator.program import pack
from moo_dispatch.simulator.state import allocate
from moo_dispatch.terminal.noise import draw_noise
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import Stream, generators

MAX_LOOKAHEAD_TASKS = 20_000
ROUND = 4  # futures played between two looks at the evidence


@settings
class Effort:
    futures: Annotated[int, Field(ge=2, le=512)] = 16  # per candidate, at most
    candidates: Annotated[int, Field(ge=2, le=32)] = 3
    horizon_s: PositiveFloat = 1200.0
    # Standard errors by which a rival must beat the policy's own choice, or trail it to be dropped.
    evidence: NonNegativeFloat = 1.0


@dataclass(frozen=True)
class LookAhead:
    """`scales` are the idle time and the distance that count as equal at preference 0.5."""

    policy: CompiledPolicy
    scenario: Scenario
    scales: tuple[float, float]
    effort: Effort = Effort()

    @property
    def features(self) -> tuple[str, ...]:
        return self.policy.features

    def weights(self, preference: Weights) -> Array:
        """Idle time stands for turnaround too, which shows only once a vessel is finished."""
        return DEFAULT_OBJECTIVES.weights(preference) / self.scales

    def scorer(self, batch: Batch) -> Callable[[Observation], Array]:
        """Scores for `batch`'s decisions, with the candidate that plays out best put first."""
        planners = [_Planner(self, batch, episode) for episode in range(batch.instances.size)]

        def score(observation: Observation) -> Array:
            own = self.policy.score(observation)
            scores = np.ones_like(own)
            for episode, planner in enumerate(planners):
                allowed = np.flatnonzero(observation.allowed[episode])
                ranked = allowed[np.argsort(own[episode, allowed], kind="stable")]
                preference = {name: each[episode] for name, each in observation.weights.items()}
                scores[episode, planner.choose(ranked[: self.effort.candidates], preference)] = 0
            return scores

        return score


class _Planner:
    def __init__(self, lookahead: LookAhead, batch: Batch, episode: int) -> None:
        self.lookahead, self.batch, self.episode = lookahead, batch, episode
        scenario, self.tasks = lookahead.scenario, batch.instances.tasks[episode]
        rngs = generators(Stream.FUTURES, 0, range(2 * lookahead.effort.futures))
        self.futures = draw_noise(
            self.tasks,
            scenario.equipment,
            scenario.storage.relocations_per_load,
            scenario.road_noise,
            rngs,
            scenario.operations,
        )
        self.spares = allocate(batch.instances, 2)

    def choose(self, candidates: NDArray[np.int64], preference: Weights) -> int:
        """Race the candidates against the policy's own choice, which comes first."""
        effort, batch = self.lookahead.effort, self.batch
        programs = pack([self.lookahead.policy.program(preference)])
        room = workspace(batch.instances.cranes, programs)
        weights = self.lookahead.weights(preference)
        order = (np.arange(effort.futures) + batch.decisions_left * ROUND) % len(self.futures)
        until_s = batch.totals[self.episode, 2] + effort.horizon_s
        gains = np.zeros((0, len(candidates)))
        for chosen_futures in np.array_split(order, -(-len(order) // ROUND)):
            if len(candidates) == 1:
                break
            totals = np.empty((len(chosen_futures), len(candidates), TOTALS + 1))
            play_futures(
                batch.instances.site,
                self.tasks,
                self.futures,
                chosen_futures,
                batch.state,
                self.episode,
                self.spares,
                programs,
                room,
                candidates,
                until_s,
                totals,
            )
            # A candidate that gets more tasks started must not be charged for their empty legs.
            totals, started = totals[..., :TOTALS], totals[..., TOTALS]
            totals[..., EMPTY_M] -= started * totals[..., EMPTY_M].mean() / started.mean()
            costs = DEFAULT_OBJECTIVES.of(Outcomes.of(totals, batch.instances)) @ weights
            gains = np.vstack([gains, costs[:, :1] - costs])
            error = gains.std(axis=0, ddof=1) / np.sqrt(len(gains))
            hopeful = gains.mean(axis=0) + effort.evidence * error > 0
            hopeful[0] = True
            candidates, gains = candidates[hopeful], gains[:, hopeful]
            proven = gains.mean(axis=0) - effort.evidence * error[hopeful]
        return int(candidates[proven.argmax() if len(candidates) > 1 else 0])
