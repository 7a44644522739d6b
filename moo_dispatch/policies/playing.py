"""Playing policies on instances, each by the fastest way open to it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from moo_dispatch.policies.base import CompiledPolicy, Member, Policy
from moo_dispatch.policies.lookahead import LookAhead
from moo_dispatch.policies.own import checked_scores
from moo_dispatch.policies.portfolio import settle
from moo_dispatch.simulator.episodes import Batch, Outcomes, play_programs
from moo_dispatch.terminal.instances import Instances

# The weight of idle time: fixed, or a function of the minutes that each episode has run.
Preference = float | Callable[[NDArray[np.float64]], ArrayLike]
DEFAULT_PREFERENCE = 0.5


def steps(
    policy: Policy | LookAhead, instances: Instances, preference: Preference = DEFAULT_PREFERENCE
) -> Iterator[Batch]:
    """Play in lock step, yielding the batch after every decision."""
    batch = Batch(instances, policy.features)
    score = (
        policy.scorer(batch) if isinstance(policy, LookAhead) else partial(checked_scores, policy)
    )
    while batch.decisions_left:
        now = preference(batch.minutes) if callable(preference) else preference
        batch.step(score(batch.observe(now)))
        yield batch


def play(
    policy: Policy | LookAhead, instances: Instances, preference: Preference | None = None
) -> Outcomes:
    """One greedy episode on each instance."""
    policy, preference = settle(policy, DEFAULT_PREFERENCE if preference is None else preference)
    if isinstance(policy, CompiledPolicy) and not callable(preference):
        outcomes = play_programs([policy.program(preference)], instances)
        return Outcomes(*(values[0] for values in outcomes))
    *_, batch = steps(policy, instances, preference)
    return batch.outcomes


def play_members(members: Sequence[Member], instances: Instances) -> Outcomes:
    """Results of shape (members, instances)."""
    results = [play(policy, instances, preference) for policy, preference in members]
    return Outcomes(*np.stack(results, axis=1))
