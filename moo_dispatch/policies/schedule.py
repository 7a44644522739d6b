"""A preference that changes in the course of an episode."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from moo_dispatch.errors import InputError
from moo_dispatch.objectives import DEFAULT_OBJECTIVES, ManyWeights, Objectives, Weights, stacked


@dataclass(frozen=True)
class Schedule:
    """Each preference holds from its minute until the next one's.

    >>> Schedule.parse("0:0.1, 20:0.9")([5, 20, 90]).tolist()
    [0.1, 0.9, 0.9]
    """

    minutes: tuple[float, ...]
    preferences: tuple[Weights, ...]

    def __post_init__(self) -> None:
        if len(self.minutes) != len(self.preferences):
            raise InputError("a schedule needs a preference for each of its minutes")
        if tuple(self.minutes[:1]) != (0,) or not all(a < b for a, b in pairwise(self.minutes)):
            raise InputError("a schedule's minutes must start at 0 and rise")
        checked = (
            Objectives(each if isinstance(each, Mapping) else DEFAULT_OBJECTIVES).preference(each)
            for each in self.preferences
        )
        object.__setattr__(self, "preferences", tuple(checked))

    @classmethod
    def parse(cls, text: str, objectives: Objectives = DEFAULT_OBJECTIVES) -> Schedule:
        """Several weights are joined by slashes: 0:1/0/0,20:0.2/0.3/0.5."""
        try:
            minutes, preferences = zip(*(part.split(":") for part in text.split(",")), strict=True)
            starts = tuple(map(float, minutes))
        except ValueError as error:
            raise InputError(f"a schedule looks like 0:0.1,20:0.9, not {text!r}") from error
        return cls(starts, tuple(map(objectives.preference, preferences)))

    def __call__(self, minutes: ArrayLike) -> ManyWeights:
        period = np.searchsorted(self.minutes, np.asarray(minutes, float), side="right") - 1
        if any(isinstance(each, Mapping) for each in self.preferences):
            return {name: column[period] for name, column in stacked(self.preferences).items()}
        return np.array(self.preferences)[period]
