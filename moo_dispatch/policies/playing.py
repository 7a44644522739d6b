"""Playing policies on instances, each by the fastest way open to it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby

import numpy as np
from numpy.typing import ArrayLike, NDArray

from moo_dispatch.arrays import Array
from moo_dispatch.policies.base import CompiledPolicy, Member, Policy
from moo_dispatch.policies.lookahead import LookAhead
from moo_dispatch.policies.own import checked_scores
from moo_dispatch.policies.portfolio import Portfolio, settle
from moo_dispatch.simulator.episodes import Batch, Outcomes, play_programs
from moo_dispatch.terminal.instances import Instances

# The weight of idle time: fixed, or a function of the minutes that each episode has run.
Preference = float | Callable[[NDArray[np.float64]], ArrayLike]
DEFAULT_PREFERENCE = 0.5
EPISODES_TOGETHER = 192


def steps(
    policy: Policy | LookAhead,
    instances: Instances,
    preference: Preference | Array = DEFAULT_PREFERENCE,
) -> Iterator[Batch]:
    """Play in lock step, yielding the batch after every decision. An array has a weight each."""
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


def _play_together(
    policy: Policy, instances: Instances, weights: Sequence[float]
) -> list[Outcomes]:
    """A network costs less per episode in a larger batch."""
    copies = instances.take(np.tile(np.arange(instances.size), len(weights)))
    played = play(policy, copies, lambda _: np.repeat(weights, instances.size))
    return [Outcomes(*part) for part in np.split(np.array(played), len(weights), axis=1)]


def play_members(members: Sequence[Member], instances: Instances) -> Outcomes:
    """Results of shape (members, instances)."""
    results: list[Outcomes] = []
    for _, same in groupby(members, key=lambda member: id(member.policy)):
        (policy, *_), weights = zip(*same, strict=True)
        if isinstance(policy, CompiledPolicy | Portfolio) or None in weights:
            results += [play(policy, instances, weight) for weight in weights]
            continue
        size = max(1, EPISODES_TOGETHER // instances.size)
        for first in range(0, len(weights), size):
            results += _play_together(policy, instances, weights[first : first + size])
    return Outcomes(*np.stack(results, axis=1))
