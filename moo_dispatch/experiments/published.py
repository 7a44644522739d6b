"""The published runs that ship in the package, and the policies named after their solvers."""

from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from moo_dispatch.experiments.store import Run, RunStore
from moo_dispatch.policies.base import Member, Policy, even_preferences
from moo_dispatch.policies.portfolio import Portfolio

FOLDER = Path(__file__).parent.parent / "published"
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


def shipped_policy(name: str) -> Policy:
    """One policy that takes a preference, whatever the solver's front is made of."""
    members = shipped_members(name)
    first = members[0]
    if first.preference is None:  # a population, from the least idle time to the most
        return Portfolio(members[::-1])
    if members == [Member(first.policy, weight) for weight in even_preferences(len(members))]:
        return first.policy
    return Portfolio(members)


def published_runs() -> list[Run]:
    return [STORE.get(key) for key in sorted(STORE.keys())]
