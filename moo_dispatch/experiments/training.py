"""Training one job's solver, with checkpoints from which an interrupted run goes on."""

import time
from collections.abc import Generator, Sequence
from typing import NamedTuple

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.checkpoint_files import decode_checkpoint, encode_checkpoint
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.files import Stored
from moo_dispatch.learning.devices import on_device
from moo_dispatch.policies.base import Member
from moo_dispatch.solvers.base import Problem, ResumeState

CURVE_SHARES = (0.0, 0.015, 0.05, 0.12, 0.25, 0.5)  # of the training
SAVE_EVERY_S = 2.0
SAVED_BYTES_PER_S = 1e6  # so a large checkpoint is saved less often


class Snapshot(NamedTuple):
    """A solver's policies, and what they had cost."""

    share: float
    members: Sequence[Member]
    episodes: int
    seconds: float


class Progress(NamedTuple):
    share: float
    checkpoint: bytes | None = None  # to keep, in place of the last


def check_budget(job: Job, problem: Problem) -> None:
    if problem.episodes > job.budget:
        raise InputError(
            f"{job.name} spent {problem.episodes:,} episodes, but its budget is {job.budget:,}; "
            f"cutting more than {problem.front_size} policies down to a front counts too"
        )


def _restore(problem: Problem, checkpoint: Stored) -> tuple[list[Snapshot], float]:
    saved = decode_checkpoint(checkpoint)
    problem.resume_state = ResumeState(*saved["bookmark"])  # the keys are those of format 1
    snapshots = [
        Snapshot(
            share, [Member(on_device(policy, problem.device), w) for policy, w in members], *cost
        )
        for share, members, *cost in saved["moments"]
    ]
    return snapshots, saved["seconds"]


def train(
    job: Job, problem: Problem, saved: Stored | None
) -> Generator[Progress, None, list[Snapshot]]:
    """Returns the snapshots of the anytime curve, then the result."""
    snapshots, seconds = _restore(problem, saved) if saved else ([], 0.0)
    last = None
    # Counted from the process's own clock, so that a busy machine doesn't add to it.
    clock, due_s = time.process_time(), seconds + SAVE_EVERY_S
    for checkpoint in job.solver.solve(problem, job.budget, job.seed):
        if last or not saved:  # setting up again is the interruption's cost, not the solver's
            seconds += time.process_time() - clock
        check_budget(job, problem)
        progress = checkpoint.progress or problem.episodes / max(job.budget, 1)
        share = max(share for share in CURVE_SHARES if share <= progress)
        last, encoded = Snapshot(share, checkpoint.members, problem.episodes, seconds), None
        if not snapshots or share > snapshots[-1].share:
            snapshots.append(last)
        if checkpoint.state is not None and seconds >= due_s:
            state = ResumeState(checkpoint.state, problem.episodes, problem.drawn, problem.turn)
            content = {"bookmark": state, "moments": snapshots, "seconds": seconds}
            encoded = encode_checkpoint(content)
            due_s = seconds + max(SAVE_EVERY_S, len(encoded) / SAVED_BYTES_PER_S)
        yield Progress(progress, encoded)
        clock = time.process_time()
    if last is None:
        raise InputError(f"{job.name} yielded no checkpoint")
    result = Snapshot(1.0, last.members, problem.episodes, seconds + time.process_time() - clock)
    return [*(snapshot for snapshot in snapshots if snapshot.episodes < last.episodes), result]
