"""The networks' shortcuts give what their definitions do."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn import functional

from moo_dispatch.learning.attention import Attention
from moo_dispatch.learning.natural_gradient import NaturalGradient
from moo_dispatch.learning.settings import NATURAL, Architecture
from moo_dispatch.policies.playing import play
from moo_dispatch.policies.scorer import GATES
from moo_dispatch.simulator.episodes import play_programs
from moo_dispatch.simulator.features import FEATURE_SETS
from moo_dispatch.solvers.base import Problem
from moo_dispatch.solvers.network_training import PpoTraining
from moo_dispatch.solvers.pamoo import Pamoo
from tests.terminals import SMALL

THESIS = FEATURE_SETS["thesis"]


@pytest.fixture
def state():
    torch.manual_seed(0)
    allowed, first = torch.rand(50, 7) < 0.7, torch.rand(50, 1)
    allowed[:, 2] = True
    return torch.randn(50, 7, len(THESIS)), allowed, torch.cat([first, 1 - first], dim=1)


def as_in_the_thesis(network, inputs, allowed, preference):
    vectors = network.embed(inputs)
    query, key, value = (
        layer(vectors).unflatten(2, (network.architecture.heads, -1)).transpose(1, 2)
        for layer in (network.query, network.key, network.value)
    )
    seen = functional.scaled_dot_product_attention(query, key, value, allowed[:, None, None])
    vectors = network.after_attention(vectors + network.merge(seen.transpose(1, 2).flatten(2)))
    vectors = network.after_feed_forward(vectors + network.feed_forward(vectors))
    return vectors * network.preference(preference * 4 - 2)[:, None] @ network.output


@pytest.mark.parametrize(("width", "heads"), [(4, 1), (8, 2), (32, 4)])
def test_folded_attention_is_the_thesiss_block(width, heads, state):
    architecture = Architecture(width, heads, layer_norm=True, plain_product=True)
    network, allowed = Attention(THESIS, architecture, conditioned=True), state[1]
    logits, among = network(*state), torch.tensor([[2, 5]]).expand(50, 2)
    assert torch.allclose(logits[allowed], as_in_the_thesis(network, *state)[allowed], atol=1e-5)
    assert torch.allclose(network(*state, among), logits.gather(1, among), atol=1e-5)


def test_the_layers_only_reorder_their_shortlist(state):
    network = Attention(THESIS, Architecture(gates=GATES, shortlist=3), conditioned=True)
    network.products.knots.data.normal_(std=0.1)
    silent = network(*state)
    network.output.data.normal_()
    change, shortlisted = network(*state) - silent, silent >= silent.topk(3).values[:, -1:]
    assert not change[~shortlisted].any()
    assert change[shortlisted].abs().mean() > 0.01
    assert change.sum(dim=1).abs().max() < 1e-4


@pytest.mark.parametrize("features", ["thesis", "priced"])
def test_a_compiled_iteration_plays_what_the_network_would(features):
    problem = Problem(SMALL, FEATURE_SETS[features], 0)
    network = PpoTraining(Pamoo(), problem, 0, 0, problem.preferences).ppo.network
    network.products.knots.data += 0.02 * torch.randn_like(network.products.knots)
    explorer = NaturalGradient(replace(NATURAL, size=1e-9), network, network.products)
    instances, played = problem.validation(8), []

    def judge(programs):
        played.append(np.array(play_programs(programs[:1], instances))[:, 0])
        return np.zeros((1, 2))

    explorer.iterate_compiled(np.full(2, 0.3), judge, 0)
    assert np.array_equal(played[0], play(network, instances, 0.3))


def test_whitened_noise_changes_choices_as_much_along_a_narrow_feature_as_along_a_wide_one(state):
    network = Attention(THESIS, Architecture(gates=("is_load",)), conditioned=True)
    explorer, inputs = NaturalGradient(NATURAL, network, network.products), state[0]
    inputs[..., 0] *= 3

    def spreads():
        explorer.noise(4000)
        return (explorer.weights[:, :2, 0].std(dim=0) * inputs[..., :2].std(dim=(0, 1))).tolist()

    wide, narrow = spreads()
    assert wide == pytest.approx(3 * narrow, rel=0.15)
    explorer.measure(inputs, torch.zeros(50, 7))
    wide, narrow = spreads()
    assert wide == pytest.approx(narrow, rel=0.15)
