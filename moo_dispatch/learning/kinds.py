"""Rebuilding any network from what its policy file holds."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from numpy.typing import NDArray

from moo_dispatch.errors import InputError
from moo_dispatch.learning.assisted import CrossScenario, Fusion
from moo_dispatch.learning.attention import Attention
from moo_dispatch.learning.dqn import HyperHeuristic
from moo_dispatch.learning.networks import Network
from moo_dispatch.learning.recurrent import Recurrent
from moo_dispatch.learning.settings import Architecture

KINDS = {cls.kind: cls for cls in (Attention, Recurrent, Fusion, CrossScenario, HyperHeuristic)}


def rebuild(
    kind: str,
    features: tuple[str, ...],
    conditioned: bool,
    architectures: Sequence[Architecture],
    weights: Mapping[str, NDArray[Any]],
) -> Network:
    """`architectures` are the network's own, then its experts'."""
    if bool(architectures[1:]) != issubclass(KINDS[kind], Fusion):
        raise InputError(f"its experts don't fit a network of the kind {kind!r}")
    # Layers on "meta" take no memory, so a small file can't claim gigabytes.
    with torch.random.fork_rng(devices=[]), torch.device("meta"):
        experts = [Recurrent(features, each) for each in architectures[1:]]
        network = KINDS[kind](features, architectures[0], conditioned, experts)
    shapes = {name: tuple(tensor.shape) for name, tensor in network.state_dict().items()}
    if shapes != {name: array.shape for name, array in weights.items()}:
        raise InputError("its weights don't fit its architecture")
    tensors = {name: torch.tensor(array, dtype=torch.float32) for name, array in weights.items()}
    network.load_state_dict(tensors, assign=True)
    return network
