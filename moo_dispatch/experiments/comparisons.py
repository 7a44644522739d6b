"""A comparison: which jobs it takes, and which runs a folder's tables were made from."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from moo_dispatch.errors import InputError, look_up, one_line
from moo_dispatch.experiments import published
from moo_dispatch.experiments.jobs import Job, plan_job
from moo_dispatch.experiments.naming import find_policy, import_reference, is_reference
from moo_dispatch.experiments.profiles import PROFILES, Entry, Profile, Sizes
from moo_dispatch.experiments.records import Run
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.files import write_output
from moo_dispatch.policies.own import name_of
from moo_dispatch.policies.rules import RULES
from moo_dispatch.solvers.own import Own
from moo_dispatch.terminal.model import SCENARIOS
from moo_dispatch.terminal.scenario import Scenario

MAX_JOBS = 10_000
MAX_TASKS = 20_000  # training and scoring hold a whole batch of instances at once
_CONTENTS = "comparison.json"


def own_entry(name: str, target: Any, profile: Profile) -> Entry:
    """For what isn't one of the profile's solvers. It may spend as many episodes as GP."""
    if isinstance(target, str) and is_reference(target):
        target = import_reference(target)
    elif isinstance(target, str):
        if target not in RULES and not Path(target).suffix:
            look_up("solver", target, profile.entries)
        target = find_policy(target)
    return Entry(Own.of(name, target), profile.entries["gp-nsga2"].budget)


def plan_comparison(
    solvers: Iterable[Any] | Mapping[str, Any],
    profile: str,
    fleets: Iterable[int],
    seeds: Iterable[int],
    features: str = "extended",
    budget: int | None = None,
    scenario: Scenario = SCENARIOS["pareto"],
) -> list[Job]:
    """Every solver with every fleet and seed.

    A solver is a name or an object; a mapping gives each the name that it has in the tables.
    """
    if scenario.tasks > MAX_TASKS:
        raise InputError(f"a comparison is limited to {MAX_TASKS:,} tasks, not {scenario.tasks:,}")
    chosen, named = look_up("profile", profile, PROFILES), dict[str, Entry]()
    pairs = solvers.items() if isinstance(solvers, Mapping) else ((None, s) for s in solvers)
    for given, target in pairs:
        built_in = isinstance(target, str) and target.lower() in chosen.entries
        name = given or (name_of(target) if not isinstance(target, str) else target)
        name = name.lower() if built_in and not given else name
        if not built_in and name in chosen.entries | named:
            raise InputError(f"two solvers are called {name!r}; give yours a name of its own")
        named[name] = (
            chosen.entries[target.lower()] if built_in else own_entry(name, target, chosen)
        )
    entries = {
        name: entry._replace(budget=budget) if budget and not entry.solver.builds_on else entry
        for name, entry in (chosen.entries | named).items()
    }
    combinations = list(product(dict.fromkeys(fleets), named, seeds))
    if len(combinations) > MAX_JOBS:
        raise InputError(f"a comparison is limited to {MAX_JOBS:,} runs, not {len(combinations):,}")
    return [
        plan_job(name, Profile(chosen.sizes, entries), scenario.resized(n), features, seed)
        for n, name, seed in combinations
    ]


def find_published(fleets: Sequence[int], features: str) -> list[str]:
    runs = [run for run in published.published_runs() if run.job["features"] == features]
    have = sorted({run.trucks for run in runs})
    for trucks in sorted(set(fleets) - set(have)):
        raise InputError(
            f"with {features} features, runs are published for {', '.join(map(str, have))} trucks, "
            f"not {trucks}"
        )
    return [run.key for run in runs if run.trucks in fleets]


class Contents(BaseModel):
    format_version: Literal[1] = 1
    runs: list[str]
    published: list[str] = []
    test_episodes: int = Sizes().test_episodes


class Request(NamedTuple):
    jobs: list[Job]
    published: list[str]
    test_episodes: int

    @classmethod
    def of(
        cls,
        solvers: Iterable[Any] | Mapping[str, Any],
        profile: str,
        fleets: Sequence[int],
        seeds: Sequence[int],
        features: str,
        budget: int | None,
        with_published: bool,
        scenario: Scenario = SCENARIOS["pareto"],
    ) -> "Request":
        if with_published and scenario != SCENARIOS["pareto"].resized(scenario.trucks):
            raise InputError("runs are published for the pareto scenario only")
        jobs = plan_comparison(solvers, profile, fleets, seeds, features, budget, scenario)
        keys = find_published(fleets, features) if with_published else []
        if not jobs and not keys:
            raise InputError("a comparison needs at least one solver, fleet and seed")
        return cls(jobs, keys, PROFILES[profile].sizes.test_episodes)

    def on(self, device: str) -> "Request":
        return self._replace(jobs=[job.on(device) for job in self.jobs])

    def record(self, folder: Path) -> list[Run]:
        """Once the jobs are done. Published runs are copied in, so that the folder is whole."""
        for key in self.published:
            published.STORE.copy(key, RunStore(folder / "runs"))
        contents = Contents(
            runs=[job.key for job in self.jobs],
            published=self.published,
            test_episodes=self.test_episodes,
        )
        write_output(folder / _CONTENTS, contents.model_dump_json(indent=2).encode())
        return read_comparison(folder)


def _labelled(runs: Sequence[Run]) -> list[Run]:
    """Runs of one solver that differ in more than fleet and seed get labels that differ."""
    kinds: dict[str, list[Any]] = {}
    labelled: list[Run] = []
    for run in sorted(runs, key=lambda run: len(run.job["builds_on"])):
        size, features = run.job["sizes"]["front_size"], run.job["features"]
        notes = [f"{features} features"] * (len({r.job["features"] for r in runs}) > 1)
        notes += [f"{size} preferences"] * (size != Sizes().front_size)
        stem = run.solver + (f" ({', '.join(notes)})" if notes else "")
        bases = [other.label for other in labelled if other.key in run.job["builds_on"]]
        kind = [
            run.job["settings"],
            run.job["budget"],
            run.job["sizes"],
            run.job.get("mix") or [],
            bases,
        ]
        known = kinds.setdefault(stem, [])
        known += [kind] * (kind not in known)
        suffix = f" ({known.index(kind) + 1})" * bool(known.index(kind))
        labelled.append(run.model_copy(update={"shown_as": stem + suffix}))
    return labelled


def _of_one_scenario(runs: Sequence[Run], wanted: str | None) -> list[Run]:
    by_name: dict[str, list[Run]] = {}
    for run in runs:
        by_name.setdefault(run.job["scenario"]["name"], []).append(run)
    if wanted is None:
        return by_name.get("pareto") or max(by_name.values(), key=len, default=[])
    return look_up("scenario", wanted, by_name)


def read_comparison(folder: Path, scenario: str | None = None) -> list[Run]:
    """The runs of the folder's last comparison; or, in a folder of studies, those of a scenario."""
    store, path = RunStore(folder / "runs"), folder / _CONTENTS
    if not path.exists():
        runs = _labelled(_of_one_scenario(list(map(store.get, store.keys())), scenario))
        if not runs:
            raise InputError(f"{folder} has no runs; give the --out folder of pareto or study")
        # Where a run was trained again by newer code, one stands for both.
        return list({(run.label, run.trucks, run.seed): run for run in runs}.values())
    try:
        contents = Contents.model_validate_json(path.read_bytes())
    except ValueError as error:
        raise InputError(f"can't read {path}: {one_line(error)}") from error
    runs = [store.get(key) for key in contents.runs]
    for run in map(store.get, contents.published):
        # Its curve is on another number of instances, so it would mislead beside the others.
        changes = {"shown_as": f"{run.solver} (published)", "curve": []}
        runs.append(run.on_first(contents.test_episodes).model_copy(update=changes))
    return _of_one_scenario(runs, scenario)
