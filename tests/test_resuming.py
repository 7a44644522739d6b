"""An interrupted run goes on from its checkpoint, and ends as one that was left alone."""

from dataclasses import replace

import pytest

from moo_dispatch.errors import InputError
from moo_dispatch.experiments import training
from moo_dispatch.experiments.jobs import plan_job
from moo_dispatch.experiments.profiles import PROFILES, Sizes
from moo_dispatch.experiments.scoring import run_job
from moo_dispatch.experiments.store import RunStore
from tests.terminals import SMALL


def job_for(name, budget, **settings):
    job = plan_job(name, PROFILES["quick"], SMALL, "extended", 0)
    return replace(job, solver=replace(job.solver, **settings), budget=budget, sizes=Sizes(4, 4, 4))


def interrupt(job, store, at):
    def report(share):
        if share >= at:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_job(job, [], store, report)


def numbers(run):
    return run.points, run.episodes, [(stage.episodes, stage.hypervolume) for stage in run.curve]


@pytest.fixture(autouse=True)
def save_every_checkpoint(monkeypatch):
    monkeypatch.setattr(training, "SAVE_EVERY_S", 0)


@pytest.mark.parametrize(
    "job",
    [
        job_for("gp-nsga2", 2500),
        job_for("gp-moead", 2500),
        job_for("gp-nsga2-thesis", 5000),
        job_for("pamoo-es", 1200),
        job_for("pamoo", 120),
        job_for("outer-loop", 250),
        job_for("outer-loop", 400, from_neighbour=False),
    ],
    ids=lambda job: job.name,
)
def test_a_run_interrupted_twice_gives_the_same_numbers(job, tmp_path):
    alone, store, shares = run_job(job, [], RunStore(tmp_path / "a")), RunStore(tmp_path / "b"), []
    interrupt(job, store, 0.3)
    interrupt(job, store, 0.6)
    assert numbers(run_job(job, [], store, shares.append)) == numbers(alone)
    assert shares[0] >= 0.6
    assert [path.name for path in store.folder.iterdir()] == [job.key]


def test_a_damaged_checkpoint_is_named_and_left_in_place(tmp_path):
    job, store = job_for("pamoo-es", 1200), RunStore(tmp_path)
    interrupt(job, store, 0.5)
    path = store.checkpoint_path(job.key)
    damaged = path.read_bytes()[:-9]
    path.write_bytes(damaged)
    with pytest.raises(InputError, match=path.name):
        run_job(job, [], store)
    assert path.read_bytes() == damaged
