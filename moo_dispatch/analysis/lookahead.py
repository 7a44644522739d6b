"""What look-ahead adds to a front of five compiled policies."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from moo_dispatch.analysis.measurements import Rows
from moo_dispatch.experiments.evaluation import Sample, with_lookahead
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.policies.base import Member, even_preferences
from moo_dispatch.policies.playing import play
from moo_dispatch.terminal.equipment import Move
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import Stream

PREFERENCES = even_preferences(5)


def _misjudged(scenario: Scenario, factor: float) -> Scenario:
    """With every handling time that many times as long."""
    equipment = scenario.equipment
    quay, yard = (
        Move(*(factor * part for part in (m.trolley_m, m.hoist_m, m.positioning_s, m.fixed_s)))
        for m in (equipment.quay_move, equipment.yard_move)
    )
    relocation_s = factor * equipment.relocation_s
    return replace(
        scenario,
        equipment=replace(equipment, quay_move=quay, yard_move=yard, relocation_s=relocation_s),
    )


def looking_ahead(
    job: Job,
    members: Sequence[Member],
    preference: float,
    instances: range,
    futures: int,
    factor: float,
) -> Rows:
    """Play the policy that validates best at `preference`, reactively and with look-ahead.

    Both take handling times to be `factor` times what they really are.
    """
    believed, objectives = _misjudged(job.scenario, factor), job.objectives
    planners = [
        with_lookahead(policy, believed, futures)
        for policy in dict.fromkeys(m.policy for m in members)
    ]
    validation = Sample(believed, stream=Stream.VALIDATION).draw(
        range(job.sizes.validation_episodes)
    )
    weights = [planners[0].weights(preference)[name] for name in objectives]
    planner = min(
        planners,
        key=lambda each: float(
            objectives.means(play(each.policy, validation, preference)) @ weights
        ),
    )
    test, rows = Sample(job.scenario).draw(instances)._replace(site=validation.site), []
    for decides, policy in (("reactively", planner.policy), ("with look-ahead", planner)):
        play(policy, Sample(job.scenario.resized(tasks=2)).draw(range(1)))  # compiles it
        started = time.process_time()
        singly = (play(policy, test.take(slice(i, i + 1)), preference) for i in range(test.size))
        points = np.vstack(list(map(objectives.of, singly)))
        decision_ms = 1000 * (time.process_time() - started) / test.tasks.size
        labels = {"preference": preference, "decides": decides, "decision_ms": decision_ms}
        rows += [
            labels | {"instance": instance} | dict(zip(objectives.columns, point, strict=True))
            for instance, point in zip(instances, points.tolist(), strict=True)
        ]
    return rows
