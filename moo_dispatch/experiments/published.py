"""The published runs, and the shipped policies that are named after some of them."""

from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.records import Run
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.policies.base import Member, Policy
from moo_dispatch.policies.portfolio import Portfolio

INDEX = "index.json"
CLONE = Path(__file__).parents[2]
IN_CLONE = (CLONE / "pyproject.toml").exists()
_PACKED = Path(__file__).parents[1] / "published"  # building a wheel puts part of the store here
STORE = RunStore(_PACKED if (_PACKED / INDEX).exists() else CLONE / "results" / "paper" / "runs")
SUITE_STUDY = "suite"
ALIASES = {"pamoo-es-general": "pamoo-es"}


class Index(BaseModel):
    format_version: Literal[2] = 2
    policies: dict[str, str] = {}  # a shipped policy's name, and its run
    listed: dict[str, list[str]] = {}  # by study, the runs that `--published` may show

    @property
    def shipped(self) -> dict[str, str]:
        return {alias: self.policies[name] for alias, name in ALIASES.items()} | self.policies


@cache
def index() -> Index:
    return Index.model_validate_json((STORE.folder / INDEX).read_bytes())


def shipped() -> dict[str, str]:
    return index().shipped


def published_runs() -> list[Run]:
    return list(map(STORE.get, sorted({key for keys in index().listed.values() for key in keys})))


def shipped_policy(name: str) -> Policy:
    """One policy, whatever the run's front is made of. If it has a front, it takes a preference."""
    artefact = STORE.artefact(shipped()[name])
    members, objectives = artefact.members(), artefact.run.minimised
    first = members[0]
    even = [Member(first.policy, weights) for weights in objectives.even(len(members))]
    if len(members) == 1 or members == even:
        return first.policy
    if [each.is_time for each in objectives.each] != [True, False]:
        raise InputError(f"no preference picks one of {name}'s policies; give one's file instead")
    if first.preference is None:  # a population, from the least time to the most
        return Portfolio(members[::-1])
    return Portfolio(members)
