"""Playing policies on instances, each by the fastest way open to it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.arrays import Array
from moo_dispatch.errors import InputError
from moo_dispatch.objectives import ManyWeights, Objectives, Weights, stacked
from moo_dispatch.policies.base import CompiledPolicy, Member, Policy, Prepared
from moo_dispatch.policies.lookahead import LookAhead
from moo_dispatch.policies.own import checked_scores, name_of
from moo_dispatch.policies.portfolio import Portfolio, settle
from moo_dispatch.policies.schedule import Schedule
from moo_dispatch.simulator.episodes import Batch, Observation, play_programs
from moo_dispatch.simulator.outcomes import Outcomes
from moo_dispatch.terminal.instances import Instances

# Fixed, or a function of the minutes that each episode has run.
Preference = Weights | Callable[[Array], ManyWeights]
DEFAULT_PREFERENCE = 0.5
EPISODES_TOGETHER = 384


def resolve(given: Any, objectives: Objectives) -> Preference:
    """A user's preference between `objectives`, in a form that means the same on any problem."""
    if isinstance(given, Schedule):
        named = (
            w if isinstance(w, Mapping) else objectives.preference(w) for w in given.preferences
        )
        return Schedule(given.minutes, tuple(named))
    if callable(given):
        return lambda minutes: objectives.named(given(minutes))
    return objectives.preference(given)


def steps(
    policy: Policy | LookAhead,
    instances: Instances,
    preference: Preference | ManyWeights = DEFAULT_PREFERENCE,
) -> Iterator[Batch]:
    """Play in lock step, yielding the batch after every decision. An array has a weight each."""
    batch, only_nan = Batch(instances, policy.features), np.ones(instances.size, bool)
    score: Callable[[Observation], NDArray[np.floating]]
    if isinstance(policy, LookAhead):
        score = policy.scorer(batch)
    else:
        score = policy.scorer() if isinstance(policy, Prepared) else partial(checked_scores, policy)
    while batch.decisions_left:
        seen = batch.observe(preference(batch.minutes) if callable(preference) else preference)
        scores = score(seen)
        if only_nan.any():  # now and then is fine: 0 / 0 where all cranes are alike, say
            only_nan &= np.isnan(scores).all(axis=1, where=seen.allowed)
        batch.step(scores)
        if not batch.decisions_left and only_nan.any():
            raise InputError(f"the policy {name_of(policy)} gave only NaN for a whole episode")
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
    policy: Policy, instances: Instances, weights: Sequence[Weights]
) -> list[Outcomes]:
    """A network costs less per episode in a larger batch."""
    copies = instances.take(np.tile(np.arange(instances.size), len(weights)))
    each = {name: np.repeat(column, instances.size) for name, column in stacked(weights).items()}
    played = play(policy, copies, lambda _: each)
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
