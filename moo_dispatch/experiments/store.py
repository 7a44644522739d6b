"""The run store: a folder per finished run, which appears whole or not at all."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat

from moo_dispatch.errors import InputError, one_line
from moo_dispatch.experiments.policy_files import can_save, load_policy, save_policy
from moo_dispatch.files import make_writable_folder, write_whole
from moo_dispatch.metrics.fronts import Box, Points
from moo_dispatch.metrics.indicators import hypervolume
from moo_dispatch.policies.base import Member, Policy

FORMAT_VERSION = 1
_RECORD = "run.json"


class Point(BaseModel):
    """One member of a front, with its objectives on each test instance."""

    policy: str  # its file, or nothing for Python code, which is never stored
    preference: float | None
    idle_min_per_qc: list[FiniteFloat]
    empty_m_per_task: list[FiniteFloat]


class Stage(BaseModel):
    """A point of the anytime curve."""

    episodes: int
    seconds: float
    hypervolume: float
    share: float | None = None  # of the training, that this stage stands for
    front: list[tuple[float, float]] | None = None  # means over all the test instances


class Run(BaseModel):
    """`episodes` and `seconds` are the cost of training, that of the runs built on included."""

    format_version: int = FORMAT_VERSION
    key: str
    job: dict[str, Any]
    box: Box
    episodes: int
    seconds: float
    curve: list[Stage]
    points: list[Point]
    shown_as: str | None = Field(default=None, exclude=True)

    @property
    def label(self) -> str:
        return self.shown_as or self.solver

    @property
    def solver(self) -> str:
        return str(self.job["solver"])

    @property
    def trucks(self) -> int:
        return int(self.job["scenario"]["trucks"])

    @property
    def seed(self) -> int:
        return int(self.job["seed"])

    @property
    def hypervolume(self) -> float:
        return hypervolume(self.box.normalise(self.front))

    @property
    def objectives(self) -> Points:
        """Shape (points, instances, objectives)."""
        return np.array([[p.idle_min_per_qc, p.empty_m_per_task] for p in self.points]).swapaxes(
            1, 2
        )

    @property
    def front(self) -> Points:
        return np.asarray(self.objectives.mean(axis=1))

    def on_first(self, instances: int) -> "Run":
        """As if it had been scored on fewer test instances."""
        names = ("idle_min_per_qc", "empty_m_per_task")
        points = [
            point.model_copy(update={name: getattr(point, name)[:instances] for name in names})
            for point in self.points
        ]
        return self.model_copy(update={"points": points})


@dataclass(frozen=True)
class RunStore:
    folder: Path

    def keys(self, prefix: str = "") -> list[str]:
        """Oldest first."""
        records = sorted(self.folder.glob(f"[!.]*/{_RECORD}"), key=lambda p: (p.stat().st_mtime, p))
        return [path.parent.name for path in records if path.parent.name.startswith(prefix)]

    def checkpoint_path(self, key: str) -> Path:
        """Where the run's training is kept until it has finished."""
        make_writable_folder(self.folder)
        return self.folder / f"{key}.checkpoint"

    def find(self, key: str) -> Run | None:
        return self.get(key) if (self.folder / key).exists() else None

    def get(self, key: str) -> Run:
        path = self.folder / key / _RECORD
        try:
            fields = json.loads(path.read_bytes())
            if isinstance(fields, dict) and fields.get("format_version") != FORMAT_VERSION:
                raise InputError(f"this release reads format version {FORMAT_VERSION} only")
            run = Run.model_validate(fields)
            for point in run.points:
                (path.parent / point.policy).stat()
        except (OSError, ValueError) as error:
            raise InputError(
                f"can't read the run {path.parent}: {one_line(error)}; move it away to train again"
            ) from error
        return run

    def members(self, run: Run) -> list[Member]:
        names = {point.policy for point in run.points}
        policies = {name: load_policy(self.folder / run.key / name) for name in names}
        return [Member(policies[point.policy], point.preference) for point in run.points]

    def save(self, run: Run, policies: Sequence[Policy]) -> Run:
        """Store `run` with a policy for each of its points, whose file names are filled in here."""
        draft, final = self.folder / f".draft-{uuid4().hex}", self.folder / run.key
        draft.mkdir()
        try:
            files: dict[int, str] = {}
            for point, policy in zip(run.points, policies, strict=True):
                if not can_save(policy):
                    continue
                if id(policy) not in files:
                    files[id(policy)] = save_policy(policy, draft / f"policy-{len(files)}").name
                point.policy = files[id(policy)]
            write_whole(draft / _RECORD, run.model_dump_json().encode())
            draft.rename(final)
        except OSError as error:
            if not final.exists():  # else another command finished the same run first
                raise InputError(f"can't write to {self.folder}: {one_line(error)}") from error
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        self.checkpoint_path(run.key).unlink(missing_ok=True)
        return run
