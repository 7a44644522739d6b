"""A run's policies on problems and terminals that it was not trained on."""

from collections.abc import Sequence

import numpy as np

from moo_dispatch.analysis.measurements import Rows
from moo_dispatch.experiments.evaluation import Sample
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.objectives import Objectives
from moo_dispatch.policies.base import Member
from moo_dispatch.policies.playing import play, play_members
from moo_dispatch.policies.rules import gangs
from moo_dispatch.problems.registry import SUITE
from moo_dispatch.simulator.outcomes import Outcomes
from moo_dispatch.terminal.seeds import Stream
from moo_dispatch.terminal.variety import varied_scenario

# The one preference at which policies are compared across problems.
COMPARED = Objectives("turnaround,empty")
BALANCED = COMPARED.preference()
CHOOSING_TASKS = 5_000  # played by each member of a front, to choose one
GANG_WEIGHTS = (0.5, 1.0, 1.5, 2.0)


def balanced(job: Job, members: Sequence[Member]) -> Member:
    """A conditioned policy at that preference; else the member that suits it on its own problem."""
    if members[0].policy.conditioned:
        return Member(members[0].policy, BALANCED)
    if len(members) == 1:
        return members[0]
    count = -(-CHOOSING_TASKS // job.scenario.tasks)
    instances = Sample(job.scenario, stream=Stream.VALIDATION).draw(range(count))
    points = COMPARED.means(play_members(members, instances))
    costs = points / points.min(axis=0) @ [each.worth for each in COMPARED.each]
    return members[int(costs.argmin())]


def _record(outcomes: Outcomes) -> dict[str, list[float]]:
    return {name: values.round(3).tolist() for name, values in outcomes._asdict().items()}


def on_problems(job: Job, members: Sequence[Member], episodes: int, *labels: str) -> Rows:
    policy, preference = balanced(job, members)
    return [
        {"problem": label}
        | _record(play(policy, Sample(SUITE[label].scenario).draw(range(episodes)), preference))
        for label in labels
    ]


def front_on(job: Job, members: Sequence[Member], label: str, episodes: int) -> Rows:
    """A conditioned policy's front on a problem, and its results at the balanced preference."""
    problem, policy = SUITE[label], members[0].policy
    instances = Sample(problem.scenario).draw(range(episodes))
    front = [Member(policy, each) for each in problem.objectives.even(job.sizes.front_size)]
    points = problem.objectives.means(play_members(front, instances))
    return [{"front": points.tolist()} | _record(play(policy, instances, BALANCED))]


def unseen(job: Job, members: Sequence[Member], terminals: int, episodes: int) -> Rows:
    """Beside gangs that are tuned on each terminal, on other noise."""
    ours, rivals, rows = balanced(job, members), [Member(gangs(w)) for w in GANG_WEIGHTS], []
    for index in range(terminals):
        scenario = varied_scenario(Stream.TEST, index)
        tuning = Sample(scenario, stream=Stream.VALIDATION).draw(range(max(1, episodes // 2)))
        rival = rivals[play_members(rivals, tuning).turnaround_min.mean(axis=1).argmin()]
        both = play_members([rival, ours], Sample(scenario).draw(range(episodes)))
        sizes = {"cranes": scenario.cranes, "fleet": scenario.trucks, "tasks": scenario.tasks}
        results = {name: np.round(getattr(both, name), 2).tolist() for name in COMPARED.columns}
        rows.append({"terminal": scenario.name, **sizes, **results})
    return rows
