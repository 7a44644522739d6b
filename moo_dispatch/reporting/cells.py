"""A table's numbers, which stay numbers until the table is written."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from moo_dispatch.arrays import Array
from moo_dispatch.metrics.intervals import half_width, joint_half_width


@dataclass(frozen=True)
class Number:
    """
    >>> print(Number(1234.5, ",.0f", interval=20), Number(math.nan, ".1f"))
    1,234 ± 20 -
    """

    value: float
    spec: str
    interval: float | None = None  # half the width of a 95% interval
    between: tuple[float, float] | None = None  # the ends of an uneven one
    significant: bool = False

    def __str__(self) -> str:
        if math.isnan(self.value):
            return "-"
        text = format(self.value, self.spec)
        if self.interval is not None:
            text += f" ± {self.interval:{self.spec}}"
        if self.between:
            text += " ({:{spec}} to {:{spec}})".format(*self.between, spec=self.spec)
        return text + "*" * self.significant

    def fields(self) -> dict[str, str]:
        """For a spreadsheet: plain numbers, by what their columns' headings end in."""
        low, high = self.between or (None, None)
        numbers = {"": self.value, " ci95": self.interval, " low": low, " high": high}
        return {
            suffix: format(number, self.spec.replace(",", ""))
            for suffix, number in numbers.items()
            if number is not None and not math.isnan(number)
        }


def mean(values: Iterable[float], spec: str, interval: bool = False) -> Number:
    """NaN is left out. An interval takes several values."""
    sample = [value for value in values if not math.isnan(value)]
    spread = half_width(sample) if interval and len(sample) > 1 else None
    return Number(sum(sample) / len(sample) if sample else math.nan, spec, spread)


def percent(values: Array, others: Array, base: Array, spec: str = "z.1f") -> list[Number]:
    """For each case, `values` less `others` as a share of the base's mean.

    All three have the shape (cases, training seeds, instances).
    """
    scales, cells = 100 / base.mean(axis=(1, 2), keepdims=True), []
    for more, less in zip(scales * values, scales * others, strict=True):
        paired = more.mean(axis=0) - less.mean(axis=0)
        spread = joint_half_width(paired, more.mean(axis=1), less.mean(axis=1))
        cells.append(Number(paired.mean(), spec, spread))
    return cells
