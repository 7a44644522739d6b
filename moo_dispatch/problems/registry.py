"""The named problems."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from moo_dispatch.objectives import DEFAULT_OBJECTIVES, Objectives
from moo_dispatch.terminal.model import SCENARIOS
from moo_dispatch.terminal.scenario import Scenario

DEFAULT_FEATURES = "extended"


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


PROBLEMS = {
    problem.name: problem
    for problem in [
        ProblemDefinition(SCENARIOS["pareto"]),
        *(ProblemDefinition(SCENARIOS[f"config-{number}"]) for number in range(1, 7)),
    ]
}


def problem_of(scenario: Scenario, objectives: Iterable[str] | None = None) -> ProblemDefinition:
    """The problem of that name at this size, or else idle time against empty distance."""
    named = PROBLEMS.get(scenario.name) or ProblemDefinition(scenario)
    chosen = named.objectives if objectives is None else Objectives(objectives)
    return replace(named, scenario=scenario, objectives=chosen)
