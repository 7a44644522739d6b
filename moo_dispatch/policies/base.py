"""The Policy interface."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple, Protocol, cast, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.objectives import DEFAULT_OBJECTIVES, Weights
from moo_dispatch.simulator.episodes import Observation, score_with
from moo_dispatch.simulator.program import Program


@runtime_checkable
class Policy(Protocol):
    @property
    def features(self) -> tuple[str, ...]:
        """The features that `score` reads; no others are computed."""

    @property
    def conditioned(self) -> bool:
        """Whether `score` reads the preference."""

    def score(self, observation: Observation) -> NDArray[np.floating]:
        """Scores of shape (episodes, cranes). The simulator picks the lowest allowed one."""


class CompiledPolicy(ABC):
    """A policy that is data, so that whole episodes can run inside the compiled loop."""

    features: tuple[str, ...]
    conditioned: bool

    @abstractmethod
    def program(self, preference: Weights) -> Program: ...

    def score(self, observation: Observation) -> NDArray[np.float64]:
        names, columns = zip(*observation.weights.items(), strict=True)
        rows = list(zip(*(column.tolist() for column in columns), strict=True))
        distinct = {row: index for index, row in enumerate(dict.fromkeys(rows))}
        programs = [self.program(dict(zip(names, row, strict=True))) for row in distinct]
        return score_with(programs, np.array([distinct[row] for row in rows]), observation)


class Prepared(ABC):
    @abstractmethod
    def scorer(self) -> Callable[[Observation], NDArray[np.floating]]:
        """A faster `score`, for one batch of episodes."""


@runtime_checkable
class Movable(Protocol):
    def move_to(self, device: str) -> None:
        """Put any networks that the policy holds on that device."""


class Member(NamedTuple):
    """One point of a front: a policy, and the preference that it stands for, if any."""

    policy: Policy
    preference: Weights | None = None


def even_preferences(count: int) -> list[float]:
    """Weights of idle time against empty distance."""
    return cast("list[float]", DEFAULT_OBJECTIVES.even(count))
