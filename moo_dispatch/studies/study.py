"""A study: runs, and the outputs to make from them. Every experiment is one."""

import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, PositiveInt, PrivateAttr, ValidationError, model_validator

from moo_dispatch.errors import InputError, look_up
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.experiments.profiles import PROFILES, RULE_ENTRIES, Entry, Profile, ProfileName
from moo_dispatch.experiments.runner import with_bases
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.files import failing_as
from moo_dispatch.problems.registry import suite_problems
from moo_dispatch.reading.scenarios import is_file
from moo_dispatch.studies.outputs.kinds import AnyOutput
from moo_dispatch.studies.plan import Plan
from moo_dispatch.studies.runs import RunSpec, Scope

FOLDER = Path(__file__).parent
MAX_BYTES = 2**20
MAX_JOBS = 10_000


class Study(Scope):
    format_version: Literal[1]
    title: str
    profiles: dict[ProfileName, Scope] = {}
    equal_budget: PositiveInt | None = None  # for every solver that builds on no other
    solver_settings: dict[str, dict[str, Any]] = {}  # for each job of that name, bases included
    runs: dict[str, RunSpec] = Field(max_length=100)
    outputs: list[AnyOutput] = Field(default=[], max_length=100)
    _folder: Path = PrivateAttr(default=Path())  # that its files' paths start from

    @model_validator(mode="after")
    def _outputs_fit_the_runs(self) -> Self:
        if len({output.file.lower() for output in self.outputs}) < len(self.outputs):
            raise ValueError("two outputs have the same file")
        for output in self.outputs:
            for row in output.rows:
                if row.run not in self.runs:
                    raise ValueError(f"{output.file} uses the run {row.run!r}, which isn't in runs")
                if row.at and row.at not in self.runs[row.run].read_at:
                    raise ValueError(f"{output.file} needs {row.at} in {row.run}'s read_at")
        return self

    def scope(self, profile: ProfileName, spec: RunSpec | None = None) -> Scope:
        """Each of these overrides the last: the study, its profile, the run, the run's profile."""
        fields: dict[str, Any] = {}
        for layer in (self, self.profiles.get(profile), spec, spec and spec.profiles.get(profile)):
            given = layer.model_fields_set & set(Scope.model_fields) if layer else set()
            fields |= {name: getattr(layer, name) for name in given}
        for name in ("scenario", "work_list"):
            if isinstance(path := fields.get(name), str) and is_file(path):
                fields[name] = str(self._folder / path)
        return Scope(**fields)

    def _equalised(self, entries: dict[str, Entry]) -> dict[str, Entry]:
        return entries | {
            name: entry._replace(budget=self.equal_budget)
            for name, entry in entries.items()
            if self.equal_budget and not entry.solver.builds_on
        }

    def _set_up(self, job: Job) -> Job:
        bases = tuple(map(self._set_up, job.bases))
        stands_in = any(base.name == job.name for base in bases)  # it only replays that base
        changes = {} if stands_in else self.solver_settings.get(job.name, {})
        return replace(job.with_settings(changes), bases=bases)

    def plan(
        self, profile: ProfileName, store: RunStore, reuse_older: bool = False, device: str = "cpu"
    ) -> Plan:
        """Whatever is wrong with the study comes out here, before any training."""
        sizes, entries = look_up("profile", profile, PROFILES)
        built_in = self._equalised(entries) | RULE_ENTRIES
        scopes = {name: self.scope(profile, spec) for name, spec in self.runs.items()}
        count = sum(
            max(1, len(set(scope.trucks)), len(suite_problems(scope.tracks))) * scope.seeds
            + sum(scope.seeds_on.values())
            for scope in scopes.values()
        )
        if count > MAX_JOBS:
            raise InputError(
                f"a study or comparison is limited to {MAX_JOBS:,} runs, not {count:,}"
            )
        plan = Plan(store, self.scope(profile), sizes, scopes, {})
        for name, scope in scopes.items():
            spec = self.runs[name]
            own = self._equalised({name: spec.solver}) if isinstance(spec.solver, Entry) else {}
            with failing_as(f"the run {name!r}", (InputError, ValidationError)):
                chosen = Profile(sizes, built_in | own)
                jobs = [self._set_up(job).on(device) for job in spec.jobs(name, scope, chosen)]
            found = (job.found_in(store, scope.accept_version) for job in jobs)
            plan.jobs[name] = list(found) if reuse_older else jobs
        names = dict.fromkeys(job.name for job in with_bases(plan.all_jobs).values())
        for name in self.solver_settings:
            look_up("solver to set", name, names)
        for output in self.outputs:
            output.check(plan)
        return plan


def read_study(path: Path) -> Study:
    with failing_as(f"can't read the study {path}"):
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"it is larger than {MAX_BYTES >> 20} MB")
        study = Study.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    study._folder = path.parent
    return study


def built_in_studies() -> dict[str, Study]:
    """Those whose runs are published, in the order of their files' numbers."""
    paths = sorted(FOLDER.glob("built_in/*.toml"))
    return {path.stem.partition("-")[2]: read_study(path) for path in paths}


def unpublished_study(name: str) -> Study:
    return read_study(FOLDER / "unpublished" / f"{name}.toml")


def find_studies(name: str) -> dict[str, Study]:
    """By a file's path, a built-in study's name, the name of one of its outputs, or "all"."""
    studies, wanted = built_in_studies(), name.lower().replace(".", "_").replace("-", "_")
    found = {
        own: study
        for own, study in studies.items()
        if wanted in ("all", own.replace("-", "_"), *(output.file for output in study.outputs))
    }
    if not found and not Path(name).suffix:
        raise InputError(
            f"unknown study {name!r}; give a file, all, or one of {', '.join(studies)}"
        )
    return found or {name: read_study(Path(name))}
