"""How a general policy does on terminals unlike those it was trained on."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from moo_dispatch.analysis.follow_ups import Rows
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
    _: Job, members: Sequence[Member], episodes: int, stream: Stream = Stream.TEST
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
        tuned = play_members([rule, *front], tuning).mean_objectives
        chosen = front[(tuned[1:] / tuned[0]).max(axis=1).argmin()]
        unseen = Sample(scenario, 1, seed=1, stream=stream).draw(range(episodes))
        theirs, ours = play_members([rule, chosen], unseen).objectives
        gains = 100 * (theirs - ours) / theirs.mean(axis=0)
        sizes = {"cranes": scenario.cranes, "fleet": scenario.trucks, "tasks": scenario.tasks}
        rows.append(
            sizes
            | {"preference": chosen.preference, "gains": gains.mean(axis=0).tolist()}
            | {"intervals": list(map(half_width, gains.T))}
        )
    return rows


def transfer_table(measured: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Cranes": str(row["cranes"]),
            "Trucks": str(row["fleet"]),
            "Tasks": f"{row['tasks']:,}",
            "Idle weight": f"{row['preference']:g}",
            "Less idle time (%)": f"{row['gains'][0]:.1f} ± {row['intervals'][0]:.1f}",
            "Less empty distance (%)": f"{row['gains'][1]:.1f} ± {row['intervals'][1]:.1f}",
            "Better on both": "yes" if np.greater(row["gains"], row["intervals"]).all() else "no",
        }
        for row in measured.to_dict("records")
    )
