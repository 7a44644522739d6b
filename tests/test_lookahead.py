import numpy as np
import pytest
from hypothesis import given, settings

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.evaluation import Sample, evaluate, with_lookahead
from moo_dispatch.objectives import DEFAULT_OBJECTIVES
from moo_dispatch.policies.rules import RULES
from moo_dispatch.simulator import futures
from moo_dispatch.simulator.features import FEATURE_SETS
from moo_dispatch.simulator.kernels import workspace
from moo_dispatch.simulator.outcomes import EMPTY_M, IDLE_S
from moo_dispatch.simulator.program import pack
from moo_dispatch.simulator.state import allocate
from moo_dispatch.terminal.seeds import Stream
from tests.terminals import SMALL, days, play_traced, policies, random_expression, seeds, terminals
from tests.test_mechanics_properties import replay, with_another_future
from tests.test_policies import KINDS

SAMPLE = Sample(SMALL, 24, stream=Stream.VALIDATION)


def imagined(batch, policy, noise, per_empty_m=1.0):
    """Idle seconds plus weighted metres at the episode's end, for each allowed crane."""
    programs, instances = pack([policy.program(0.5)]), batch.instances
    candidates = np.flatnonzero(batch.observe().allowed[0])
    costs, room = np.empty((1, len(candidates))), workspace(instances.cranes, programs)
    futures.play_futures(
        *(instances.site, instances.tasks[0], noise, np.array([0]), batch.state, 0),
        *(allocate(instances, 2), programs, room, candidates, np.inf),
        *(np.ones(instances.cranes), per_empty_m, costs),
    )
    return dict(zip(candidates, costs[0].tolist(), strict=True))


@settings(max_examples=50)
@given(terminals, seeds)
def test_imagining_the_true_future_gives_the_true_end(terminal, seed):
    policy = random_expression(seed, 9, FEATURE_SETS["extended"])
    instances, task = terminal[1], seed % terminal[1].tasks.size
    trace, _ = play_traced(policy, *terminal)
    costs, ends = (
        imagined(replay(instances, trace, trace["decision"][task]), policy, instances.noise),
        [],
    )
    for crane in costs:
        batch = replay(instances, trace, trace["decision"][task])
        batch.step([np.arange(instances.cranes) != crane])
        while batch.decisions_left:
            batch.step(policy.score(batch.observe()))
        ends.append(batch.totals[0, IDLE_S] + batch.totals[0, EMPTY_M])
    assert np.diff(list(costs.values())) == pytest.approx(np.diff(ends), abs=0.01)


@settings(max_examples=50)
@given(terminals | days, policies, seeds)
def test_what_is_imagined_does_not_depend_on_noise_that_is_still_to_come(terminal, policy, seed):
    trace, _ = play_traced(policy, *terminal)
    decision = 1 + seed % len(trace)
    other, dream = (with_another_future(terminal[1], trace, d, seed) for d in (decision, 1))
    one, two = (replay(each, trace, decision) for each in (terminal[1], other))
    assert imagined(one, policy, dream.noise) == imagined(two, policy, dream.noise)


@pytest.mark.parametrize(("preference", "objective"), [(1.0, 0), (0.0, 1)])
def test_look_ahead_improves_the_preferred_objective(preference, objective):
    rule = RULES["supply-demand"]
    before, after = (
        DEFAULT_OBJECTIVES.means(evaluate(policy, SAMPLE, preference))[objective]
        for policy in (rule, with_lookahead(rule, SMALL, 32))
    )
    assert after < 0.98 * before


def test_look_ahead_repeats_on_any_number_of_workers():
    policy = with_lookahead(RULES["most-urgent"], SMALL, 4)
    assert np.array_equal(evaluate(policy, SAMPLE, workers=1), evaluate(policy, SAMPLE, workers=2))


def test_a_network_cannot_look_ahead():
    with pytest.raises(InputError, match="compiled policy"):
        with_lookahead(KINDS["network"], SMALL, 8)
