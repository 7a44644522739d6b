"""The Solver interface, and the problem that a solver is given."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.metrics.fronts import Points
from moo_dispatch.policies.base import Member
from moo_dispatch.policies.own import as_members
from moo_dispatch.policies.playing import play_members
from moo_dispatch.simulator.episodes import Batch, play_programs
from moo_dispatch.simulator.program import Program
from moo_dispatch.terminal.instances import Instances, draw_instances
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import Stream

State = dict[str, Any]  # JSON values, NumPy arrays and policies


@dataclass(frozen=True)
class Checkpoint:
    """A solver's policies at one moment. Further training must leave them as they are."""

    members: Sequence[Member]
    progress: float | None = None  # the share of training done, where that isn't the budget's
    state: State | None = None  # what it would need to go on from here; see `Problem.resume`


class ResumeState(NamedTuple):
    """Where an interrupted run had got to."""

    state: State
    episodes: int
    drawn: int
    turn: int = 0


@dataclass
class Problem:
    """A solver's way to the simulator. It counts episodes, and holds no test instance."""

    scenario: Scenario
    features: tuple[str, ...]
    seed: int
    front_size: int = 11
    validation_episodes: int = 64
    bases: Mapping[str, Checkpoint] = field(default_factory=dict)
    resume_state: ResumeState | None = None
    mix: tuple[Scenario, ...] = ()  # to train on, in place of `scenario` alone
    device: str = "cpu"  # for networks
    episodes: int = field(default=0, init=False)
    drawn: int = field(default=0, init=False)
    turn: int = field(default=0, init=False)

    @property
    def scenarios(self) -> tuple[Scenario, ...]:
        return self.mix or (self.scenario,)

    @property
    def next_scenario(self) -> Scenario:
        return self.scenarios[self.turn % len(self.scenarios)]

    def resume(self) -> State | None:
        """The state of an interrupted run's last checkpoint, if there was such a run.

        A solver whose checkpoints hold states calls this once it is set up. The counts of episodes
        and instances then go on from that checkpoint too.
        """
        if self.resume_state is None:
            return None
        state, self.episodes, self.drawn, self.turn = self.resume_state
        return state

    def training(self, count: int) -> Instances:
        """Instances that this run has not met before. The scenarios of a mix take turns."""
        scenario = self.next_scenario
        self.drawn, self.turn = self.drawn + count, self.turn + 1
        indices = range(self.drawn - count, self.drawn)
        return draw_instances(scenario, Stream.TRAINING, indices, self.seed)

    def validation(self, count: int | None = None, scenario: Scenario | None = None) -> Instances:
        indices = range(count or self.validation_episodes)
        return draw_instances(scenario or self.scenario, Stream.VALIDATION, indices)

    def play(self, members: Sequence[Any], instances: Instances) -> Points:
        """The mean objectives of each member, or of each bare policy or function."""
        self.episodes += len(members) * instances.size
        return play_members(as_members(members, self.features), instances).mean_objectives

    def play_programs(
        self,
        programs: Sequence[Program],
        instances: Instances,
        rows: NDArray[np.int64] | None = None,
    ) -> Points:
        """Each program's mean objectives, over all instances or over its own `rows` of them."""
        outcomes = play_programs(programs, instances, rows)
        self.episodes += outcomes.idle_total_s.size
        return outcomes.mean_objectives

    def start(self, instances: Instances, features: Sequence[str]) -> Batch:
        self.episodes += instances.size
        return Batch(instances, features)

    def selection_episodes(self, members: int) -> int:
        """What it will cost to cut that many members down to a front."""
        return members * self.validation_episodes if members > self.front_size else 0


class Solver(Protocol):
    """A frozen dataclass of settings."""

    @property
    def builds_on(self) -> tuple[str, ...]:
        """Names of the runs that it needs in `problem.bases`."""

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        """Train for at most `budget` episodes. The last checkpoint is the result."""
