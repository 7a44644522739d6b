"""The dispatching network of the thesis's section 5.3."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from moo_dispatch.errors import InputError
from moo_dispatch.learning.products import Products
from moo_dispatch.learning.settings import Architecture
from moo_dispatch.simulator.episodes import Observation

MASKED = -1e9


class Dispatcher(nn.Module):
    """Embed each crane, let cranes attend to each other, then multiply in the preference."""

    centre: Tensor
    spread: Tensor

    def __init__(self, features: tuple[str, ...], architecture: Architecture, conditioned: bool):
        super().__init__()
        self.features, self.architecture, self.conditioned = features, architecture, conditioned
        width = architecture.width
        self.register_buffer("centre", torch.zeros(len(features)))
        self.register_buffer("spread", torch.ones(len(features)))
        self.embed = nn.Linear(len(features), width)
        self.query, self.key, self.value = (nn.Linear(width, width, bias=False) for _ in range(3))
        self.merge = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.Linear(width, architecture.hidden),
            nn.ReLU(inplace=True),
            nn.Linear(architecture.hidden, width),
        )
        norm = nn.LayerNorm if architecture.layer_norm else nn.Identity
        self.after_attention, self.after_feed_forward = norm(width), norm(width)
        self.output = nn.Parameter(torch.randn(width) / width**0.5)
        if conditioned:
            self.preference = nn.Sequential(nn.Linear(2, width), nn.ReLU(), nn.Linear(width, width))
        gates = architecture.gates
        self.products = Products(features, gates, conditioned) if gates else None

    @classmethod
    def with_weights(
        cls,
        features: tuple[str, ...],
        architecture: Architecture,
        conditioned: bool,
        weights: Mapping[str, NDArray[Any]],
    ) -> "Dispatcher":
        with torch.random.fork_rng(devices=[]):
            network = cls(features, architecture, conditioned)
        shapes = {name: tuple(tensor.shape) for name, tensor in network.state_dict().items()}
        if shapes != {name: array.shape for name, array in weights.items()}:
            raise InputError("its weights don't fit its architecture")
        network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        return network

    def standardise(self, values: NDArray[np.float64]) -> Tensor:
        return torch.from_numpy(values).float().sub_(self.centre).div_(self.spread)

    def forward(
        self, inputs: Tensor, allowed: Tensor, preference: Tensor, among: Tensor | None = None
    ) -> Tensor:
        """Logits (batch, cranes) from standardised inputs. Masked cranes are never attended to.

        With `among` (batch, few), only those cranes' logits are computed.
        """

        def heads(vectors: Tensor) -> Tensor:
            return vectors.view(*vectors.shape[:2], self.architecture.heads, -1).transpose(1, 2)

        offset = everyone = torch.where(allowed, 0.0, MASKED)
        vectors = self.embed(inputs)
        key, value = heads(self.key(vectors)), heads(self.value(vectors))
        if among is not None:
            inputs = inputs[torch.arange(len(among))[:, None], among]
            vectors, offset = self.embed(inputs), offset.gather(1, among)
        if self.products is not None:
            offset = offset + self.products(inputs, preference)
        query = heads(self.query(vectors))
        seen = functional.scaled_dot_product_attention(query, key, value, everyone[:, None, None])
        vectors = self.after_attention(vectors + self.merge(seen.transpose(1, 2).flatten(2)))
        vectors = self.after_feed_forward(vectors + self.feed_forward(vectors))
        if not self.conditioned:
            return torch.as_tensor(vectors @ self.output + offset)
        # The Hadamard product is taken with the output weights: the same sum, for less work.
        emphasis = 1 + self.preference(torch.stack([preference, 1 - preference], dim=1) * 4 - 2)
        return torch.as_tensor((vectors * (emphasis * self.output)[:, None]).sum(-1) + offset)

    def score(self, observation: Observation) -> NDArray[np.float32]:
        with torch.inference_mode():
            logits: Tensor = self(
                self.standardise(observation.values),
                torch.from_numpy(observation.allowed),
                torch.from_numpy(observation.preference).float(),
            )
        return -logits.numpy()
