"""Differences between two trials on the same noise, and what trials cost."""

from typing import NamedTuple

import numpy as np

from moo_dispatch.arrays import Array
from moo_dispatch.metrics.intervals import half_width
from moo_dispatch.planning.goals import Goals
from moo_dispatch.planning.trials import Trial
from moo_dispatch.reading.day_files import Prices


class Gain(NamedTuple):
    """A mean saving, and the half width of its 95% interval."""

    mean: float
    ci95: float

    @classmethod
    def of(cls, before: Array, after: Array) -> Gain:
        return cls(float(np.mean(before - after)), half_width(before - after))

    @property
    def is_clear(self) -> bool:
        return abs(self.mean) > self.ci95

    def in_words(self, unit: str = "", spec: str = ",.1f") -> str:
        if not self.is_clear or format(abs(self.mean), spec) == format(0, spec):
            return "no clear difference"
        interval = f"± {self.ci95:{spec}}" if self.ci95 > 1e-9 else ""
        words = [f"{abs(self.mean):{spec}}", interval, unit, "less" if self.mean > 0 else "more"]
        return " ".join(filter(None, words))


def usage(trial: Trial, truck_hours: float, goals: Goals, prices: Prices) -> dict[str, Array]:
    """For each episode. An engine is taken to be off while its truck has no task."""
    litres = trial.driving_h * prices.driving_litres_per_h
    litres += trial.waiting_h * prices.waiting_litres_per_h
    return {
        "truck_hours": np.full(len(litres), truck_hours),
        "fuel_litres": litres,
        "co2_tonnes": litres * prices.co2_kg_per_litre / 1000,
        "late_hours": np.maximum(goals.past_due_min(trial), 0).sum(axis=1) / 60,
    }


def costs(used: dict[str, Array], prices: Prices) -> dict[str, Array]:
    rates = prices.truck_hour, prices.fuel_litre, prices.co2_tonne, prices.late_hour
    parts = {
        name: amounts * rate for (name, amounts), rate in zip(used.items(), rates, strict=True)
    }
    return parts | {"total": np.sum(list(parts.values()), axis=0)}
