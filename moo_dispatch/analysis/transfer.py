"""How a general policy does on terminals unlike those it was trained on."""

from collections.abc import Sequence

from moo_dispatch.analysis.measurements import Rows
from moo_dispatch.errors import InputError
from moo_dispatch.experiments.evaluation import Sample
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.metrics.intervals import half_width
from moo_dispatch.policies.base import Member, even_preferences
from moo_dispatch.policies.playing import play_members
from moo_dispatch.policies.rules import RULES
from moo_dispatch.policies.scorer import Scorer
from moo_dispatch.solvers.general import adapted
from moo_dispatch.terminal.seeds import Stream
from moo_dispatch.terminal.variety import UNSEEN_CRANES, varied_scenario


def transfer(
    job: Job, members: Sequence[Member], episodes: int, stream: Stream = Stream.TEST
) -> Rows:
    """Each terminal's preference is the one whose smaller gain is largest, on validation noise."""
    scorer, rows = members[0].policy, []
    if not isinstance(scorer, Scorer) or "supply" not in scorer.features:
        raise InputError("only pamoo-es with the extended features can move to another terminal")
    for index in range(len(UNSEEN_CRANES)):
        scenario = varied_scenario(stream, index)
        rule, policy = Member(RULES["supply-demand"]), adapted(scorer, scenario)
        front = [Member(policy, weight) for weight in even_preferences(6)]
        tuning = Sample(scenario, stream=Stream.VALIDATION).draw(range(max(2, episodes // 4)))
        tuned = job.objectives.means(play_members([rule, *front], tuning))
        chosen = front[(tuned[1:] / tuned[0]).max(axis=1).argmin()]
        unseen = Sample(scenario, 1, seed=1, stream=stream).draw(range(episodes))
        theirs, ours = job.objectives.of(play_members([rule, chosen], unseen))
        gains = 100 * (theirs - ours) / theirs.mean(axis=0)
        sizes = {"cranes": scenario.cranes, "fleet": scenario.trucks, "tasks": scenario.tasks}
        rows.append(
            sizes
            | {"preference": chosen.preference, "gains": gains.mean(axis=0).tolist()}
            | {"intervals": list(map(half_width, gains.T))}
        )
    return rows
