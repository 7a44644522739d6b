"""Tuning by a race: all candidates play a few validation instances, and the best play more."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np

from moo_dispatch.metrics.fronts import Points
from moo_dispatch.metrics.selection import best_subset
from moo_dispatch.objectives import Objectives
from moo_dispatch.policies.base import CompiledPolicy, Member, Policy
from moo_dispatch.policies.matching import Matching, columns
from moo_dispatch.solvers.base import BaseSolver, Checkpoint, Problem
from moo_dispatch.terminal.instances import Instances

FINAL_SHARE = 0.1  # of the candidates
TASKS_TOGETHER = 2_000_000  # in one batch, for memory's sake


def _play(problem: Problem, policies: Sequence[Policy], instances: Instances) -> Points:
    if isinstance(policies[0], CompiledPolicy):
        programs = [each.program(0.5) for each in cast("Sequence[CompiledPolicy]", policies)]
        return problem.play_programs(programs, instances)
    size = max(1, TASKS_TOGETHER // instances.tasks.size)
    parts = (policies[first : first + size] for first in range(0, len(policies), size))
    return np.vstack(
        [_play_together(problem, cast("Sequence[Matching]", part), instances) for part in parts]
    )


def _play_together(problem: Problem, policies: Sequence[Matching], instances: Instances) -> Points:
    copies = instances.take(np.tile(np.arange(instances.size), len(policies)))
    batch = problem.start(copies, ())
    settings = columns([each for each in policies for _ in range(instances.size)])
    while batch.decisions_left:
        batch.step(policies[0].score_each(settings, batch.observe()))
    results = problem.objectives.of(batch.outcomes)
    return np.asarray(results.reshape(len(policies), instances.size, -1).mean(axis=1))


def _best(objectives: Objectives, points: Points, size: int) -> list[int]:
    """At most `size`, with the most hypervolume in a box like the fixed one."""
    reference = points.min(axis=0) * [each.reference for each in objectives.each]
    return cast("list[int]", best_subset(points / np.maximum(reference, 1e-9), size).tolist())


def _finalists(objectives: Objectives, points: Points, size: int, count: int) -> list[int]:
    """The best front of `size`, then the best of the rest, and so on."""
    chosen, left = list[int](), np.arange(len(points))
    while len(chosen) < count:
        front = _best(objectives, points[left], min(size, count - len(chosen)))
        chosen, left = chosen + left[front].tolist(), np.delete(left, front)
    return chosen


def race(
    problem: Problem, candidates: Sequence[Policy], episodes: int, objectives: Objectives, size: int
) -> list[Policy]:
    """A front of at most `size`, in rising order of the main objective.

    Each of two rounds has about half of the episodes. With too few, some candidates miss out.
    """
    if episodes < 2:
        return [candidates[0]]
    entrants = min(len(candidates), episodes - episodes // 4)
    drawn = np.random.default_rng(0).permutation(len(candidates))  # a stride would skip values
    policies = [candidates[index] for index in sorted(drawn[:entrants])]
    first = min(max(episodes // 2 // entrants, 1), problem.validation_episodes)
    count = min(entrants, max(2 * size, round(FINAL_SHARE * entrants)))
    more = min((episodes - first * entrants) // count, problem.validation_episodes - first)
    instances = problem.validation(first + more)
    judged = [problem.objectives.index(name) for name in objectives]
    points = _play(problem, policies, instances.take(slice(first)))[:, judged]
    if more:
        kept = _finalists(objectives, points, size, count)
        policies = [policies[index] for index in kept]
        later = _play(problem, policies, instances.take(slice(first, None)))[:, judged]
        points = (first * points[kept] + more * later) / (first + more)
    main = points[:, objectives.index(objectives.main)]
    return [
        policies[index] for index in sorted(_best(objectives, points, size), key=main.__getitem__)
    ]


class Raced(BaseSolver):
    """The best front of some candidates."""

    most_tasks: int  # simulated in all, so that long lists cost no more than short ones
    caps_own_tasks = True

    @abstractmethod
    def candidates(self, problem: Problem) -> Sequence[Policy]:
        """All of one class. The first stands if nothing can be tried."""

    def objectives(self, problem: Problem) -> Objectives:
        """Those of the problem's that it is tuned for."""
        return problem.objectives

    def front_size(self, problem: Problem) -> int:
        return problem.front_size

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:  # noqa: ARG002
        episodes = min(budget, self.most_tasks // problem.scenario.tasks)
        objectives = self.objectives(problem)
        size = self.front_size(problem) if len(objectives) > 1 else 1
        front = race(problem, self.candidates(problem), episodes, objectives, size)
        yield Checkpoint([Member(policy) for policy in front])
