"""Finding runs that have a job's settings, but were trained by another version of the code."""

import json
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from moo_dispatch.experiments.jobs import Job
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.solvers.own import Own

_PLAIN = ("solver", "class", "budget", "mix", "features", "builds_on", "read_at", "model_version")


def _same_settings(job: Job, stored: dict[str, Any]) -> bool:
    """A setting that is newer than the run counts as having its default there."""
    wanted, stored = json.loads(json.dumps(job.description)), {"read_at": [], "mix": []} | stored
    nested = {"settings": job.solver, "scenario": job.scenario, "sizes": job.sizes}
    try:
        return all(stored[name] == wanted[name] for name in _PLAIN) and all(
            stored[name] == wanted[name]
            or (
                not isinstance(value, Own)
                and TypeAdapter(type(value)).validate_python(stored[name]) == value
            )
            for name, value in nested.items()
        )
    except ValidationError:
        return False


def adopt_older(job: Job, store: RunStore) -> Job:
    """`job`, standing for such a run if the store has one, and none of its own: the newest."""
    job = replace(job, bases=tuple(adopt_older(base, store) for base in job.bases))
    if not (store.folder / job.key).exists():
        for key in reversed(store.keys(job.prefix)):
            if _same_settings(job, store.get(key).job):
                return replace(job, stored_as=key)
    return job
