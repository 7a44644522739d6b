"""The study behind `pareto` and `compare`, in which users' own solvers and policies may stand."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from moo_dispatch.errors import InputError, look_up, one_line
from moo_dispatch.experiments.naming import find_policy, import_reference, is_reference
from moo_dispatch.experiments.profiles import PROFILES, Entry, Profile, ProfileName
from moo_dispatch.objectives import Objectives
from moo_dispatch.policies.declared import Cost, Declared
from moo_dispatch.policies.own import name_of
from moo_dispatch.policies.rules import RULES
from moo_dispatch.problems.registry import DEFAULT_FEATURES, OWN_FEATURES
from moo_dispatch.solvers.base import merged
from moo_dispatch.solvers.own import Own
from moo_dispatch.solvers.registry import SOLVERS
from moo_dispatch.studies.outputs.comparison import ComparisonFiles
from moo_dispatch.studies.runs import RunSpec
from moo_dispatch.studies.study import Study
from moo_dispatch.terminal.scenario import Scenario

BUDGET_OF_OWN = "gp-nsga2"  # users' solvers may spend as many episodes as this one
Changes = dict[str, dict[str, Any]]  # of settings, by solver


def _own_entry(name: str, target: Any, profile: Profile) -> Entry:
    if isinstance(target, str) and is_reference(target):
        target = import_reference(target)
    elif isinstance(target, str):
        if target not in RULES and not Path(target).suffix:
            look_up("solver", target, profile.entries)
        policy = find_policy(target)
        target = Declared(policy, Cost(0, 0), is_general=True) if target in RULES else policy
    return Entry(Own.of(name, target), profile.entries[BUDGET_OF_OWN].budget)


def _entries(solvers: Iterable[Any] | Mapping[str, Any], profile: Profile) -> dict[str, Entry]:
    named: dict[str, Entry] = {}
    pairs = solvers.items() if isinstance(solvers, Mapping) else ((None, s) for s in solvers)
    for given, target in pairs:
        if isinstance(target, str) and target.lower() in profile.entries:
            named[given or target.lower()] = profile.entries[target.lower()]
            continue
        name = given or (target if isinstance(target, str) else name_of(target))
        if name in profile.entries | named:
            raise InputError(f"two solvers are called {name!r}; give yours a name of its own")
        named[name] = _own_entry(name, target, profile)
    return named


def named_entries(
    solvers: Iterable[Any] | Mapping[str, Any], profile: Profile, features: str | None = None
) -> dict[str, Entry]:
    """Unless a feature set is named, users' own may read any."""
    return {
        name: entry if features or entry.solver.version else entry._replace(features=OWN_FEATURES)
        for name, entry in _entries(
            [solvers] if isinstance(solvers, str) else solvers, profile
        ).items()
    }


def parse_settings(assignments: Iterable[str], solvers: Sequence[str]) -> Changes:
    """Values are TOML's, and a bare word is text.

    >>> parse_settings(["pamoo.ppo.groups=8", "scalarisation=tchebycheff"], ["pamoo"])
    {'pamoo': {'ppo': {'groups': 8}, 'scalarisation': 'tchebycheff'}}
    """
    changes: Changes = {}
    # `ppo` is a solver and a setting, so only those that take part count.
    known = (SOLVERS[name]["quick"].solver for name in map(str.lower, solvers) if name in SOLVERS)
    bases = (base for solver in known for base in solver.builds_on)
    names = sorted({*(solvers or SOLVERS), *bases}, key=len, reverse=True)
    for assignment in assignments:
        path, _, text = (part.strip() for part in assignment.partition("="))
        named = (name for name in names if path.lower().startswith(f"{name.lower()}."))
        solver = next(named, None)
        if not text or not (solver or len(solvers) == 1):
            raise InputError(
                f"--set takes SOLVER.SETTING=VALUE, with one of the solvers, not {assignment!r}"
            )
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            value = text
        for key in reversed(path[len(solver) + 1 if solver else 0 :].split(".")):
            value = {key: value}
        solver = solver or solvers[0]
        changes = merged(changes, {solver.lower() if solver.lower() in SOLVERS else solver: value})
    return changes


def with_own_solvers(study: Study, references: Iterable[str], profile: ProfileName) -> Study:
    """A study file never runs code by itself: its runs may name only these."""
    runs, entries = dict(study.runs), _entries(references, PROFILES[profile])
    for name, spec in study.runs.items():
        if isinstance(solver := spec.solver or name, str) and solver in entries:
            runs[name] = spec.model_copy(update={"solver": entries[solver]})
    return study.model_copy(update={"runs": runs})


def comparison_study(
    solvers: Iterable[Any] | Mapping[str, Any],
    profile: ProfileName,
    budget: int | None = None,
    published: bool = False,
    scenario: Scenario | str = "pareto",
    trucks: Iterable[int] = (),
    objectives: Iterable[str] | None = None,
    features: str | None = None,
    seed: int = 0,
    repeats: int = 1,
) -> Study:
    """A solver is a name or an object; a mapping gives each the name that it has in the tables."""
    entries = named_entries(solvers, look_up("profile", profile, PROFILES), features)
    if not any(entry.solver.trains for entry in entries.values()):
        # Beside the published runs, the seed still says which line of the tables is the user's.
        unused = {"budget": budget, "seed": seed and not (published and entries)}
        for option, given in (unused | {"repeats": repeats > 1 and not entries}).items():
            if given:
                raise InputError(f"--{option} is for training, and nothing here is trained")
    try:
        return Study(
            format_version=1,
            title="Comparison",
            scenario=scenario,
            trucks=list(trucks),
            objectives=None if objectives is None else list(Objectives(objectives)),
            features=features or DEFAULT_FEATURES,
            first_seed=seed,
            seeds=repeats,
            equal_budget=budget,
            runs={name: RunSpec(solver=entry) for name, entry in entries.items()},
            outputs=[ComparisonFiles(published=published)],
        )
    except ValidationError as error:
        raise InputError(one_line(error)) from error
