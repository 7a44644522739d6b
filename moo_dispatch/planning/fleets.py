"""Sizing a fleet: a sweep of fleets and ways to dispatch, then the fewest trucks that will do."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from moo_dispatch.errors import InputError
from moo_dispatch.metrics.intervals import half_width
from moo_dispatch.planning.trials import TODAY, Dispatching, Trial, try_fleet, ways_to_dispatch
from moo_dispatch.terminal.scenario import MAX_TRUCKS, Scenario
from moo_dispatch.terminal.seeds import Stream

TRUCKS_PER_CRANE = (1, 1.5, 2, 3, 4, 5, 6, 8, 11, 16)
NEAR_ENOUGH = 1.05  # of the earliest finish: the deadline where none is given
TIE = 1.005  # finishing times this close count as equal, and less driving decides
SWEPT_TASKS = 64_000  # for each point of the sweep; a long list varies less from run to run
MAX_FLEETS = 100


@dataclass(frozen=True)
class FleetPlan:
    scenario: Scenario
    sweep: list[Trial]
    deadline_min: float
    deadline_given: bool
    chosen: Trial  # the recommendation or, if no fleet will do, the one that comes nearest
    today: Trial  # dedicated dispatching with that fleet
    today_trucks: int | None  # the fewest with which dedicated dispatching would do
    one_more: Trial
    seed: int

    @property
    def recommended_trucks(self) -> int | None:
        return self.chosen.trucks if self.chosen.likely_finish_min <= self.deadline_min else None

    @property
    def one_more_truck_saves_min(self) -> tuple[float, float]:
        """The mean over paired episodes, and its 95% interval's half width."""
        saved = self.chosen.episodes["finish_min"] - self.one_more.episodes["finish_min"]
        return float(saved.mean()), half_width(saved)

    @property
    def bottleneck(self) -> tuple[str, str | None, float]:
        """Its kind and name, and the share of the time that more trucks would save, or it works."""
        best = min(trial.episodes["finish_min"].median() for trial in self.sweep)
        saving = 1 - best / self.chosen.episodes["finish_min"].median()
        if saving > 2 * (NEAR_ENOUGH - 1):
            return "trucks", None, float(saving)
        busy = {"quay crane": self.chosen.cranes.mean(), "block": self.chosen.blocks.mean()}
        kind = max(busy, key=lambda kind: busy[kind].max())
        return kind, str(busy[kind].idxmax()), float(busy[kind].max())


def _best(trials: Sequence[Trial]) -> Trial:
    earliest = min(trial.likely_finish_min for trial in trials)
    tied = [trial for trial in trials if trial.likely_finish_min <= TIE * earliest]
    return min(tied, key=lambda trial: (trial.trucks, trial.episodes["empty_km"].mean()))


def _fewest(
    fleets: Sequence[int],
    lowest: int,
    guess: int,
    finish_min: Callable[[int], float],
    deadline: float,
) -> int | None:
    """Start from the sweep's guess, go up until the deadline holds, then halve the way down."""
    upper = next((n for n in fleets if n >= guess and finish_min(n) <= deadline), None)
    if upper is None:
        return None
    lower = next((n + 1 for n in fleets[::-1] if n < upper and finish_min(n) > deadline), lowest)
    return lower + bisect_left(range(lower, upper), True, key=lambda n: finish_min(n) <= deadline)


def _check(scenario: Scenario, finish_within_min: float | None, fleets: Sequence[int]) -> None:
    if scenario.work is None:
        raise InputError("a plan needs a work list")
    if finish_within_min is not None and not 0 < finish_within_min < np.inf:
        raise InputError(
            f"--finish-within must be a positive number of minutes, not {finish_within_min}"
        )
    if len(fleets) > MAX_FLEETS:
        raise InputError(f"a plan is limited to {MAX_FLEETS} fleet sizes")


def plan_fleet(
    scenario: Scenario,
    finish_within_min: float | None = None,
    fleets: Sequence[int] = (),
    episodes: int | None = None,
    seed: int = 0,
    workers: int = 1,
) -> FleetPlan:
    """The sweep picks a way to dispatch. The fleet is sized on other noise, four times as much."""
    _check(scenario, finish_within_min, fleets)
    most, lowest = min(scenario.tasks, MAX_TRUCKS), min(fleets, default=1)
    usual = (min(round(share * scenario.working_cranes), most) for share in TRUCKS_PER_CRANE)
    sized = {trucks: scenario.resized(trucks) for trucks in sorted(set(fleets or usual))}
    count = episodes or int(np.clip(SWEPT_TASKS // scenario.tasks, 4, 32))

    def sweep_fleet(fleet: Scenario) -> list[Trial]:
        return [
            try_fleet(fleet, way, count, seed, Stream.VALIDATION) for way in ways_to_dispatch(fleet)
        ]

    @cache
    def confirm(way: Dispatching, trucks: int) -> Trial:
        return try_fleet(scenario.resized(trucks), way, 4 * count, seed, Stream.TEST)

    def likely_finish_min(way: Dispatching, trucks: int) -> float:
        return confirm(way, trucks).likely_finish_min

    def size(trials: Sequence[Trial]) -> tuple[Dispatching, int, int | None]:
        """The way to dispatch, the sweep's fleet for it, and the fewest trucks if any will do."""
        in_time = [trial for trial in trials if trial.likely_finish_min <= deadline]
        fewest = min((trial.trucks for trial in in_time), default=0)
        cheapest = _best([trial for trial in in_time if trial.trucks == fewest] or trials)
        # On other noise the cheapest may just miss, where the quickest would not.
        for start in (cheapest, _best(trials)):
            finish_min = partial(likely_finish_min, start.way)
            if found := _fewest(list(sized), lowest, start.trucks, finish_min, deadline):
                break
        return start.way, start.trucks, found

    pool = ThreadPoolExecutor(workers)  # the compiled loop lets go of the interpreter's lock
    try:
        sweep = [trial for trials in pool.map(sweep_fleet, sized.values()) for trial in trials]
        quickest = _best(sweep)
        deadline = finish_within_min or NEAR_ENOUGH * likely_finish_min(
            quickest.way, quickest.trucks
        )
        todays = [trial for trial in sweep if trial.way.name == TODAY]
        (way, nearest, found), (today, _, today_trucks) = pool.map(size, (sweep, todays))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    if today_trucks and today_trucks < (found or np.inf):
        way, found = today, today_trucks
    trucks = found or nearest
    return FleetPlan(
        scenario,
        sweep,
        deadline,
        finish_within_min is not None,
        confirm(way, trucks),
        confirm(today, trucks),
        today_trucks,
        confirm(way, min(trucks + 1, MAX_TRUCKS)),
        seed,
    )
