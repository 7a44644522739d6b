"""Carrying out one job: train, cut the front on validation instances, score it on test ones."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from moo_dispatch.experiments.box import fixed_box
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.experiments.records import Point, Run, Stage
from moo_dispatch.experiments.store import Parcel
from moo_dispatch.experiments.training import Moment, Progress, check_budget, train
from moo_dispatch.files import Stored
from moo_dispatch.learning.devices import check_device
from moo_dispatch.metrics.fronts import Box, Points
from moo_dispatch.metrics.indicators import hypervolume
from moo_dispatch.metrics.selection import best_subset
from moo_dispatch.policies.base import Member
from moo_dispatch.policies.playing import play_members
from moo_dispatch.solvers.base import Checkpoint, Problem
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.seeds import Stream


def cut_front(problem: Problem, members: Sequence[Member], box: Box) -> Sequence[Member]:
    if len(members) <= problem.front_size:
        return members
    points = box.normalise(problem.play(members, problem.validation()))
    return [members[index] for index in best_subset(points, problem.front_size)]


def _mean_idle_s(job: Job, members: Sequence[Member]) -> float:
    indices = range(job.sizes.curve_episodes // 2 or 2)
    sets = (draw_instances(each, Stream.TEST, indices) for each in job.mix or [job.scenario])
    return float(np.mean([play_members(members, instances).idle_total_s for instances in sets]))


def run_job(job: Job, bases: Sequence[Parcel], saved: Stored | None) -> Iterator[Progress | Parcel]:
    """It touches no file. The last thing yielded is the finished run."""
    check_device(job.device)
    sizes, box = job.sizes, fixed_box(job.scenario)
    problem = job.problem({base.run.solver: Checkpoint(base.members(job.device)) for base in bases})
    *earlier, last = yield from train(job, problem, saved)
    started = time.process_time()
    members = cut_front(problem, last.members, box)
    last = Moment(1.0, members, problem.episodes, last.seconds + time.process_time() - started)
    check_budget(job, problem)

    test = draw_instances(job.scenario, Stream.TEST, range(sizes.test_episodes))
    objectives = play_members(members, test).objectives

    def stage(moment: Moment, results: Points) -> Stage:
        return Stage(
            episodes=moment.episodes + sum(base.run.episodes for base in bases),
            seconds=moment.seconds + sum(base.run.seconds for base in bases),
            hypervolume=hypervolume(
                box.normalise(results[:, : sizes.curve_episodes or None].mean(axis=1))
            ),
            share=moment.share,
            front=results.mean(axis=1).tolist() if moment.share in job.read_at else None,
            idle_total_s=_mean_idle_s(job, moment.members) if len(moment.members) == 1 else None,
        )

    # Only the harness sees these scores, and only once training is over.
    onlooker = replace(problem, validation_episodes=2 * sizes.curve_episodes or 16)
    curve, result = [], stage(last, objectives)
    for moment in earlier:
        count = sizes.test_episodes if moment.share in job.read_at else sizes.curve_episodes
        if count:
            yield Progress(1.0)
            front = cut_front(onlooker, moment.members, box)
            curve.append(stage(moment, play_members(front, test.take(slice(count))).objectives))

    points = [
        Point(policy="", preference=member.preference, idle_min_per_qc=idle, empty_m_per_task=empty)
        for member, (idle, empty) in zip(members, objectives.swapaxes(1, 2).tolist(), strict=True)
    ]
    run = Run(
        key=job.key,
        job=job.description,
        box=box,
        episodes=result.episodes,
        seconds=result.seconds,
        curve=[*curve, result] if sizes.curve_episodes or curve else [],
        points=points,
    )
    yield Parcel.of(run, [member.policy for member in members])
