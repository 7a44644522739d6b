"""Folders of the suite's results: writing them, and checking and merging other people's.

Only records are read. A policy's file is copied, and never loaded.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations, product
from pathlib import Path
from typing import Literal, NamedTuple, Self

from pydantic import BaseModel, Field

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.best_known import best_known
from moo_dispatch.experiments.profiles import Sizes
from moo_dispatch.experiments.published import STORE, SUITE_STUDY, index
from moo_dispatch.experiments.records import Run
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.files import failing_as, write_output
from moo_dispatch.problems.registry import SUITE, SUITE_VERSION, label_of
from moo_dispatch.terminal.model import MODEL_VERSION

MANIFEST = "suite.json"
MAX_RUNS = 10_000
MAX_BYTES = 16 * 2**20  # of a manifest, or of a run's record


class _Listed(BaseModel):
    solver: str = Field(min_length=1, max_length=1000)
    run: str = Field(pattern=r"^[\w-][\w.-]{0,199}$")
    sha256: str


class _Manifest(BaseModel):
    format_version: Literal[1]
    suite_version: int
    runs: list[_Listed] = Field(min_length=1, max_length=MAX_RUNS)


class Entered(NamedTuple):
    """A run, under its name on the leaderboard, and the store that holds it."""

    run: Run
    store: RunStore

    def named(self, label: str) -> Self:
        return self._replace(run=self.run.model_copy(update={"shown_as": label}))

    @property
    def place(self) -> tuple[str | None, int]:
        return label_of(self.run.job.scenario), self.run.seed

    def files(self) -> dict[str, bytes]:
        return self.store.files(self.run)


def published_entries() -> list[Entered]:
    runs = map(STORE.get, index().listed[SUITE_STUDY])
    return [Entered(run, STORE).named(f"{run.solver} (published)") for run in runs]


def _digest(files: dict[str, bytes]) -> str:
    # Git may have changed the line ends on the way.
    content = b"".join(files[name] for name in sorted(files)).replace(b"\r\n", b"\n")
    return hashlib.sha256(content).hexdigest()


def check_on_suite(run: Run) -> None:
    job, label = run.job, label_of(run.job.scenario)
    if label is None:
        raise InputError(f"its scenario, {job.scenario.name}, is not the suite's")
    for what, own, wanted in (
        ("model version", job.model_version, MODEL_VERSION),
        (f"version of {label}", job.problem_version, SUITE[label].version),
        ("list of objectives", job.objectives, list(SUITE[label].objectives)),
    ):
        if own != wanted:
            raise InputError(f"its {what} is {own}, and the suite's is {wanted}")
    if len(run.points) > Sizes().front_size:
        raise InputError(f"it has {len(run.points)} policies, of {Sizes().front_size} at most")
    counts = {len(getattr(point, column)) for point in run.points for column in run.columns}
    if counts != {job.sizes.get("test_episodes")} or not (
        1 < min(counts) <= len(best_known()[label].difficulty)
    ):
        raise InputError("its results are not of the suite's test instances")


def _check_size(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"there is no file {path.name}")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path.name} is larger than {MAX_BYTES >> 20} MB")


def _read_run(store: RunStore, listed: _Listed) -> Entered:
    with failing_as(f"can't rank the run {store.folder / listed.run}"):
        _check_size(store.record_path(listed.run))
        run = store.read(listed.run).model_copy(update={"key": listed.run})
        check_on_suite(run)
        if _digest(store.files(run)) != listed.sha256:
            raise InputError(f"it is damaged or edited, and no longer matches {MANIFEST}")
    return Entered(run, store).named(listed.solver)


def read_entries(folder: Path) -> list[Entered]:
    with failing_as(f"can't rank {folder}", advice="give a folder that `suite` has written"):
        _check_size(folder / MANIFEST)
        manifest = _Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    if manifest.suite_version != SUITE_VERSION:
        raise InputError(
            f"can't rank {folder}: it is of the suite's version {manifest.suite_version}, and "
            f"this release has version {SUITE_VERSION}"
        )
    entered = [_read_run(RunStore(folder / "runs"), listed) for listed in manifest.runs]
    for (label, (problem, seed)), count in Counter((e.run.label, e.place) for e in entered).items():
        if count > 1:
            raise InputError(f"can't rank {folder}: it has {label} twice on {problem}, seed {seed}")
    return entered


def write_entries(entered: Iterable[Entered], folder: Path) -> None:
    """Runs from elsewhere are copied in, so that the folder is whole."""
    store, listed = RunStore(folder / "runs"), []
    for each in entered:
        files, key = each.files(), each.run.key
        digest = _digest(files)
        if key in store and _digest(store.files(store.get(key))) != digest:
            key = f"{key[:180]}-{digest[:8]}"  # the same job, done on another machine
        if key not in store:
            store.add(key, files)
        listed.append(_Listed(solver=each.run.label, run=key, sha256=digest))
    manifest = _Manifest(format_version=1, suite_version=SUITE_VERSION, runs=listed)
    write_output(folder / MANIFEST, manifest.model_dump_json(indent=1))


def _method(run: Run) -> tuple[object, ...]:
    """What must agree for two runs to be of one entry."""
    job, instances = run.job, run.job.sizes["test_episodes"]
    on_all = instances == len(best_known()[str(label_of(job.scenario))].difficulty)
    return job.solver_class, job.solver_version, job.settings, job.features, on_all or instances


def _differ(ours: Entered, theirs: Entered) -> bool:
    first, second = ours.run, theirs.run
    if first.job.scenario != second.job.scenario:
        return _method(first) != _method(second)
    other_results = first.seed == second.seed and first.points != second.points
    return (
        _method(first) != _method(second) or first.job.budget != second.job.budget or other_results
    )


def merge(folders: Sequence[Path]) -> list[Entered]:
    """Runs of one name make one entry, and a repeated run counts once.

    Where folders differ in what the name stands for, each one's entry is named after it.
    """
    by_name: dict[str, dict[Path, list[Entered]]] = {}
    folders = list({folder.resolve(): folder for folder in folders}.values())
    for folder in folders:
        for each in read_entries(folder):
            by_name.setdefault(each.run.label, {}).setdefault(folder, []).append(each)
    are_apart = len({folder.resolve().name for folder in folders}) == len(folders)
    merged: dict[tuple[object, ...], Entered] = {}
    for name, parts in by_name.items():
        pairs = (pair for both in combinations(parts.values(), 2) for pair in product(*both))
        clash = any(_differ(*pair) for pair in pairs)
        for folder, part in parts.items():
            label = f"{name} ({folder.resolve().name if are_apart else folder})" if clash else name
            if clash and label in by_name:
                raise InputError(f"two different entries are called {label}; rename {folder}")
            for each in part:
                merged.setdefault((label, each.place), each.named(label))
    return list(merged.values())
