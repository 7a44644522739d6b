"""The Solver interface, and the problem that a solver is given."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, is_dataclass
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter, ValidationError

from moo_dispatch.errors import InputError
from moo_dispatch.metrics.fronts import Box, Points
from moo_dispatch.metrics.selection import best_subset
from moo_dispatch.objectives import DEFAULT_OBJECTIVES, Objectives, Weights
from moo_dispatch.policies.base import Member
from moo_dispatch.policies.declared import Cost
from moo_dispatch.policies.own import as_members, name_of
from moo_dispatch.policies.playing import play_members
from moo_dispatch.simulator.episodes import Batch, play_programs
from moo_dispatch.simulator.program import Program
from moo_dispatch.terminal.instances import Instances, draw_instances
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import Stream

State = dict[str, Any]  # JSON values, NumPy arrays and policies
VALIDATION_EPISODES = 64


@dataclass(frozen=True)
class Checkpoint:
    """A solver's policies so far. Further training must leave them as they are."""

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
    validation_episodes: int = VALIDATION_EPISODES
    bases: Mapping[str, Checkpoint] = field(default_factory=dict)
    resume_state: ResumeState | None = None
    mix: tuple[Scenario, ...] = ()  # to train on, in place of `scenario` alone
    device: str = "cpu"  # for networks
    objectives: Objectives = DEFAULT_OBJECTIVES
    thinning: int = 1  # training instances have one task in this many
    episodes: int = field(default=0, init=False)
    drawn: int = field(default=0, init=False)
    turn: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        self.objectives = Objectives(self.objectives)

    @property
    def preferences(self) -> list[Weights]:
        """As many even ones as the front has room for."""
        return self.objectives.even(self.front_size)

    @property
    def most_members(self) -> int:
        return self.front_size if len(self.objectives) > 1 else 1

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

    def _thinned(self, thinning: int | None = None) -> Scenario:
        step = self.thinning if thinning is None else thinning
        if step < 1:
            raise InputError(f"thinning must be at least 1, not {step}")
        return self.next_scenario.thinned(step) if step > 1 else self.next_scenario

    def cost(self, episodes: int, tasks: int | None = None) -> int:
        """Episodes count by their tasks, which by default are those of a training instance."""
        if self.mix:
            return episodes
        return -(-episodes * (tasks or self._thinned().tasks) // self.scenario.tasks)

    def _charge(self, episodes: int, instances: Instances) -> None:
        self.episodes += self.cost(episodes, instances.tasks.shape[1])

    def training(self, count: int, thinning: int | None = None) -> Instances:
        """Instances that this run has not met before. The scenarios of a mix take turns."""
        scenario = self._thinned(thinning)
        self.drawn, self.turn = self.drawn + count, self.turn + 1
        indices = range(self.drawn - count, self.drawn)
        return draw_instances(scenario, Stream.TRAINING, indices, self.seed)

    def validation(self, count: int | None = None, scenario: Scenario | None = None) -> Instances:
        indices = range(count or self.validation_episodes)
        return draw_instances(scenario or self.scenario, Stream.VALIDATION, indices)

    def play(self, members: Sequence[Any], instances: Instances) -> Points:
        """The mean objectives of each member, or of each bare policy or function."""
        self._charge(len(members) * instances.size, instances)
        members = as_members(members, self.features, self.objectives)
        return self.objectives.means(play_members(members, instances))

    def play_programs(
        self,
        programs: Sequence[Program],
        instances: Instances,
        rows: NDArray[np.int64] | None = None,
    ) -> Points:
        """Each program's mean objectives, over all instances or over its own `rows` of them."""
        outcomes = play_programs(programs, instances, rows)
        self._charge(outcomes.idle_total_s.size, instances)
        return self.objectives.means(outcomes)

    def start(self, instances: Instances, features: Sequence[str]) -> Batch:
        self._charge(instances.size, instances)
        return Batch(instances, features, self.objectives)

    def selection_episodes(self, members: int) -> int:
        """What it will cost to cut that many members down to a front."""
        return members * self.validation_episodes if members > self.most_members else 0

    def cut(self, members: Sequence[Member], box: Box) -> Sequence[Member]:
        """Those that make the best front on validation instances, if there are too many."""
        if len(members) <= self.most_members:
            return members
        points = box.normalise(self.play(members, self.validation()))
        return [members[index] for index in best_subset(points, self.most_members)]


class Solver(Protocol):
    """A frozen dataclass of settings."""

    @property
    def builds_on(self) -> tuple[str, ...]:
        """Names of the runs that it needs in `problem.bases`."""

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        """Train for at most `budget` episodes. The last checkpoint is the result."""


def merged(base: Any, changes: Any) -> Any:
    if isinstance(base, dict) and isinstance(changes, dict):
        return base | {key: merged(base.get(key), value) for key, value in changes.items()}
    return changes


def describe_solver(solver: Any) -> dict[str, Any]:
    fields = asdict(solver) if is_dataclass(solver) else {}  # type: ignore[arg-type]
    return {
        "class": f"{type(solver).__module__}.{type(solver).__qualname__}",
        "settings": json.loads(json.dumps(fields, default=name_of, skipkeys=True)),
    }


class BaseSolver(ABC):
    """A solver with all that the harness asks of it. A subclass overrides what differs."""

    uses_device = False  # it trains networks
    trains = True
    trained_on: ClassVar[str | None] = None  # where that is not the problem
    caps_own_tasks = False  # so its budget needn't shrink on a long problem
    any_front_size = False  # it gives a front of another size without training again
    replays_training = False  # see `first_instances_of`

    @property
    @abstractmethod
    def version(self) -> int | None:
        """Raised whenever the same settings and seed would give other policies. None if unknown."""

    @property
    def builds_on(self) -> tuple[str, ...]:
        return ()

    @property
    def is_general(self) -> bool:
        """Whether it is one policy for all problems, trained on none of them."""
        return bool(self.trained_on) or not self.trains

    @property
    def declared(self) -> Cost | None:
        """What its policies cost where the harness couldn't count it."""
        return None

    @abstractmethod
    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]: ...

    def first_instances_of(self, problem: Problem) -> dict[Scenario, Instances]:
        """The instances of each scenario that `solve` trains on first."""
        raise NotImplementedError

    def description(self) -> dict[str, Any]:
        """Its class and settings, as JSON values."""
        return describe_solver(self)

    def with_settings(self, changes: dict[str, Any]) -> Self:
        if not changes:
            return self
        fields = merged(self.description()["settings"], changes)
        return TypeAdapter(type(self)).validate_python(fields)

    def matches(self, stored: dict[str, Any]) -> bool:
        """Whether a run's settings are these. One that is newer than the run has its default."""
        try:
            return TypeAdapter(type(self)).validate_python(stored) == self
        except ValidationError:
            return False
