"""The Policy interface."""

from abc import ABC, abstractmethod
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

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
    def program(self, preference: float) -> Program: ...

    def score(self, observation: Observation) -> NDArray[np.float64]:
        preferences, which = np.unique(observation.preference, return_inverse=True)
        return score_with([self.program(weight) for weight in preferences], which, observation)


class Member(NamedTuple):
    """One point of a front: a policy, and the weight of idle time that it stands for, if any."""

    policy: Policy
    preference: float | None = None


def even_preferences(count: int) -> list[float]:
    return [round(weight, 10) for weight in np.linspace(0, 1, count).tolist()]
