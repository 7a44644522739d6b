"""Measurements that replay a run's policies. Each is kept, so an interrupted command goes on."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from moo_dispatch.errors import InputError, one_line
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.experiments.workers import worker_pool
from moo_dispatch.files import write_whole
from moo_dispatch.sources import source_digest

Rows = list[dict[str, Any]]
FORMAT_VERSION = 1


@dataclass(frozen=True)
class FollowUp:
    """`measure(job, members, *arguments)`, on the finished run of `job`."""

    measure: Callable[..., Rows]
    job: Job
    arguments: tuple[Any, ...]

    def path(self, store: RunStore) -> Path:
        """Beside an older run, what older code measured is reused too."""
        name = "-".join(map(str, (self.measure.__name__, *self.arguments)))
        own = store.folder / self.job.key / f"{name}-{source_digest('analysis')}.json"
        older = sorted(own.parent.glob(f"{name}-*.json")) if self.job.stored_as else []
        return older[0] if older and not own.exists() else own

    def carry_out(self, store: RunStore) -> None:
        job = self.job
        labels = {"solver": job.name, "trucks": job.scenario.trucks, "seed": job.seed}
        measured = self.measure(job, store.members(store.get(job.key)), *self.arguments)
        record = {"format_version": FORMAT_VERSION, "rows": [labels | row for row in measured]}
        write_whole(self.path(store), json.dumps(record).encode())

    def rows(self, store: RunStore) -> Rows:
        path = self.path(store)
        try:
            record = json.loads(path.read_bytes())
            if record["format_version"] != FORMAT_VERSION:
                raise InputError(f"this release reads format version {FORMAT_VERSION} only")
            return list(record["rows"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"can't read the measurement {path}: {one_line(error)}") from error


def carry_out(follow_ups: Sequence[FollowUp], store: RunStore, workers: int) -> None:
    """Those that the store doesn't have yet."""
    missing = [each for each in follow_ups if not each.path(store).exists()]
    with worker_pool(workers) as pool:
        for future in [pool.submit(each.carry_out, store) for each in missing]:
            future.result()


def gather(follow_ups: Sequence[FollowUp], store: RunStore) -> pd.DataFrame:
    return pd.DataFrame(row for each in follow_ups for row in each.rows(store))
