"""The fewest truck-hours with which one way of dispatching meets every goal.

A few episodes give the roster its shape. Each shift is nudged to see how the vessels respond, a
vessel's stay is taken to vary with 1 / trucks on each shift, and that model says where to go next.
Many more episodes then settle the roster.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, minimize

from moo_dispatch.arrays import Array
from moo_dispatch.planning.goals import Goals
from moo_dispatch.planning.rosters import Roster, Shifts
from moo_dispatch.planning.trials import CONFIDENCE, Days, Dispatching, Trial

NUDGE = 0.25
NUDGED_APART = 8  # shifts this far apart are nudged together, as few vessels stay for both
LEAST_ELASTICITY = 0.02  # of a stay, to the trucks: noise must not make a shift look useless
REACHES = (3.0, 2.0, 1.5, 1.3)  # the factor by which each round may change a shift
FINEST = 0.04  # a smaller share of a shift's trucks makes less difference than noise does
SETTLING_TRIES = 3


def required_share(episodes: int) -> float:
    """A standard error over the promise, as a search stops on a roster that noise has favoured."""
    return min(CONFIDENCE + math.sqrt(CONFIDENCE * (1 - CONFIDENCE) / episodes), 1.0)


def scaled(shape: Roster | Array, peak: int) -> Roster:
    trucks = np.rint(np.multiply(shape, peak / np.max(shape)))
    return tuple(np.maximum(trucks, np.greater(shape, 0)).astype(int).tolist())


class Shape(NamedTuple):
    roster: Roster
    response: Array  # (vessels, shifts): minutes of stay, for each unit of 1 / trucks


@dataclass
class Sizing:
    days: Days
    goals: Goals
    shifts: Shifts
    few: int  # episodes
    many: int
    most_trucks: int
    _allowance_min: Array | float = 0.0  # from the mean of the few episodes to a bad day

    def trial(self, way: Dispatching, roster: Roster, episodes: int) -> Trial:
        return self.days.play(way, self.shifts.staff(self.days.scenario, roster), episodes)

    def overruns_min(self, trial: Trial, roster: Roster) -> Array:
        """For each episode and vessel. No work may be left for a shift that has no trucks."""
        unstaffed = trial.finish_min - self.shifts.staffed_until_min(roster)
        return np.maximum(self.goals.past_aim_min(trial), unstaffed)

    def _mean_overrun_min(self, way: Dispatching, roster: Roster) -> Array:
        return np.asarray(self.overruns_min(self.trial(way, roster, self.few), roster).mean(axis=0))

    def _worst_overrun_min(self, way: Dispatching, roster: Roster) -> Array:
        """Each vessel's, leaving out the episodes that may fail."""
        overruns = self.overruns_min(self.trial(way, roster, self.many), roster)
        kept = math.ceil(self.many * required_share(self.many))
        return np.asarray(overruns[np.argsort(overruns.max(axis=1))[:kept]].max(axis=0))

    def calibrate(self, way: Dispatching, roster: Roster) -> None:
        worst_min = self._worst_overrun_min(way, roster)
        self._allowance_min = worst_min - self._mean_overrun_min(way, roster)

    def holds(self, way: Dispatching, roster: Roster) -> bool:
        if not any(roster):
            return False
        allowed = self.many - math.ceil(self.many * required_share(self.many))
        trials = self.days.growing(way, self.shifts.staff(self.days.scenario, roster), self.many)
        return all((self.overruns_min(t, roster) > 0).any(axis=1).sum() <= allowed for t in trials)

    def _response(self, way: Dispatching, roster: Roster) -> Array:
        trucks, edges = np.array(roster), np.array(self.shifts.edges_min)
        steps = np.maximum(np.rint(NUDGE * trucks), 1).astype(int) * np.where(trucks > 1, -1, 1)
        ends = self.trial(way, roster, self.few).finish_min.mean(axis=0)[:, None]
        starts = self.goals.planned_min[:, None]
        ends_min = np.append(edges[1:-1], np.inf)
        inside_min = np.minimum(ends, ends_min) - np.maximum(starts, edges[:-1])
        response = LEAST_ELASTICITY * np.maximum(inside_min, 0) * trucks
        per_unit = 1 / (1 / (trucks + steps) - 1 / np.maximum(trucks, 0.5))
        for first in range(min(len(roster), NUDGED_APART)):
            nudged = np.arange(len(roster))[first::NUDGED_APART]
            other = trucks.copy()
            other[nudged] += steps[nudged]
            after = self.trial(way, tuple(other.tolist()), self.few).finish_min.mean(axis=0)
            cause = np.arange(len(after)), nudged[inside_min[:, nudged].argmax(axis=1)]
            response[cause] = np.maximum(response[cause], (after - ends[:, 0]) * per_unit[cause[1]])
        return np.asarray(response)

    def _proposed(self, shape: Shape, overrun_min: Array, reach: float) -> Array:
        """The cheapest trucks that the model has in time, or as near as `reach` lets it come."""
        trucks = np.array(shape.roster, float)
        staffed = trucks > 0
        now, hours = trucks[staffed], self.shifts.hours[staffed]
        slopes = shape.response[:, staffed] / now  # its variables are now / trucks
        lowest = now / np.minimum(
            np.maximum(now * reach, now + 1), np.maximum(self.most_trucks, now)
        )
        room_min = np.maximum(slopes.sum(axis=1) - overrun_min, slopes @ lowest + 1e-3)
        scale, costs = slopes.sum(axis=1) + 1, hours * now / (hours @ now)
        best = minimize(  # type: ignore[call-overload]
            lambda x: float((costs / x).sum()),
            lowest,
            jac=lambda x: -costs / x**2,
            method="SLSQP",
            bounds=Bounds(lowest, np.minimum(reach, now)),
            constraints=LinearConstraint(slopes / scale[:, None], ub=room_min / scale),
        )
        trucks[staffed] = now / best.x
        return trucks

    def foreseen(self, way: Dispatching, shape: Shape, reach: float) -> Array:
        """The trucks that this way should need, judged by one trial of the shape."""
        overrun_min = self._mean_overrun_min(way, shape.roster) + self._allowance_min
        return self._proposed(shape, overrun_min, reach)

    def shaped(self, way: Dispatching, roster: Roster, rounds: int = len(REACHES)) -> Shape:
        for reach in REACHES[-rounds:]:
            shape = Shape(roster, self._response(way, roster))
            roster = tuple(np.rint(self.foreseen(way, shape, reach)).astype(int).tolist())
        return shape._replace(roster=roster)

    def _enlarged(self, way: Dispatching, roster: Roster) -> Roster | None:
        """`roster` doesn't hold. The smallest of its shape that does, or failing that, level."""
        low, step = max(roster), max(1, round(FINEST * max(roster)))
        while not self.holds(way, scaled(roster, high := min(low + step, self.most_trucks))):
            if high >= self.most_trucks:
                level = (self.most_trucks,) * len(roster)
                return level if self.holds(way, level) else None
            low, step = high, 3 * step
        peaks = range(high, low, -max(1, round(FINEST * low)))[::-1]
        first = bisect_left(peaks[:-1], True, key=lambda n: self.holds(way, scaled(roster, n)))
        return scaled(roster, peaks[first])

    def trimmed(self, way: Dispatching, roster: Roster) -> Roster:
        """`roster` holds. Take trucks off it until no shift can spare any."""
        for shift in reversed(range(len(roster))):
            steps = 1
            while steps and roster[shift]:
                left = max(roster[shift] - steps * max(1, round(FINEST * roster[shift])), 0)
                if self.holds(way, fewer := (*roster[:shift], left, *roster[shift + 1 :])):
                    roster, steps = fewer, 2 * steps
                else:
                    steps //= 4 if steps > 2 else 2
        return roster

    def settled(self, way: Dispatching, shape: Shape) -> Roster | None:
        for _ in range(SETTLING_TRIES):
            overrun_min = self._worst_overrun_min(way, shape.roster)
            if overrun_min.max() <= 0:
                break
            # Aim a little early, or noise would have the next try miss as often as not.
            trucks = self._proposed(shape, overrun_min + overrun_min.max() / 4, REACHES[-1])
            roster = tuple(np.ceil(trucks - 0.3).astype(int).tolist())
            shape = shape._replace(roster=roster)
        found = shape.roster if self.holds(way, shape.roster) else self._enlarged(way, shape.roster)
        return found and self.trimmed(way, found)
