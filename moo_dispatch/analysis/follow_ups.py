"""Measurements that replay a run's policies. Each is kept, so an interrupted command goes on."""

import json
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from typing import Any
from uuid import uuid4

import pandas as pd

from moo_dispatch.experiments.jobs import Job
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.policies.base import Member
from moo_dispatch.sources import source_digest

Rows = list[dict[str, Any]]
FORMAT_VERSION = 1


def _measure(
    store: RunStore, measure: Callable[..., Rows], job: Job, arguments: Sequence[Any]
) -> Rows:
    name = "-".join(map(str, (measure.__name__, *arguments, source_digest("analysis"))))
    path = store.folder / job.key / f"{name}.json"
    if not path.exists():
        members: list[Member] = store.members(store.get(job.key))
        labels = {"solver": job.name, "trucks": job.scenario.trucks, "seed": job.seed}
        rows = [labels | row for row in measure(job, members, *arguments)]
        draft = path.with_name(f".draft-{uuid4().hex}")
        draft.write_text(json.dumps({"format_version": FORMAT_VERSION, "rows": rows}))
        draft.replace(path)
    return list(json.loads(path.read_text())["rows"])


def follow_up(
    pool: Executor, store: RunStore, measure: Callable[..., Rows], job: Job, *arguments: Any
) -> Future[Rows]:
    """Start `measure(job, members, *arguments)` on the finished run of `job`."""
    return pool.submit(_measure, store, measure, job, arguments)


def gather(futures: Sequence[Future[Rows]]) -> pd.DataFrame:
    return pd.DataFrame(row for future in futures for row in future.result())
