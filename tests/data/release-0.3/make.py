"""Wrote the files beside it, when run with release 0.3.0 (commit 95f27c8) on the path."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import moo_dispatch as md
from moo_dispatch.experiments import training
from moo_dispatch.experiments.jobs import plan_job
from moo_dispatch.experiments.profiles import PROFILES, Sizes
from moo_dispatch.experiments.runner import JobTask
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.learning.settings import Architecture

HERE = Path(__file__).parent
SCENARIO = md.scenario(HERE / "terminal.toml")
NETWORKS = ("pamoo", "ppo", "expert-ppo", "policy-fusion", "drl-hh", "imitation")


def narrowed(job):
    solver = job.solver
    if isinstance(getattr(solver, "architecture", None), Architecture):
        solver = replace(solver, architecture=replace(solver.architecture, width=8, hidden=8))
    return replace(job, solver=solver, sizes=Sizes(2, 2, 0), bases=tuple(map(narrowed, job.bases)))


def train(job, store, until=2.0):
    done = {base.key: store.find(base.key) or train(base, store) for base in job.bases}
    task = JobTask(job, store, done)
    store.folder.mkdir(exist_ok=True)
    for news in task.work()():
        task.hear(news)
        if getattr(news, "share", 0) >= until:
            return None
    return done[job.key]


def means(policy):
    return md.evaluate(policy, SCENARIO, preference=0.7, episodes=2).mean().to_dict()


if __name__ == "__main__":
    scratch, expected = RunStore(HERE / "scratch"), {}
    (HERE / "policies").mkdir()
    for name in ("gp-nsga2", "pamoo-es", *NETWORKS):
        run = train(narrowed(plan_job(name, PROFILES["quick"], SCENARIO, "extended", 0)), scratch)
        path = md.save_policy(scratch.members(run)[0].policy, HERE / "policies" / name)
        expected[path.name] = means(path)

    training.SAVE_EVERY_S, training.SAVED_BYTES_PER_S = 0, float("inf")
    job = plan_job("pamoo-es", PROFILES["quick"], SCENARIO, "extended", 0)
    job = replace(job, budget=1200, sizes=Sizes(2, 2, 2))
    train(job, scratch, until=0.5)
    shutil.copy(scratch.checkpoint_path(job.key), HERE / "pamoo-es.checkpoint.safetensors")
    expected["resumed"] = train(job, scratch).front.tolist()
    shutil.rmtree(scratch.folder)

    md.compare(["rule-sweep", "pamoo-es"], SCENARIO, profile="quick", budget=600, out=HERE / "out")
    (HERE / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
