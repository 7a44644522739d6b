"""The published runs that ship in the package, and the policies named after their solvers."""

from functools import cache
from pathlib import Path
from typing import Literal, cast

from pydantic import BaseModel

from moo_dispatch.experiments.records import Run
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.policies.base import Member, Policy, even_preferences
from moo_dispatch.policies.portfolio import Portfolio
from moo_dispatch.policies.scorer import Scorer
from moo_dispatch.solvers.general import adapted
from moo_dispatch.terminal.model import SCENARIOS
from moo_dispatch.terminal.scenario import Scenario

FOLDER = Path(__file__).parent.parent / "published"
GENERAL = "pamoo-es-general"
INDEX = "index.json"
STORE = RunStore(FOLDER)


class Index(BaseModel):
    format_version: Literal[1] = 1
    policies: dict[str, str]  # a solver's name, and the run that it stands for


@cache
def shipped() -> dict[str, str]:
    return Index.model_validate_json((FOLDER / INDEX).read_bytes()).policies


def shipped_members(name: str) -> list[Member]:
    return STORE.members(STORE.get(shipped()[name]))


def general_policy(scenario: Scenario) -> Scorer:
    return adapted(cast("Scorer", shipped_members(GENERAL)[0].policy), scenario)


def shipped_policy(name: str, scenario: Scenario | None = None) -> Policy:
    """One policy, whatever the solver's front is made of. If it has a front, it takes a preference.

    Away from the terminal that it was trained on, `pamoo-es` means the general one.
    """
    elsewhere = scenario and scenario != SCENARIOS["pareto"].resized(scenario.trucks)
    if scenario and (name == GENERAL or (name == "pamoo-es" and elsewhere)):
        return general_policy(scenario)
    members = shipped_members(name)
    first = members[0]
    if len(members) == 1:
        return first.policy
    if first.preference is None:  # a population, from the least idle time to the most
        return Portfolio(members[::-1])
    if members == [Member(first.policy, weight) for weight in even_preferences(len(members))]:
        return first.policy
    return Portfolio(members)


def published_runs() -> list[Run]:
    """Those of the `pareto` scenario."""
    return [run for run in map(STORE.get, sorted(STORE.keys())) if not run.job.get("mix")]
