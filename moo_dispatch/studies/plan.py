"""A study's jobs in one profile, and the fronts that the rows of its outputs stand for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.experiments.profiles import Sizes
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.reporting.results import Front
from moo_dispatch.studies.runs import Preferences, Reading, Scope, Strict


class Row(Strict):
    """A front for each fleet and seed of one run."""

    run: str
    label: str | None = None
    at: Reading | None = None  # the share of training; the end by default
    preferences: Preferences | None = None  # only this many even ones, of the run's
    without: Preferences | None = None  # all but this many even ones
    # Headings, with the thesis's value for every fleet or for each.
    thesis: dict[str, str | float | dict[int, float]] = {}

    @property
    def name(self) -> str:
        return self.label or self.run

    def kept(self, job: Job) -> list[int] | None:
        """Which of the job's points it keeps, if not all."""
        count, size = self.preferences or self.without, job.sizes.front_size
        if count is None:
            return None
        every, even = job.objectives.even(size), job.objectives.even(count)
        if not job.solver.any_front_size or not all(each in every for each in even):
            raise InputError(
                f"the preferences of the run {self.run!r} don't include {count} even ones"
            )
        return [index for index, each in enumerate(every) if (each in even) != bool(self.without)]


@dataclass(frozen=True)
class Plan:
    store: RunStore
    scope: Scope  # the study's own
    sizes: Sizes
    scopes: dict[str, Scope]  # by run, as are the jobs
    jobs: dict[str, list[Job]]

    @property
    def all_jobs(self) -> list[Job]:
        return [job for jobs in self.jobs.values() for job in jobs]

    def first_job(self, row: Row) -> Job:
        return self.jobs[row.run][0]

    def seeds(self, row: Row) -> list[Job]:
        """The row's job for each training seed, at its first fleet."""
        return [job for job in self.jobs[row.run] if job.scenario == self.first_job(row).scenario]

    def fronts(self, rows: Sequence[Row]) -> list[Front]:
        return [front for number, row in enumerate(rows) for front in self._fronts(row, number)]

    def _fronts(self, row: Row, number: int) -> Iterator[Front]:
        for job in self.jobs[row.run]:
            front = Front.of(self.store.get(job.key), number)._replace(label=row.name)
            if row.at is not None:
                stage = next((stage for stage in front.run.curve if stage.share == row.at), None)
                if not (stage and stage.front):
                    raise InputError(f"{job.key} has no checkpoint at {row.at} of its training")
                front = front._replace(points=np.array(stage.front), episodes=stage.episodes)
                yield front._replace(preferences=[None] * len(stage.front), seconds=stage.seconds)
            elif (kept := row.kept(job)) is not None:
                weights = [front.preferences[index] for index in kept]
                yield front._replace(points=front.points[kept], preferences=weights)
            else:
                yield front
