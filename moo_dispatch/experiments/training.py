"""Carrying out one job: train, cut the front on validation instances, score it on test ones."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from moo_dispatch.experiments.box import fixed_box
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.experiments.store import Point, Run, RunStore, Stage
from moo_dispatch.metrics.fronts import Box, Points
from moo_dispatch.metrics.indicators import hypervolume
from moo_dispatch.metrics.selection import best_subset
from moo_dispatch.policies.base import Member
from moo_dispatch.policies.playing import play_members
from moo_dispatch.simulator.features import FEATURE_SETS
from moo_dispatch.solvers.base import Checkpoint, Problem
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.seeds import Stream

CURVE_SHARES = (0.0, 0.015, 0.05, 0.12, 0.25, 0.5)  # of the training


class _Moment(NamedTuple):
    checkpoint: Checkpoint
    episodes: int
    seconds: float


def cut_front(problem: Problem, members: Sequence[Member], box: Box) -> Sequence[Member]:
    if len(members) <= problem.front_size:
        return members
    points = box.normalise(problem.play(members, problem.validation()))
    return [members[index] for index in best_subset(points, problem.front_size)]


def run_job(
    job: Job,
    bases: Sequence[Run],
    store: RunStore,
    report: Callable[[float], None] = lambda _: None,
) -> Run:
    """`report` is told what share of the budget is spent."""
    sizes, box = job.sizes, fixed_box(job.scenario)
    problem = Problem(
        job.scenario,
        FEATURE_SETS[job.features],
        job.seed,
        sizes.front_size,
        sizes.validation_episodes,
        {base.solver: Checkpoint(store.members(base)) for base in bases},
    )
    # Counted from the process's own clock, so that a busy machine doesn't add to it.
    started, moments, shares = time.process_time(), dict[float, _Moment](), list(CURVE_SHARES)
    for checkpoint in job.solver.solve(problem, job.budget, job.seed):
        last = _Moment(checkpoint, problem.episodes, time.process_time() - started)
        progress = checkpoint.progress or problem.episodes / max(job.budget, 1)
        if passed := [share for share in shares if share <= progress]:
            moments[passed[-1]], shares = last, shares[len(passed) :]
        report(progress)
    members = cut_front(problem, last.checkpoint.members, box)
    seconds = time.process_time() - started
    if problem.episodes > job.budget:
        raise RuntimeError(f"{job.name} spent {problem.episodes} episodes, of {job.budget} allowed")

    test = draw_instances(job.scenario, Stream.TEST, range(sizes.test_episodes))
    objectives = play_members(members, test).objectives
    inherited = sum(base.episodes for base in bases), sum(base.seconds for base in bases)

    def stage(share: float, episodes: int, seconds: float, results: Points) -> Stage:
        return Stage(
            episodes=episodes + inherited[0],
            seconds=seconds + inherited[1],
            hypervolume=hypervolume(box.normalise(results[:, : sizes.curve_episodes].mean(axis=1))),
            share=share,
            front=results.mean(axis=1).tolist() if share in job.read_at else None,
        )

    curve = []
    if sizes.curve_episodes:
        # Only the harness sees these scores, and only once training is over.
        onlooker = replace(problem, validation_episodes=2 * sizes.curve_episodes)
        for share, moment in moments.items():
            if moment is not last:
                front = cut_front(onlooker, moment.checkpoint.members, box)
                instances = test.take(slice(None if share in job.read_at else sizes.curve_episodes))
                results = play_members(front, instances).objectives
                curve.append(stage(share, moment.episodes, moment.seconds, results))
        curve.append(stage(1.0, problem.episodes, seconds, objectives))

    run = Run(
        key=job.key,
        job=job.description,
        box=box,
        episodes=problem.episodes + inherited[0],
        seconds=seconds + inherited[1],
        curve=curve,
        points=[
            Point(
                policy="",
                preference=member.preference,
                idle_min_per_qc=idle,
                empty_m_per_task=empty,
            )
            for member, (idle, empty) in zip(
                members, objectives.swapaxes(1, 2).tolist(), strict=True
            )
        ],
    )
    return store.save(run, [member.policy for member in members])
