"""The one loop that trains, yields checkpoints, and goes on from a saved one."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np

from moo_dispatch.policies.base import Member
from moo_dispatch.solvers.base import Checkpoint, Problem, State


class Training(ABC):
    """One run of a solver. A subclass sets itself up, and sets `steps`, in `__init__`.

    Setting up is done again on resuming, so it must depend on the seed alone.
    """

    steps: int

    def __init__(self, problem: Problem, seed: int) -> None:
        self.problem, self.rng, self.done = problem, np.random.default_rng(seed), 0

    @abstractmethod
    def step(self, progress: float) -> None:
        """`progress` is the share of the steps that came before this one."""

    @abstractmethod
    def state(self) -> State:
        """A copy of all that steps change, apart from `done` and `rng`."""

    @abstractmethod
    def restore(self, state: State) -> None: ...

    @abstractmethod
    def members(self, state: State) -> Sequence[Member]:
        """The policies at that state, which later steps must leave as they are."""

    def advance(self) -> bool:
        """Take the next step, if there is one."""
        if self.done >= self.steps:
            return False
        self.step(self.done / self.steps)
        self.done += 1
        return True

    def checkpoint(self) -> Checkpoint:
        state = self.state() | {"done": self.done, "rng": self.rng.bit_generator.state}
        return Checkpoint(self.members(state), state=state)


def drive(training: Training) -> Iterator[Checkpoint]:
    if saved := training.problem.resume():
        training.restore(saved)
        training.done, training.rng.bit_generator.state = saved["done"], saved["rng"]
    yield training.checkpoint()
    while training.advance():
        yield training.checkpoint()
