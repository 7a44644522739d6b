"""The runner and the run store."""

import os
from dataclasses import dataclass, replace

import numpy as np
import pytest

from moo_dispatch.errors import InputError
from moo_dispatch.experiments import jobs
from moo_dispatch.experiments.profiles import Sizes
from moo_dispatch.experiments.runner import run_jobs
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.objectives import Objectives
from moo_dispatch.policies.playing import play_members
from moo_dispatch.policies.rules import rule_sweep
from moo_dispatch.solvers.base import BaseSolver, Checkpoint
from moo_dispatch.solvers.evolution_strategies import PamooEs
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.seeds import Stream
from moo_dispatch.workers.scheduling import Resources
from tests.running import job_for, run_here
from tests.terminals import SMALL


def numbers(runs):
    return {run.key: (run.points, run.episodes) for run in runs}


@dataclass(frozen=True)
class Spendthrift(BaseSolver):
    version = 1

    def solve(self, problem, budget, seed):  # noqa: ARG002
        members = rule_sweep(problem.features)
        problem.play(members, problem.training(budget + 1))
        yield Checkpoint(members)


def test_the_numbers_do_not_depend_on_the_workers(tmp_path):
    planned = [job_for(name) for name in ("pamoo-calibrated", "gp-moead", "pamoo-es")]
    one, two = (
        numbers(run_jobs(planned, RunStore(tmp_path / str(n)), Resources(n))) for n in (1, 2)
    )
    assert one == two
    assert len(one) == 4  # calibration brought its base along


def test_a_finished_run_is_reused_and_its_policies_give_its_numbers(tmp_path):
    job, folder, started = job_for("gp-nsga2"), RunStore(tmp_path), []
    run = run_here(job, folder)
    assert list(
        run_jobs([job], folder, Resources(1), lambda *reports: started.append(reports))
    ) == [run]
    assert not started
    test = draw_instances(SMALL, Stream.TEST, range(job.sizes.test_episodes))
    assert np.array_equal(
        job.objectives.of(play_members(folder.members(run), test)), run.objectives
    )
    assert len(run.points) <= 11


def test_a_run_carries_the_cost_of_the_run_it_builds_on(tmp_path):
    job, folder = job_for("pamoo-es-calibrated"), RunStore(tmp_path)
    base = run_here(job.bases[0], folder)
    assert run_here(job, folder).episodes == base.episodes + job.budget


def test_the_anytime_curve_runs_from_the_start_to_the_result(tmp_path):
    run = run_here(job_for("pamoo-es", sizes=Sizes(8, 8, 8)), RunStore(tmp_path))
    episodes = [stage.episodes for stage in run.curve]
    assert episodes == sorted(set(episodes))
    assert episodes[0] < 0.02 * run.episodes
    assert episodes[-1] == run.episodes
    assert run.curve[-1].hypervolume == pytest.approx(run.hypervolume)


def test_any_change_of_settings_model_or_code_gives_another_run(monkeypatch):
    changes = [
        {},
        {"seed": 1},
        {"budget": 7},
        {"objectives": Objectives("empty,idle")},
        {"mix": (SMALL,)},
        {"device": "cuda"},
        {"features": "thesis"},
        {"solver": PamooEs(sigma=0.011)},
        {"sizes": Sizes(test_episodes=3)},
        {"scenario": replace(SMALL, road_noise=False)},
    ]
    keys = [job_for("pamoo-es", **change).key for change in changes]
    for name, value in (("MODEL_VERSION", -1), ("fingerprint", lambda: {"source": "edited"})):
        monkeypatch.setattr(jobs, name, value)
        keys.append(job_for("pamoo-es").key)
    assert len(set(keys)) == len(keys)


def test_a_failed_write_leaves_nothing_behind(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match="No space left"):
        run_here(job_for("rule-sweep"), RunStore(tmp_path))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("damage", ["{", '{"format_version": 99}', "[]"])
def test_a_damaged_or_newer_run_is_named_and_left_in_place(damage, tmp_path):
    job, folder = job_for("rule-sweep"), RunStore(tmp_path)
    record = tmp_path / run_here(job, folder).key / "run.json"
    record.write_text(damage)
    with pytest.raises(InputError, match=job.key):
        list(run_jobs([job], folder, Resources(1)))
    assert record.read_text() == damage


def test_overspending_fails_that_run_and_keeps_the_others(tmp_path):
    bad, good = job_for("rule-sweep", solver=Spendthrift()), job_for("pamoo-es")
    with pytest.raises(InputError, match="spent 11 episodes"):
        list(run_jobs([bad, good], RunStore(tmp_path), Resources(1)))
    assert [path.name for path in tmp_path.iterdir()] == [good.key]


def test_older_runs_stand_in_only_for_the_same_settings(tmp_path, monkeypatch):
    job, folder = job_for("pamoo-es-calibrated"), RunStore(tmp_path)
    stored = run_here(job, folder)
    monkeypatch.setattr(jobs, "fingerprint", lambda: {"source": "edited"})
    today = job_for("pamoo-es-calibrated")
    assert today.key != stored.key
    assert today.found_in(folder).key == stored.key
    other_base = replace(today.bases[0], solver=PamooEs(sigma=0.2))
    for change in (
        {"budget": 500},
        {"bases": (other_base,)},
        {"sizes": Sizes(3)},
        {"problem_version": 2},
        {"objectives": Objectives("idle")},
    ):
        assert replace(today, **change).found_in(folder).stored_as is None
    monkeypatch.setattr(PamooEs, "version", 2)
    assert job_for("pamoo-es-calibrated").found_in(folder).stored_as is None
    assert job_for("pamoo-es").found_in(folder, or_version=1).key == job.bases[0].key
