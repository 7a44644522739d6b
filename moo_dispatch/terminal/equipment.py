"""Speeds and handling times of trucks and cranes."""

import math
from typing import Any

from pydantic import NonNegativeFloat, PositiveFloat

from moo_dispatch.settings import settings

KMH = 1 / 3.6


@settings
class Speed:
    """Uniform between two speeds, in m/s, drawn once for each movement."""

    low: PositiveFloat
    high: PositiveFloat

    @property
    def mean(self) -> float:
        return (self.low + self.high) / 2

    @property
    def mean_s_per_m(self) -> float:
        if self.low == self.high:
            return 1 / self.low
        return math.log(self.high / self.low) / (self.high - self.low)

    def at(self, quantile: Any) -> Any:
        return self.low + (self.high - self.low) * quantile


@settings
class Move:
    """One container move: round trips of trolley and hoist, and lining up the spreader."""

    trolley_m: NonNegativeFloat
    hoist_m: NonNegativeFloat
    positioning_s: NonNegativeFloat
    fixed_s: NonNegativeFloat = 0.0  # for moves known only by their mean and spread


@settings
class Equipment:
    """The default speeds are those of the thesis's Table 3.3."""

    quay_move: Move
    yard_move: Move
    relocation_s: NonNegativeFloat = 60.0
    empty: Speed = Speed(40 * KMH, 50 * KMH)
    loaded: Speed = Speed(30 * KMH, 40 * KMH)
    gantry: Speed = Speed(0.5, 1.5)
    trolley: Speed = Speed(1.0, 2.0)
    hoist: Speed = Speed(2.0, 3.0)

    def mean_s(self, move: Move) -> float:
        return (
            move.trolley_m * self.trolley.mean_s_per_m
            + move.hoist_m * self.hoist.mean_s_per_m
            + move.positioning_s
            + move.fixed_s
        )
