"""Idle time alone: on other scenarios, against hindsight, and against a teacher."""

from collections.abc import Sequence

import numpy as np

from moo_dispatch.analysis.measurements import Rows
from moo_dispatch.experiments.evaluation import Sample
from moo_dispatch.experiments.hindsight import offline_idle_s
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.objectives import time_weight
from moo_dispatch.policies.base import Member
from moo_dispatch.policies.playing import play
from moo_dispatch.simulator.episodes import Batch
from moo_dispatch.solvers.imitation import TEACHER, watch, with_teacher
from moo_dispatch.terminal.cases import Case


def idle_end(members: Sequence[Member]) -> Member:
    """A population comes sorted from the least idle time on validation instances."""
    return max(members, key=lambda member: float(time_weight(member.preference or 0.0)))


def idle(job: Job, members: Sequence[Member], case: Case) -> Rows:
    instances = Sample(case.build()).draw(range(job.sizes.test_episodes))
    policy, preference = idle_end(members)
    idle_s = play(policy, instances, preference).idle_total_s
    # From time 0 to its last move, a crane is either idle or working.
    makespan_s = (idle_s + instances.noise["quay_s"].sum(axis=1)) / instances.working_cranes
    return [{"idle_s": idle_s.round(1).tolist(), "crane_makespan_min": makespan_s.mean() / 60}]


def offline(_: Job, members: Sequence[Member], case: Case, instance: int, swaps: int) -> Rows:
    drawn = Sample(case.build()).draw(range(instance, instance + 1))
    return [{"idle_s": offline_idle_s(idle_end(members), drawn, swaps)}]


def imitation(job: Job, members: Sequence[Member], case: Case, split: str) -> Rows:
    """Agreement is counted in the pupil's own episodes, where it had more than one choice."""
    pupil, scenario = idle_end(members).policy, case.build()
    if split == "training" and job.solver.replays_training:
        instances = job.solver.first_instances_of(job.problem())[scenario]
    else:
        instances = Sample(scenario).draw(range(job.sizes.test_episodes // 4))
    batch = Batch(instances, with_teacher(pupil.features))
    seen, chosen = watch(pupil, batch)
    taught = np.where(seen.allowed, TEACHER.score(seen), np.inf).argmin(axis=1)
    agreed, counted = (
        x.reshape(-1, instances.size) for x in (taught == chosen, seen.allowed.sum(1) > 1)
    )
    row = {
        "teacher_s": play(TEACHER, instances).idle_total_s.round(1),
        "pupil_s": batch.outcomes.idle_total_s.round(1),
        "agreement": agreed.mean(axis=0, where=counted).round(5),
    }
    return [{name: values.tolist() for name, values in row.items()}]
