"""Measurements that replay a run's policies. Each is kept, so an interrupted command goes on."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.experiments.store import Artefact, RunStore
from moo_dispatch.files import failing_as, write_whole
from moo_dispatch.sources import source_digest
from moo_dispatch.workers.scheduling import Resources, work_through

Rows = list[dict[str, Any]]
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Measurement:
    """`measure(job, members, *arguments)`, on the finished run of `job`."""

    measure: Callable[..., Rows]
    job: Job
    arguments: tuple[Any, ...]

    def path(self, store: RunStore) -> Path:
        """Beside an older run, what older code measured is reused too."""
        words = "-".join(map(str, (self.measure.__name__, *self.arguments)))
        name = re.sub(r"[^\w.-]+", "_", words)
        own = store.folder / self.job.key / f"{name}-{source_digest('analysis')}.json"
        older = sorted(own.parent.glob(f"{name}-{'?' * 16}.json")) if self.job.stored_as else []
        return older[0] if older and not own.exists() else own

    def measured(self, artefact: Artefact) -> Iterator[bytes]:
        """On a worker: the file's content."""
        job = self.job
        labels = {"solver": job.name, "trucks": job.scenario.trucks, "seed": job.seed}
        rows = self.measure(job, artefact.members(job.device), *self.arguments)
        record = {"format_version": FORMAT_VERSION, "rows": [labels | row for row in rows]}
        yield json.dumps(record).encode()

    def rows(self, store: RunStore) -> Rows:
        path = self.path(store)
        with failing_as(f"can't read the measurement {path}"):
            record = json.loads(path.read_bytes())
            if record["format_version"] != FORMAT_VERSION:
                raise InputError(f"this release reads format version {FORMAT_VERSION} only")
            return list(record["rows"])


@dataclass(eq=False)
class _Measuring:
    measurement: Measurement
    store: RunStore

    @property
    def label(self) -> str:
        return f"{self.measurement.measure.__name__} of {self.measurement.job.label}"

    def ready(self) -> bool:
        return True

    def work(self) -> Callable[[], Iterator[bytes]]:
        return partial(self.measurement.measured, self.store.artefact(self.measurement.job.key))

    def receive(self, message: bytes) -> bool:
        write_whole(self.measurement.path(self.store), message)
        return True


def make_measurements(
    measurements: Sequence[Measurement], store: RunStore, resources: Resources
) -> None:
    """Those that the store doesn't have yet."""
    by_path = {each.path(store): each for each in measurements}
    missing = [_Measuring(each, store) for path, each in by_path.items() if not path.exists()]
    list(work_through(missing, resources))


def gather(measurements: Sequence[Measurement], store: RunStore) -> pd.DataFrame:
    return pd.DataFrame(row for each in measurements for row in each.rows(store))
