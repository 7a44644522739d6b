"""What every dispatching network shares: standardised inputs, masking and the product path."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from moo_dispatch.errors import InputError
from moo_dispatch.learning.products import Products
from moo_dispatch.learning.settings import Architecture
from moo_dispatch.objectives import DEFAULT_OBJECTIVES, ManyWeights, Objectives
from moo_dispatch.policies.base import Prepared
from moo_dispatch.policies.stored import Arrays, Header
from moo_dispatch.simulator.episodes import Observation
from moo_dispatch.simulator.features import CROWDED

MASKED = -1e9
# From standardised inputs and the allowed cranes, the logits of some (batch, few) or of all (None).
Logits = Callable[[Tensor, Tensor, Tensor | None], Tensor]
Describe = Callable[[Tensor, Tensor], Tensor]  # from the first two, a vector for each crane


def pick(vectors: Tensor, among: Tensor) -> Tensor:
    """Rows `among` (batch, few) of `vectors` (batch, cranes, width)."""
    firsts = torch.arange(len(among), device=among.device)[:, None] * vectors.shape[1]
    return vectors.flatten(0, 1).index_select(0, (firsts + among).flatten()).view(*among.shape, -1)


def output_weights(width: int) -> nn.Parameter:
    # Arithmetic on the "meta" device, where files are loaded, would import half a second of torch.
    return nn.Parameter(torch.randn(width, device="cpu") / width**0.5)


class Network(nn.Module, Prepared):
    """A policy in torch. `experts` are trained networks whose view of the cranes it reads."""

    centre: Tensor
    spread: Tensor

    def __init__(
        self,
        features: tuple[str, ...],
        architecture: Architecture,
        conditioned: bool = False,
        experts: Sequence[Network] = (),
        objectives: Objectives = DEFAULT_OBJECTIVES,
    ) -> None:
        super().__init__()
        self.features, self.architecture, self.conditioned = features, architecture, conditioned
        self.objectives = objectives if conditioned else DEFAULT_OBJECTIVES
        self.register_buffer("centre", torch.zeros(len(features)))
        self.register_buffer("spread", torch.ones(len(features)))
        self.experts: Any = nn.ModuleList(experts).requires_grad_(False)
        self.shortlist = architecture.shortlist if architecture.gates else 0
        self.build()
        gates, weights = architecture.gates, len(objectives) if conditioned else 1
        self.products = Products(features, gates, weights) if gates else None

    def build(self) -> None:
        """Make the layers."""
        raise NotImplementedError

    def layers_at(self, preference: Tensor) -> Logits:
        """The layers' share of `at`."""
        raise NotImplementedError

    def scale_inputs(self, centre: NDArray[np.float64], spread: NDArray[np.float64]) -> None:
        self.centre.copy_(torch.from_numpy(centre))
        self.spread.copy_(torch.from_numpy(spread))

    def tensor(self, array: NDArray[Any]) -> Tensor:
        """On the network's device, and in its precision if the array holds fractions."""
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        return torch.from_numpy(array).to(self.centre.device)

    def read_state(
        self, values: NDArray[np.float64], allowed: NDArray[np.bool_]
    ) -> tuple[Tensor, Tensor]:
        """Standardised inputs, and the cranes that it may choose."""
        if CROWDED in self.features:
            allowed = allowed & (values[..., self.features.index(CROWDED)] == 0)
        return self.tensor(values).sub_(self.centre).div_(self.spread), self.tensor(allowed)

    def read_preference(self, weights: ManyWeights) -> Tensor:
        preference = self.objectives.weights(weights).astype(np.float32)
        preference[:, -1] = 1 - preference[:, :-1].sum(axis=1)  # so that rounding leaves a sum of 1
        return self.tensor(preference)

    def read(self, observation: Observation) -> tuple[Tensor, Tensor, Tensor]:
        """The arguments of `forward`."""
        state = self.read_state(observation.values, observation.allowed)
        return *state, self.read_preference(observation.weights)

    def at(self, preference: Tensor) -> Logits:
        """The network at a preference for each episode, until its weights change.

        What is the same at every decision is worked out once. Masked cranes affect no others.
        """
        layers = self.layers_at(preference)
        products, shortlist = self.products and self.products.at(preference), self.shortlist

        def logits(inputs: Tensor, allowed: Tensor, among: Tensor | None) -> Tensor:
            scores = torch.where(allowed, 0.0, MASKED)
            scores = scores + products(inputs) if products else scores
            if not shortlist:
                scores = scores if among is None else scores.gather(1, among)
                return scores + layers(inputs, allowed, among)
            best = scores.topk(min(shortlist, scores.shape[1]), sorted=False).indices
            are_open = allowed.gather(1, best)
            changes = layers(pick(inputs, best), are_open, None) * are_open
            # Centred, so that they reorder the shortlist without moving it past the others.
            mean = changes.sum(dim=1, keepdim=True) / are_open.sum(dim=1, keepdim=True)
            scores = scores.scatter_add(1, best, changes - mean)
            return scores if among is None else scores.gather(1, among)

        return logits

    def forward(
        self, inputs: Tensor, allowed: Tensor, preference: Tensor, among: Tensor | None = None
    ) -> Tensor:
        return self.at(preference)(inputs, allowed, among)

    def scorer(self) -> Callable[[Observation], NDArray[np.float32]]:
        """`score` until the weights change. It calls `at` again only for a new preference."""
        last: tuple[Tensor, Logits] | None = None

        @torch.inference_mode()
        def score(observation: Observation) -> NDArray[np.float32]:
            nonlocal last
            inputs, allowed, preference = self.read(observation)
            if last is None or not torch.equal(last[0], preference.cpu()):
                last = preference.cpu(), self.at(preference)
            return -last[1](inputs, allowed, None).cpu().numpy()

        return score

    def score(self, observation: Observation) -> NDArray[np.float32]:
        return self.scorer()(observation)

    def move_to(self, device: str) -> None:
        self.to(device)

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        own, *experts = (asdict(each.architecture) for each in (self, *self.experts))
        weights = {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}
        return {"architecture": own, "experts": experts, "objectives": self.objectives}, weights

    @classmethod
    def from_stored(cls, header: Header, arrays: Arrays) -> Self:
        architecture, objectives = (
            Architecture(**header.architecture),
            Objectives(header.objectives),
        )
        # Layers on "meta" take no memory, so a small file can't claim gigabytes.
        with torch.random.fork_rng(devices=[]), torch.device("meta"):
            experts = cls.blank_experts(header)
            network = cls(header.features, architecture, header.conditioned, experts, objectives)
        shapes = {name: tuple(tensor.shape) for name, tensor in network.state_dict().items()}
        if shapes != {name: array.shape for name, array in arrays.items()}:
            raise InputError("its weights don't fit its architecture")
        tensors = {name: torch.tensor(array, dtype=torch.float32) for name, array in arrays.items()}
        network.load_state_dict(tensors, assign=True)
        return network

    @classmethod
    def blank_experts(cls, header: Header) -> Sequence[Network]:
        if header.experts:
            raise InputError(f"a network of the kind {header.kind!r} has no experts")
        return ()
