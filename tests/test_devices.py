"""Networks on another device than the CPU."""

from dataclasses import replace

import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

import moo_dispatch as md
from moo_dispatch.experiments import scoring
from moo_dispatch.experiments.profiles import Sizes
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.learning.settings import DqnSettings, ImitationSettings
from tests.running import job_for, run_here
from tests.terminals import SMALL

NAMES = ["pamoo", "ppo-thesis", "drl-hh", "expert-ppo", "policy-fusion"]
TINY = SMALL.resized(trucks=2, cranes=2, tasks=3)


class PretendGpu(TorchFunctionMode):
    """torch's `meta` device holds no values. This gives it zeros, and a GPU's rules on mixing."""

    def __torch_function__(self, function, _, arguments=(), options=None):
        first, name = next(iter(arguments), None), function.__name__
        if isinstance(first, torch.Tensor) and first.is_meta and name in ("cpu", "__int__"):
            return torch.zeros_like(first, device="cpu") if name == "cpu" else TINY.cranes
        given = [x for x in tree_leaves([arguments, options]) if isinstance(x, torch.Tensor)]
        may_mix = name in ("copy_", "_has_compatible_shallow_copy_type")
        if not (may_mix or (name == "__getitem__" and first.is_meta)):
            assert len({x.device for x in given if x.ndim}) <= 1, name
        return function(*arguments, **options or {})


def one_step(job):
    solver = job.solver
    if hasattr(solver, "ppo"):
        ppo = replace(solver.ppo, groups=1, group=2, epochs=1, kept_share=1)
        solver = replace(solver, ppo=ppo, imitation=ImitationSettings(episodes=2, updates=1))
    elif hasattr(solver, "dqn"):
        solver = replace(solver, episodes=2, dqn=DqnSettings(updates=1))
    else:
        solver = replace(solver, episodes=2, updates=1)
    budget, bases = 14 if hasattr(solver, "dqn") else 4, tuple(map(one_step, job.bases))
    sizes = Sizes(1, 1, 0, 2)
    return replace(job, solver=solver, scenario=TINY, budget=budget, sizes=sizes, bases=bases)


@pytest.mark.parametrize("name", NAMES)
def test_training_never_mixes_devices_and_its_files_load_on_a_cpu(name, tmp_path, monkeypatch):
    monkeypatch.setattr(scoring, "check_device", lambda _: None)
    monkeypatch.setattr(torch.optim, "Adam", lambda weights, **_: torch.optim.SGD(weights))
    job, store = one_step(job_for(name)).on("meta"), RunStore(tmp_path)
    with PretendGpu():
        run = run_here(job, store)
    assert (run.job.device, run.episodes >= job.budget) == ("meta", True)
    assert store.members(run)[0].policy.centre.device.type == "cpu"


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("name", NAMES)
def test_a_policy_trained_on_a_gpu_acts_the_same_on_a_cpu(name, tmp_path):
    store = RunStore(tmp_path)
    policy, _ = store.members(run_here(job_for(name).on("cuda"), store))[0]
    here, there = (md.evaluate(policy, SMALL, device=device).mean() for device in ("cpu", "cuda"))
    assert here.to_numpy() == pytest.approx(there.to_numpy(), rel=0.01)


def test_only_jobs_with_a_network_move():
    moved = {name: job_for(name).on("cuda").device for name in ("gp", "pamoo-calibrated", "ppo")}
    assert moved == {"gp": "cpu", "pamoo-calibrated": "cuda", "ppo": "cuda"}


@pytest.mark.parametrize("command", ["pareto", "evaluate pamoo", "study fusion"])
@pytest.mark.parametrize(("device", "cause"), [("cuda:99", "no device"), ("gpu", "unknown device")])
def test_an_absent_device_gets_one_line(command, device, cause, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code, _, message = cli(*command.split(), "--device", device)
    assert (code, message.count("\n"), cause in message) == (2, 1, True)
    assert not any(tmp_path.iterdir())
