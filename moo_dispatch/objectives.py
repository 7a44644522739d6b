"""The named objectives, and preferences between them. Every objective is minimised."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from moo_dispatch.arrays import Array
from moo_dispatch.errors import InputError, look_up
from moo_dispatch.simplex import lattice, most_divisions


class Objective(NamedTuple):
    column: str  # of tables, and the field of `Outcomes`
    label: str
    unit: str
    # The corners of the hypervolume box, as multiples of the best that `rule-sweep` reaches.
    ideal: float
    reference: float
    is_time: bool  # a policy that knows only one measure of time takes the others for it
    worth: float  # of 1% of it, at equal weights; high where a front spans little of it

    @property
    def heading(self) -> str:
        return f"{self.label} ({self.unit})"


OBJECTIVES = {
    "idle": Objective("idle_min_per_qc", "Idle time", "min/QC", 0.7, 2.0, is_time=True, worth=1.0),
    "empty": Objective(
        "empty_m_per_task", "Empty distance", "m/task", 0.7, 1.6, is_time=False, worth=1.5
    ),
    "turnaround": Objective(
        "turnaround_min", "Turnaround", "min", 0.75, 1.3, is_time=True, worth=6.0
    ),
}
MAX_OBJECTIVES = 3

# A preference: weights by objective's name. A bare number is idle time's, against empty distance.
Weights = float | Mapping[str, float]
ManyWeights = ArrayLike | Mapping[str, ArrayLike]  # the same, with an array in place of each number


def by_name(preference: ManyWeights) -> dict[str, Array]:
    """A weight for every objective that there is."""
    if not isinstance(preference, Mapping):
        preference = {"idle": preference, "empty": np.subtract(1.0, preference)}
    for name in preference.keys() - OBJECTIVES.keys():
        look_up("objective", name, OBJECTIVES)
    given = {name: np.asarray(weight, float) for name, weight in preference.items()}
    zeros = np.zeros(max((weight.shape for weight in given.values()), default=()))
    return {name: given[name] + zeros if name in given else zeros for name in OBJECTIVES}


def time_weight(preference: ManyWeights) -> Array:
    """The weight of all the measures of time together."""
    weights = by_name(preference)
    return np.asarray(sum(weights[name] for name, each in OBJECTIVES.items() if each.is_time))


def stacked(preferences: Sequence[Weights]) -> dict[str, Array]:
    named = list(map(by_name, preferences))
    return {name: np.array([weights[name] for weights in named]) for name in OBJECTIVES}


def describe(preference: Weights) -> str:
    """
    >>> describe(0.7), describe({"turnaround": 0.25, "empty": 0.75})
    ('0.7', 'turnaround=0.25,empty=0.75')
    """
    if isinstance(preference, Mapping):
        return ",".join(f"{name}={weight:.4g}" for name, weight in preference.items())
    return f"{preference:g}"


class Objectives(tuple[str, ...]):
    """The names of a problem's objectives, in the order of its results' columns.

    >>> Objectives("turnaround,empty").preference(0.75)
    {'turnaround': 0.75, 'empty': 0.25}
    """

    __slots__ = ()

    def __new__(cls, names: str | Iterable[str] = ("idle", "empty")) -> Self:
        given = names.split(",") if isinstance(names, str) else names
        names = [str(name).strip().lower() for name in given]
        for name in names:
            look_up("objective", name, OBJECTIVES)
        if not 1 <= len(set(names)) == len(names) <= MAX_OBJECTIVES:
            raise InputError(f"give 1 to {MAX_OBJECTIVES} different objectives, not {names}")
        return super().__new__(cls, names)

    @property
    def each(self) -> list[Objective]:
        return [OBJECTIVES[name] for name in self]

    @property
    def columns(self) -> list[str]:
        return [objective.column for objective in self.each]

    @property
    def main(self) -> str:
        """What a solver for one objective minimises: idle time, or else another measure of time."""
        known = [name for name in OBJECTIVES if name in self]
        return max(known, key=lambda name: OBJECTIVES[name].is_time)

    def of(self, outcomes: Any) -> Array:
        """Their values in some `Outcomes`, along a new last axis."""
        return np.stack([getattr(outcomes, column) for column in self.columns], axis=-1)

    def means(self, outcomes: Any) -> Array:
        """Their means over the episodes of the outcomes' last axis."""
        return np.asarray(self.of(outcomes).mean(axis=-2))

    def preference(self, given: Weights | Sequence[float] | str | None = None) -> Weights:
        """What a user gave, checked, and in a form that means the same on any problem.

        That is a weight for each, in order or by name, or for two the first one's. Weights are
        scaled to add up to 1, and are equal if none is given.
        """
        if isinstance(given, str):
            given = _parse(given)
        if isinstance(given, Mapping):
            for name in given:
                look_up("objective", name, dict.fromkeys(self))
            given = [given.get(name, 0.0) for name in self]
        weights = np.ones(len(self)) if given is None else np.array(given, float).reshape(-1)
        if len(weights) == 1 and len(self) == 2:
            if not 0 <= weights[0] <= 1:
                label = self.each[0].label.lower()
                raise InputError(
                    f"a preference is the weight of {label}, from 0 to 1, not {weights[0]}"
                )
            return self.at([weights[0], 1 - weights[0]])
        if len(weights) != len(self) or not (weights.min() >= 0 and 0 < weights.sum() < np.inf):
            raise InputError(
                f"a preference needs a weight for each of {', '.join(self)}, with none negative "
                f"and not all 0, but got {weights.tolist()}"
            )
        return self.at(weights / weights.sum())

    def at(self, weights: ArrayLike) -> Weights:
        """The preference with these weights, in order."""
        named = dict(zip(self, np.asarray(weights, float).tolist(), strict=True))
        return named["idle"] if self in (("idle",), DEFAULT_OBJECTIVES) else named

    def named(self, weights: ManyWeights) -> ManyWeights:
        """Rows of weights in order, or with two objectives numbers that are the first one's."""
        if isinstance(weights, Mapping):
            return weights
        array = np.asarray(weights, float)
        if array.ndim == 2 and array.shape[1] == len(self):
            return dict(zip(self, array.T, strict=True))
        return {self[0]: array, self[1]: 1 - array} if len(self) == 2 else array

    def weights(self, preference: ManyWeights) -> Array:
        """Any preference as weights of these objectives, along a last axis.

        The weight of another measure of time goes to the main one. Any other is shared out.
        """
        given = by_name(preference)
        own, lost = {name: given.pop(name) for name in self}, np.zeros(())
        for name, weight in given.items():
            if OBJECTIVES[name].is_time and OBJECTIVES[self.main].is_time:
                own[self.main] = own[self.main] + weight
            else:
                lost = lost + weight
        return np.stack([weight + lost / len(self) for weight in own.values()], axis=-1)

    def even(self, most: int) -> list[Weights]:
        """Evenly spaced preferences: one for one objective, and 10 of a possible 11 for three."""
        divisions = most_divisions(len(self), most)
        rows = lattice(len(self), divisions)[:most] / divisions
        return [self.at([round(weight, 10) for weight in row]) for row in rows.tolist()]

    def favouring_main(self, weight: float) -> Weights:
        """That weight for the main objective, and the rest for distance, or else the other one."""
        others = [name for name in OBJECTIVES if name in self and name != self.main]
        named = {self.main: weight, others[0]: 1 - weight} if others else {self.main: 1.0}
        return self.at(self.weights(named))

    def time_against_distance(self, weight: Any) -> dict[str, Any]:
        """The preference that a rule of the sweep stands for, given its weight of time."""
        time = self.main if OBJECTIVES[self.main].is_time else "idle"
        return {time: weight, "empty": 1 - weight}


def _parse(text: str) -> list[float] | dict[str, float]:
    parts = [part.rpartition("=") for part in text.replace("/", ",").split(",")]
    names = [name.strip().lower() for name, _, _ in parts]
    try:
        weights = [float(weight) for _, _, weight in parts]
        if any(names) and len(set(names) - {""}) < len(names):
            raise ValueError
    except ValueError:
        raise InputError(
            f"a preference looks like 0.7, 0.5,0.2,0.3 or idle=0.7,empty=0.3, not {text!r}"
        ) from None
    return dict(zip(names, weights, strict=True)) if any(names) else weights


DEFAULT_OBJECTIVES = Objectives()
