"""The offline bound of the thesis's section 4.6.3: a search that knows the future."""

from threading import Event

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.evaluation import Sample, in_threads
from moo_dispatch.experiments.policy_files import can_save
from moo_dispatch.policies.base import Member, Policy
from moo_dispatch.policies.lookahead import LookAhead
from moo_dispatch.policies.own import checked_scores
from moo_dispatch.policies.playing import Preference
from moo_dispatch.simulator.episodes import Batch
from moo_dispatch.simulator.offline import improve
from moo_dispatch.terminal.instances import Instances

LABEL = "offline search (knows the future)"
STARTS = 3
MAX_TASKS = 20_000  # it holds all its candidate episodes at once
CANDIDATES = 48  # episodes from which the starts are taken
JITTER = 0.05  # of the spread of a decision's scores


def _starts(member: Member, instance: Instances, rng: np.random.Generator) -> NDArray[np.int64]:
    """The policy's own episode and jittered ones all meet the same noise, and the best are kept."""
    batch = Batch(instance.take(np.zeros(CANDIDATES, np.int64)), member.policy.features)
    sizes, chosen = np.linspace(0, JITTER, CANDIDATES)[:, None], []
    while batch.decisions_left:
        seen = batch.observe(member.preference or 0.0)
        scores = checked_scores(member.policy, seen)
        spread = np.nan_to_num(np.std(scores, axis=1, where=seen.allowed, keepdims=True))
        chosen.append(batch.step(scores + sizes * spread * rng.standard_normal(scores.shape)))
    return np.stack(chosen, axis=1)[batch.outcomes.idle_total_s.argsort()[:STARTS]]


def offline_idle_s(
    member: Member, instance: Instances, swaps: int, abandoned: Event | None = None
) -> float:
    """The least idle time found on one instance, by that many swaps from each start."""
    rng, least_s = np.random.default_rng(0), np.inf
    for start in _starts(member, instance, rng):
        for idle_s in improve(instance, start, swaps, rng):
            least_s = min(least_s, idle_s)
            if abandoned and abandoned.is_set():
                return least_s
    return least_s


def offline_sample(
    policy: Policy | LookAhead, sample: Sample, preference: Preference, swaps: int, workers: int
) -> NDArray[np.float64]:
    if isinstance(policy, LookAhead) or callable(preference):
        raise InputError("an offline search starts from a reactive policy at a fixed preference")
    if sample.scenario.tasks > MAX_TASKS:
        raise InputError(f"an offline search is limited to {MAX_TASKS:,} tasks")
    member, abandoned = Member(policy, preference), Event()

    def search(index: int) -> float:
        return offline_idle_s(member, sample.draw(range(index, index + 1)), swaps, abandoned)

    threads = workers if can_save(policy) else 1  # users' policies may keep state
    return np.array(list(in_threads(search, range(sample.episodes), threads, abandoned)))
