"""An interrupted run goes on from its checkpoint, and ends as one that was left alone."""

import os
from dataclasses import replace

import pytest

from moo_dispatch.errors import InputError
from moo_dispatch.experiments import training
from moo_dispatch.experiments.profiles import Sizes
from moo_dispatch.experiments.store import RunStore
from tests.running import job_for, numbers, run_here
from tests.terminals import SMALL

MIX = (SMALL, SMALL.resized(trucks=9, cranes=3, tasks=30))


def brief(name, budget, mix=(), **settings):
    job = job_for(name, budget=budget, sizes=Sizes(4, 4, 4), mix=mix)
    return replace(job, solver=replace(job.solver, **settings))


def interrupt(job, store, at):
    def report(share):
        if share >= at:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_here(job, store, report)


@pytest.fixture(autouse=True)
def save_every_checkpoint(monkeypatch):
    monkeypatch.setattr(training, "SAVE_EVERY_S", 0)
    monkeypatch.setattr(training, "SAVED_BYTES_PER_S", float("inf"))


@pytest.mark.parametrize(
    "job",
    [
        brief("gp-nsga2", 2500),
        brief("gp-moead", 2500),
        brief("gp-nsga2-thesis", 5000),
        brief("pamoo-es", 1200),
        brief("pamoo", 120),
        brief("outer-loop", 250),
        brief("outer-loop", 400, from_neighbour=False),
        brief("gp", 2500, MIX),
        brief("pamoo-es-idle", 1200, MIX),
        brief("drl-hh", 400, MIX),
        brief("imitation", 84, MIX, updates=5),
        brief("expert-ppo", 120, MIX, warm_start=False),
        brief("policy-fusion", 120, warm_start=False),
    ],
    ids=lambda job: job.name,
)
def test_a_run_interrupted_twice_gives_the_same_numbers(job, tmp_path):
    store, shares = RunStore(tmp_path), []
    alone = run_here(job, store)
    (tmp_path / job.key).rename(tmp_path / "alone")
    interrupt(job, store, 0.3)
    interrupt(job, store, 0.6)
    assert numbers(run_here(job, store, shares.append)) == numbers(alone)
    assert shares[0] >= 0.6
    assert not [path for path in tmp_path.iterdir() if path.is_file()]


def test_a_full_disk_stops_the_run_and_leaves_its_last_checkpoint(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    job, store, shares = brief("pamoo-es", 1200), RunStore(tmp_path / "a"), []
    interrupt(job, store, 0.5)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full_disk)
        with pytest.raises(InputError, match="No space left"):
            run_here(job, store)
    assert list(store.folder.iterdir()) == [store.checkpoint_path(job.key)]
    resumed = run_here(job, store, shares.append)
    assert (numbers(resumed), shares[0] >= 0.5) == (
        numbers(run_here(job, RunStore(tmp_path))),
        True,
    )


@pytest.mark.parametrize(
    "damage",
    [lambda whole: whole[:-9], lambda whole: whole.replace(b'version\\": 1}', b'version\\": 2}')],
)
def test_a_damaged_or_newer_checkpoint_is_named_and_left_in_place(damage, tmp_path):
    job, store = brief("pamoo-es", 1200), RunStore(tmp_path)
    interrupt(job, store, 0.5)
    path = store.checkpoint_path(job.key)
    damaged = damage(path.read_bytes())
    path.write_bytes(damaged)
    with pytest.raises(InputError, match=path.name):
        run_here(job, store)
    assert path.read_bytes() == damaged
