"""A preference that changes in the course of an episode."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from moo_dispatch.errors import InputError


def checked_preference(weight: float) -> float:
    if not 0 <= weight <= 1:
        raise InputError(f"a preference is the weight of idle time, from 0 to 1, not {weight}")
    return weight


@dataclass(frozen=True)
class Schedule:
    """Each preference holds from its minute until the next one's.

    >>> Schedule.parse("0:0.1, 20:0.9")([5, 20, 90]).tolist()
    [0.1, 0.9, 0.9]
    """

    minutes: tuple[float, ...]
    preferences: tuple[float, ...]

    def __post_init__(self) -> None:
        for _, weight in zip(self.minutes, self.preferences, strict=True):
            checked_preference(weight)
        if self.minutes[:1] != (0,) or not all(a < b for a, b in pairwise(self.minutes)):
            raise InputError("a schedule's minutes must start at 0 and rise")

    @classmethod
    def parse(cls, text: str) -> "Schedule":
        try:
            pairs = [map(float, part.split(":")) for part in text.split(",")]
            minutes, preferences = zip(*pairs, strict=True)
        except ValueError as error:
            raise InputError(f"a schedule looks like 0:0.1,20:0.9, not {text!r}") from error
        return cls(minutes, preferences)

    def __call__(self, minutes: ArrayLike) -> NDArray[np.float64]:
        period = np.searchsorted(self.minutes, np.asarray(minutes, float), side="right") - 1
        return np.asarray(np.take(self.preferences, period))
