"""The fixed box in which hypervolume is measured."""

from collections.abc import Iterable
from functools import cache

from moo_dispatch.metrics.fronts import Box
from moo_dispatch.objectives import DEFAULT_OBJECTIVES, Objectives
from moo_dispatch.policies.playing import play_members
from moo_dispatch.policies.rules import rule_sweep
from moo_dispatch.simulator.features import FEATURE_SETS
from moo_dispatch.simulator.outcomes import Outcomes
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import Stream

BOX_EPISODES = 64
DAY_EPISODES = 8  # with calls, episodes are long, and vary less


@cache
def _swept(scenario: Scenario) -> Outcomes:
    episodes = DAY_EPISODES if scenario.operations.calls else BOX_EPISODES
    instances = draw_instances(scenario, Stream.BOX, range(episodes))
    return play_members(rule_sweep(FEATURE_SETS["extended"]), instances)


def fixed_box(scenario: Scenario, objectives: str | Iterable[str] = DEFAULT_OBJECTIVES) -> Box:
    """It depends on the problem alone, so adding a solver changes nobody's score."""
    objectives = Objectives(objectives)
    best = objectives.means(_swept(scenario)).min(axis=0)
    ideal, reference = zip(*((each.ideal, each.reference) for each in objectives.each), strict=True)
    return Box(tuple((best * ideal).tolist()), tuple((best * reference).tolist()))
