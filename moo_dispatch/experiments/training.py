"""Training one job's solver, keeping checkpoints so that an interrupted run goes on."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.checkpoint_files import read_checkpoint, write_checkpoint
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.policies.base import Member
from moo_dispatch.solvers.base import Bookmark, Problem

CURVE_SHARES = (0.0, 0.015, 0.05, 0.12, 0.25, 0.5)  # of the training
SAVE_EVERY_S = 10.0


class Moment(NamedTuple):
    """A solver's policies, and what they had cost."""

    share: float
    members: Sequence[Member]
    episodes: int
    seconds: float


def check_budget(job: Job, problem: Problem) -> None:
    if problem.episodes > job.budget:
        raise InputError(
            f"{job.name} spent {problem.episodes:,} episodes, but its budget is {job.budget:,}; "
            f"cutting more than {problem.front_size} policies down to a front counts too"
        )


def _restore(problem: Problem, path: Path) -> tuple[list[Moment], float]:
    saved = read_checkpoint(path)
    problem.bookmark = Bookmark(*saved["bookmark"])
    moments = [
        Moment(share, [Member(*member) for member in members], *cost)
        for share, members, *cost in saved["moments"]
    ]
    return moments, saved["seconds"]


def train(job: Job, problem: Problem, path: Path, report: Callable[[float], None]) -> list[Moment]:
    """The moments of the anytime curve, then the result. Checkpoints are kept at `path`."""
    resumed = path.exists()
    moments, seconds = _restore(problem, path) if resumed else ([], 0.0)
    last = None
    # Counted from the process's own clock, so that a busy machine doesn't add to it.
    clock, saved_at = time.process_time(), seconds
    for checkpoint in job.solver.solve(problem, job.budget, job.seed):
        if last or not resumed:  # setting up again is the interruption's cost, not the solver's
            seconds += time.process_time() - clock
        check_budget(job, problem)
        progress = checkpoint.progress or problem.episodes / max(job.budget, 1)
        share = max(share for share in CURVE_SHARES if share <= progress)
        last = Moment(share, checkpoint.members, problem.episodes, seconds)
        if not moments or share > moments[-1].share:
            moments.append(last)
        if checkpoint.state is not None and seconds - saved_at >= SAVE_EVERY_S:
            bookmark = Bookmark(checkpoint.state, problem.episodes, problem.drawn)
            write_checkpoint(path, {"bookmark": bookmark, "moments": moments, "seconds": seconds})
            saved_at = seconds
        report(progress)
        clock = time.process_time()
    if last is None:
        raise InputError(f"{job.name} yielded no checkpoint")
    result = Moment(1.0, last.members, problem.episodes, seconds + time.process_time() - clock)
    return [*(moment for moment in moments if moment.episodes < last.episodes), result]
