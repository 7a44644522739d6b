"""Networks that read frozen experts (the thesis's sections 6.3 and 6.4)."""

import torch
from torch import Tensor, nn

from moo_dispatch.errors import InputError
from moo_dispatch.learning.attention import Attention
from moo_dispatch.learning.networks import Describe
from moo_dispatch.learning.recurrent import AlongTheQuay, Recurrent
from moo_dispatch.learning.settings import Architecture
from moo_dispatch.policies.stored import Header


class Fusion(Attention):
    """PAMOO's network, on the experts' embeddings in place of the features."""

    @classmethod
    def blank_experts(cls, header: Header) -> list[Recurrent]:
        if not header.experts:
            raise InputError(f"a network of the kind {header.kind!r} needs experts")
        return [Recurrent(header.features, Architecture(**each)) for each in header.experts]

    @property
    def described_by(self) -> int:
        return sum(expert.architecture.hidden for expert in self.experts)

    def describer(self) -> Describe:
        experts = [(expert.embedder(), expert.centre, expert.spread) for expert in self.experts]

        def describe(inputs: Tensor, allowed: Tensor) -> Tensor:
            values = inputs * self.spread + self.centre
            views = [
                embed((values - centre) / spread, allowed) for embed, centre, spread in experts
            ]
            return torch.cat(views, dim=-1)

        return describe


class CrossScenario(Fusion):
    """An LSTM of its own, beside as much of the expert's embedding as a gate lets through."""

    @property
    def described_by(self) -> int:
        return super().described_by + self.architecture.hidden

    def build(self) -> None:
        super().build()
        features, hidden = len(self.features), self.architecture.hidden
        self.lstm = AlongTheQuay(features, self.architecture)
        self.after_lstm = nn.Sequential(nn.Linear(2 * self.architecture.width, hidden), nn.Tanh())
        self.gate = nn.Sequential(
            nn.Linear(features, hidden),
            nn.ReLU(inplace=True),
            nn.Linear(hidden, super().described_by),
            nn.Sigmoid(),
        )

    def describer(self) -> Describe:
        expert, lstm = super().describer(), self.lstm.fastest()

        def describe(inputs: Tensor, allowed: Tensor) -> Tensor:
            advice = self.gate(inputs) * expert(inputs, allowed)
            return torch.cat([advice, self.after_lstm(lstm(inputs, allowed)[0])], dim=-1)

        return describe
