"""Which runs a folder's tables were made from."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from moo_dispatch.errors import InputError, look_up
from moo_dispatch.experiments.entries import MANIFEST, read_entries
from moo_dispatch.experiments.profiles import Sizes
from moo_dispatch.experiments.records import Run
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.files import failing_as

CONTENTS = "comparison.json"


class Contents(BaseModel):
    format_version: Literal[1] = 1
    runs: list[str]
    published: list[str] = []
    test_episodes: int = Sizes().test_episodes

    def load(self, store: RunStore, published_store: RunStore) -> list[Run]:
        runs = list(map(store.get, self.runs))
        for run in map(published_store.get, self.published):
            # Its curve is on another number of instances, so it would mislead beside the others.
            changes = {"shown_as": f"{run.solver} (published)", "curve": []}
            runs.append(run.on_first(self.test_episodes).model_copy(update=changes))
        return runs


def labelled(runs: Sequence[Run]) -> list[Run]:
    """Runs of one solver that differ in more than fleet and seed get labels that differ."""
    kinds: dict[str, list[Any]] = {}
    named: list[Run] = []
    for run in sorted(runs, key=lambda run: len(run.job.builds_on)):
        job, size = run.job, run.job.sizes["front_size"]
        notes = [f"{job.features} features"] * (len({r.job.features for r in runs}) > 1)
        notes += [f"{size} preferences"] * (size != Sizes().front_size)
        stem = run.solver + (f" ({', '.join(notes)})" if notes else "")
        bases = [other.label for other in named if other.key in job.builds_on]
        kind = [job.solver_version, job.settings, job.budget, job.sizes, job.mix, bases]
        known = kinds.setdefault(stem, [])
        known += [kind] * (kind not in known)
        suffix = f" ({known.index(kind) + 1})" * bool(known.index(kind))
        named.append(run.model_copy(update={"shown_as": stem + suffix}))
    return named


def _of_one_problem(runs: Sequence[Run], scenario: str | None) -> list[Run]:
    """The commonest problem on that scenario; by default on `pareto`, or else on any."""
    problems: dict[tuple[Any, ...], list[Run]] = {}
    for run in runs:
        on = run.job.scenario
        problems.setdefault((on.name, on.cranes, on.tasks, run.minimised), []).append(run)
    if scenario:
        look_up("scenario", scenario, dict.fromkeys(name for name, *_ in problems))
    best = max(problems, key=lambda p: (p[0] == (scenario or "pareto"), len(problems[p])))
    return problems[best]


def read_comparison(folder: Path, scenario: str | None = None) -> list[Run]:
    """The runs of the folder's last comparison; or those of one problem, of a suite or studies."""
    store, path = RunStore(folder / "runs"), folder / CONTENTS
    if not store.keys():
        raise InputError(f"{folder} has no runs; give the --out folder of pareto, suite or study")
    if (folder / MANIFEST).exists() and not path.exists():
        return _of_one_problem([each.run for each in read_entries(folder)], scenario)
    if not path.exists():
        runs = labelled(_of_one_problem(list(map(store.get, store.keys())), scenario))
        # Where a run was trained again by newer code, one stands for both.
        return list({(run.label, run.trucks, run.seed): run for run in runs}.values())
    with failing_as(f"can't read {path}"):
        contents = Contents.model_validate_json(path.read_bytes())
    return _of_one_problem(contents.load(store, store), scenario)
