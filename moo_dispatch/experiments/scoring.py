"""Carrying out one job: train, cut the front on validation instances, score it on test ones."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from moo_dispatch.experiments.box import fixed_box
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.experiments.records import Point, Run, Stage
from moo_dispatch.experiments.store import Artefact
from moo_dispatch.experiments.training import Progress, Snapshot, check_budget, train
from moo_dispatch.files import Stored
from moo_dispatch.learning.devices import check_device
from moo_dispatch.metrics.fronts import Points
from moo_dispatch.metrics.indicators import hypervolume
from moo_dispatch.policies.base import CompiledPolicy, Member
from moo_dispatch.policies.playing import DEFAULT_PREFERENCE, play, play_members, steps
from moo_dispatch.policies.portfolio import settle
from moo_dispatch.solvers.base import Checkpoint
from moo_dispatch.terminal.instances import Instances, draw_instances
from moo_dispatch.terminal.seeds import Stream

TIMED_DECISIONS = 500


def _mean_idle_s(job: Job, members: Sequence[Member]) -> float:
    indices = range(job.sizes.curve_episodes // 2 or 2)
    sets = (draw_instances(each, Stream.TEST, indices) for each in job.mix or [job.scenario])
    return float(np.mean([play_members(members, instances).idle_total_s for instances in sets]))


def decision_us(members: Sequence[Member], instances: Instances) -> float:
    """The middle policy's time for a decision in one episode, with the simulator's own work."""
    (policy, weights), one = members[len(members) // 2], instances.take(slice(1))
    policy, preference = settle(policy, DEFAULT_PREFERENCE if weights is None else weights)
    started, decisions = time.process_time(), one.tasks.size
    if isinstance(policy, CompiledPolicy):
        play(policy, one, preference)
    else:
        decisions = len(list(islice(steps(policy, one, preference), TIMED_DECISIONS)))
    return round(1e6 * (time.process_time() - started) / decisions, 2)


def run_job(
    job: Job, bases: Sequence[Artefact], saved: Stored | None
) -> Iterator[Progress | Artefact]:
    """It touches no file. The last thing yielded is the finished run."""
    check_device(job.device)
    sizes, box = job.sizes, fixed_box(job.scenario, job.objectives)
    problem = job.problem({base.run.solver: Checkpoint(base.members(job.device)) for base in bases})
    *earlier, last = yield from train(job, problem, saved)
    started = time.process_time()
    members = problem.cut(last.members, box)
    last = Snapshot(1.0, members, problem.episodes, last.seconds + time.process_time() - started)
    check_budget(job, problem)

    test = draw_instances(job.scenario, Stream.TEST, range(sizes.test_episodes))
    objectives = job.objectives.of(play_members(members, test))

    def stage(snapshot: Snapshot, results: Points) -> Stage:
        return Stage(
            episodes=snapshot.episodes + sum(base.run.episodes for base in bases),
            seconds=snapshot.seconds + sum(base.run.seconds for base in bases),
            hypervolume=hypervolume(
                box.normalise(results[:, : sizes.curve_episodes or None].mean(axis=1))
            ),
            share=snapshot.share,
            front=results.mean(axis=1).tolist() if snapshot.share in job.read_at else None,
            idle_total_s=_mean_idle_s(job, snapshot.members)
            if len(snapshot.members) == 1
            else None,
        )

    # Only the harness sees these scores, and only once training is over.
    harness_problem = replace(problem, validation_episodes=2 * sizes.curve_episodes or 16)
    curve, result = [], stage(last, objectives)
    for snapshot in earlier:
        count = sizes.test_episodes if snapshot.share in job.read_at else sizes.curve_episodes
        if count:
            yield Progress(1.0)
            front = harness_problem.cut(snapshot.members, box)
            played = play_members(front, test.take(slice(count)))
            curve.append(stage(snapshot, job.objectives.of(played)))

    points = [
        Point(policy="", preference=weights, **dict(zip(job.objectives.columns, own, strict=True)))
        for (_, weights), own in zip(members, objectives.swapaxes(1, 2).tolist(), strict=True)
    ]
    run = Run(
        key=job.key,
        job=job.record,
        box=box,
        episodes=result.episodes,
        seconds=result.seconds,
        curve=[*curve, result] if sizes.curve_episodes or curve else [],
        points=points,
        declared=job.solver.declared,
        general=job.is_general,
        decision_us=decision_us(members, test),
    )
    yield Artefact.of(run, [member.policy for member in members])
