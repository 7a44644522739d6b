"""What look-ahead adds to a front of five compiled policies."""

import time
from collections.abc import Sequence

from moo_dispatch.analysis.measurements import Rows
from moo_dispatch.experiments.evaluation import Sample, evaluate, with_lookahead
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.policies.base import Member, even_preferences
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
            job.objectives.means(evaluate(each.policy, validation, preference))
            @ each.weights(preference)
        ),
    )
    rows = []
    for decides, policy in (("reactively", planner.policy), ("with look-ahead", planner)):
        started = time.process_time()
        objectives = job.objectives.of(evaluate(policy, Sample(job.scenario, episodes), preference))
        decision_ms = 1000 * (time.process_time() - started) / (episodes * job.scenario.tasks)
        labels = {"preference": preference, "decides": decides, "decision_ms": decision_ms}
        rows += [
            labels | {"instance": instance} | dict(zip(job.objectives.columns, point, strict=True))
            for instance, point in enumerate(objectives.tolist())
        ]
    return rows
