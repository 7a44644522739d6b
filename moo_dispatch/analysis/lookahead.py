"""What look-ahead adds to a front of five compiled policies."""

import time
from collections.abc import Sequence

import pandas as pd

from moo_dispatch.analysis.follow_ups import FollowUp, Rows
from moo_dispatch.experiments.evaluation import Sample, evaluate, with_lookahead
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.metrics.fronts import OBJECTIVES, Box
from moo_dispatch.metrics.indicators import hypervolume
from moo_dispatch.policies.base import Member, even_preferences
from moo_dispatch.reporting.tables import paired_gain
from moo_dispatch.terminal.seeds import Stream

PREFERENCES = even_preferences(5)


def lookahead(
    job: Job, members: Sequence[Member], preference: float, episodes: int, futures: int
) -> Rows:
    """Play the policy that validates best at `preference`, reactively and with look-ahead."""
    validation = Sample(job.scenario, job.sizes.validation_episodes, stream=Stream.VALIDATION)
    planners = [
        with_lookahead(policy, job.scenario, futures)
        for policy in dict.fromkeys(m.policy for m in members)
    ]
    planner = min(
        planners,
        key=lambda each: float(
            evaluate(each.policy, validation, preference).mean_objectives @ each.weights(preference)
        ),
    )
    rows = []
    for decides, policy in (("reactively", planner.policy), ("with look-ahead", planner)):
        started = time.process_time()
        objectives = evaluate(policy, Sample(job.scenario, episodes), preference).objectives
        decision_ms = 1000 * (time.process_time() - started) / (episodes * job.scenario.tasks)
        labels = {"preference": preference, "decides": decides, "decision_ms": decision_ms}
        rows += [
            labels | {"instance": instance} | dict(zip(OBJECTIVES, point, strict=True))
            for instance, point in enumerate(objectives.tolist())
        ]
    return rows


def lookahead_follow_ups(job: Job, episodes: int, futures: int) -> list[FollowUp]:
    return [FollowUp(lookahead, job, (weight, episodes, futures)) for weight in PREFERENCES]


def lookahead_table(measured: pd.DataFrame, box: Box) -> pd.DataFrame:
    rows = []
    for solver, played in measured.groupby("solver", sort=False):
        before, after = (
            part[OBJECTIVES].to_numpy().reshape(len(PREFERENCES), -1, 2)
            for _, part in played.groupby("decides", sort=False)
        )
        reactive, looking = (hypervolume(box.normalise(x.mean(axis=1))) for x in (before, after))
        rows.append(
            {
                "Solver": solver,
                "HV reactively": f"{reactive:.4f}",
                "HV with look-ahead": f"{looking:.4f}",
                "Gain (%)": paired_gain(before, after, box),
                "ms a decision": f"{played.groupby('decides')['decision_ms'].mean().max():.0f}",
            }
        )
    return pd.DataFrame(rows)
