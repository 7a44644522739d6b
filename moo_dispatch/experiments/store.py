"""The run store: a folder per finished run, which appears whole or not at all."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from moo_dispatch.errors import InputError, one_line
from moo_dispatch.experiments.policy_files import (
    can_save,
    decode_policy,
    encode_policy,
    read_policy_file,
)
from moo_dispatch.experiments.records import FORMAT_VERSION, Run
from moo_dispatch.files import Stored, failing_as, make_writable_folder, write_whole
from moo_dispatch.learning.devices import on_device
from moo_dispatch.policies.base import Member, Policy

_RECORD = "run.json"


class Artefact(NamedTuple):
    """A run with its policy files, as it travels to and from workers."""

    run: Run
    files: dict[str, Stored]

    @classmethod
    def of(cls, run: Run, policies: Sequence[Policy]) -> Artefact:
        """With a policy for each of the run's points, whose file names are filled in here."""
        files: dict[int, Stored] = {}
        for point, policy in zip(run.points, policies, strict=True):
            if can_save(policy):
                if id(policy) not in files:
                    files[id(policy)] = encode_policy(policy, f"policy-{len(files)}")
                point.policy = files[id(policy)].path
        return cls(run, {file.path: file for file in files.values()})

    def members(self, device: str = "cpu") -> list[Member]:
        if not all(point.policy for point in self.run.points):
            raise InputError(f"{self.run.solver}'s policies are Python code, which is never stored")
        policies = {name: on_device(decode_policy(f), device) for name, f in self.files.items()}
        return [Member(policies[point.policy], point.preference) for point in self.run.points]


@dataclass(frozen=True)
class RunStore:
    folder: Path

    def keys(self, prefix: str = "") -> list[str]:
        """Oldest first."""
        records = self.folder.glob(f"{prefix or '[!.]'}*/{_RECORD}")
        return [path.parent.name for path in sorted(records, key=lambda p: (p.stat().st_mtime, p))]

    def checkpoint_path(self, key: str) -> Path:
        """Where the run's training is kept until it has finished."""
        return self.folder / f"{key}.checkpoint"

    def checkpoint(self, key: str) -> Stored | None:
        try:
            return Stored(str(self.checkpoint_path(key)), self.checkpoint_path(key).read_bytes())
        except FileNotFoundError:
            return None

    def drop_checkpoint(self, key: str) -> None:
        self.checkpoint_path(key).unlink(missing_ok=True)

    def __contains__(self, key: str) -> bool:
        return (self.folder / key).exists()

    def find(self, key: str) -> Run | None:
        return self.get(key) if key in self else None

    def record_path(self, key: str) -> Path:
        return self.folder / key / _RECORD

    def read(self, key: str) -> Run:
        fields = json.loads(self.record_path(key).read_bytes())
        if isinstance(fields, dict) and fields.get("format_version") not in (1, FORMAT_VERSION):
            raise InputError(f"this release reads format versions up to {FORMAT_VERSION}")
        run = Run.model_validate(fields)
        for name in {point.policy for point in run.points} - {""}:
            if Path(name).name != name or not (self.folder / key / name).is_file():
                raise InputError(f"it has no file {name!r}")
        return run

    def get(self, key: str) -> Run:
        advice = "move it away to train again"
        with failing_as(f"can't read the run {self.folder / key}", advice=advice):
            return self.read(key)

    def files(self, run: Run) -> dict[str, bytes]:
        """Its record and its policies."""
        names = {point.policy for point in run.points} - {""} | {_RECORD}
        return {name: read_policy_file(self.folder / run.key / name).content for name in names}

    def artefact(self, key: str) -> Artefact:
        run = self.get(key)
        names = {point.policy for point in run.points} - {""}
        return Artefact(run, {name: read_policy_file(self.folder / key / name) for name in names})

    def members(self, run: Run) -> list[Member]:
        return self.artefact(run.key).members()

    def save(self, artefact: Artefact) -> Run:
        record = artefact.run.model_dump_json(by_alias=True).encode()
        self.add(
            artefact.run.key, {n: f.content for n, f in artefact.files.items()} | {_RECORD: record}
        )
        self.drop_checkpoint(artefact.run.key)
        return artefact.run

    def copy(self, key: str, to: RunStore) -> None:
        """With its policies and measurements, byte for byte."""
        to.add(key, {path.name: path.read_bytes() for path in (self.folder / key).glob("[!.]*")})

    def add(self, key: str, files: dict[str, bytes]) -> None:
        draft, final = self.folder / f".draft-{uuid4().hex}", self.folder / key
        make_writable_folder(draft)
        try:
            for name, content in files.items():
                write_whole(draft / name, content)
            draft.rename(final)
        except (OSError, InputError) as error:
            if not final.exists():  # else another command finished the same run first
                cause = error if isinstance(error, OSError) else error.__cause__
                raise InputError(f"can't write to {final}: {one_line(cause)}") from error
        finally:
            shutil.rmtree(draft, ignore_errors=True)
