"""When each vessel must be done: by its deadline, or else nearly as soon as it could be."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.arrays import Array
from moo_dispatch.planning.trials import CONFIDENCE, Trial, likely
from moo_dispatch.terminal.scenario import Scenario

NEAR_ENOUGH = 1.05  # of a vessel's stay with trucks to spare


@dataclass(frozen=True)
class Goals:
    """A value per vessel, in minutes from the first arrival; infinite where there is none."""

    planned_min: Array
    deadline_min: Array  # as given, for its last quay move
    within_min: float  # as given, for every container to be set down
    stand_in_min: Array  # for its last quay move, where it has neither or can't meet them
    held_min: Array | float = np.inf  # a further limit on its last quay move

    @classmethod
    def given(cls, scenario: Scenario, within_min: float | None) -> Goals:
        calls, none = scenario.operations.calls_in_order, np.full(len(scenario.call_names), np.inf)
        planned = np.array([call.arrival_min for call in calls]) if calls else np.zeros(len(none))
        deadlines = np.array([call.deadline_min or np.inf for call in calls]) if calls else none
        return cls(planned, deadlines, within_min or np.inf, none)

    @property
    def due_min(self) -> Array:
        return np.minimum(self.deadline_min, self.within_min)

    @property
    def missed(self) -> NDArray[np.bool_]:
        """The vessels that no fleet gets away in time."""
        return np.asarray(np.isfinite(self.due_min) & np.isfinite(self.stand_in_min))

    @property
    def aim_min(self) -> Array:
        return np.where(np.isfinite(self.stand_in_min), self.stand_in_min, self.due_min)

    def past_due_min(self, trial: Trial) -> Array:
        """For each episode and vessel; below 0 if it is early."""
        return np.maximum(trial.finish_min - self.deadline_min, trial.cleared_min - self.within_min)

    def past_aim_min(self, trial: Trial) -> Array:
        stands_in = np.isfinite(self.stand_in_min)
        past = np.where(stands_in, trial.finish_min - self.stand_in_min, self.past_due_min(trial))
        return np.maximum(past, trial.finish_min - self.held_min)

    def met_share(self, trial: Trial) -> float:
        return float((self.past_aim_min(trial) <= 0).all(axis=1).mean())

    def within_reach(self, ample: Trial, share: float) -> Goals:
        """Goals that are all met in that share of the episodes played with trucks to spare."""
        stays = likely(ample.finish_min - self.planned_min, (1 + CONFIDENCE) / 2)
        near, latest = self.planned_min + NEAR_ENOUGH * stays, ample.finish_min.max(axis=0)
        stand_in = np.where(np.isfinite(self.due_min), np.inf, near)
        goals = Goals(self.planned_min, self.deadline_min, self.within_min, stand_in)
        while goals.met_share(ample) < share:
            misses = (goals.past_aim_min(ample) > 0).mean(axis=0)
            # Our own stand-ins give way before any deadline does.
            worst = (misses + (misses > 0) * np.isfinite(stand_in)).argmax()
            stand_in[worst] = (latest if np.isfinite(stand_in[worst]) else near)[worst]
        return goals
