"""The named problems."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from moo_dispatch.errors import look_up
from moo_dispatch.objectives import DEFAULT_OBJECTIVES, Objectives
from moo_dispatch.terminal.model import SCENARIOS, THESIS_FLEETS
from moo_dispatch.terminal.scenario import Scenario

DEFAULT_FEATURES = "priced"
OWN_FEATURES = "all"  # what users' own policies and solvers may read, unless another set is named
SUITE_VERSION = 1
BUDGET_TASKS = 700  # on the suite, a budget's episode stands for this many simulated tasks
TRAINING_TASKS = 1_600  # and longer lists are thinned to about this many for training


@dataclass(frozen=True)
class ProblemDefinition:
    """It goes by its scenario's name. Raising its version retires its published runs."""

    scenario: Scenario
    objectives: Objectives = DEFAULT_OBJECTIVES
    version: int = 1
    mix: tuple[Scenario, ...] = ()  # to train on, in place of `scenario` alone
    # Where episodes are long, these cap the profile's numbers of instances.
    test_episodes: int | None = None
    validation_episodes: int | None = None

    @property
    def name(self) -> str:
        return self.scenario.name


def _long(track: str, objectives: str) -> list[ProblemDefinition]:
    return [
        ProblemDefinition(scenario, Objectives(objectives), test_episodes=32, validation_episodes=8)
        for name, scenario in SCENARIOS.items()
        if name.startswith(track)
    ]


TRACKS = {
    "thesis": list(map(ProblemDefinition, THESIS_FLEETS.values())),
    "shift": _long("shift", "turnaround,empty"),
    "day": _long("day", "turnaround,idle,empty"),
}
# The thesis track's problems differ only in their fleets.
SUITE = {
    f"{problem.name}-{problem.scenario.trucks}" if track == "thesis" else problem.name: problem
    for track, problems in TRACKS.items()
    for problem in problems
}
TRACK_OF = {label: track for track in TRACKS for label, p in SUITE.items() if p in TRACKS[track]}
PROBLEMS = {
    problem.name: problem
    for problem in [*map(ProblemDefinition, SCENARIOS.values()), *TRACKS["shift"], *TRACKS["day"]]
}


def suite_problems(names: Iterable[str]) -> dict[str, ProblemDefinition]:
    """Those of these tracks, and those named singly."""
    wanted = {look_up("track or problem", n, {k: k for k in TRACKS | SUITE}) for n in names}
    return {label: each for label, each in SUITE.items() if wanted & {label, TRACK_OF[label]}}


def label_of(scenario: Scenario) -> str | None:
    """Its name in the suite, if it is there."""
    return next((label for label, each in SUITE.items() if each.scenario == scenario), None)


def problem_of(scenario: Scenario, objectives: Iterable[str] | None = None) -> ProblemDefinition:
    """The problem of that name at this size, or else idle time against empty distance."""
    named = PROBLEMS.get(scenario.name) or ProblemDefinition(scenario)
    chosen = named.objectives if objectives is None else Objectives(objectives)
    return replace(named, scenario=scenario, objectives=chosen)
