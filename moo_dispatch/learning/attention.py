"""PAMOO's network (the thesis's section 5.3)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from moo_dispatch.learning.networks import MASKED, Network, output_weights, pick


class Attention(Network):
    """Embed each crane, let cranes attend to each other, then multiply in the preference."""

    @property
    def described_by(self) -> int:
        """The width of what `describe` gives."""
        return len(self.features)

    def describe(self, inputs: Tensor, allowed: Tensor) -> Tensor:  # noqa: ARG002
        """The vector from which each crane's embedding is made."""
        return inputs

    def build(self) -> None:
        width, hidden = self.architecture.width, self.architecture.hidden
        self.embed = nn.Linear(self.described_by, width)
        self.query, self.key, self.value = (nn.Linear(width, width, bias=False) for _ in range(3))
        self.merge = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.Linear(width, hidden), nn.ReLU(inplace=True), nn.Linear(hidden, width)
        )
        norm = nn.LayerNorm if self.architecture.layer_norm else nn.Identity
        self.after_attention, self.after_feed_forward = norm(width), norm(width)
        self.output = output_weights(width)
        if self.conditioned:
            self.preference = nn.Sequential(
                nn.Linear(len(self.objectives), width), nn.ReLU(), nn.Linear(width, width)
            )

    def logits(
        self, inputs: Tensor, allowed: Tensor, preference: Tensor, among: Tensor | None
    ) -> Tensor:
        def heads(vectors: Tensor) -> Tensor:
            return vectors.view(*vectors.shape[:2], self.architecture.heads, -1).transpose(1, 2)

        described, mask = self.describe(inputs, allowed), torch.where(allowed, 0.0, MASKED)
        vectors: Tensor = self.embed(described)
        key, value = heads(self.key(vectors)), heads(self.value(vectors))
        if among is not None:
            vectors = self.embed(pick(described, among))
        query = heads(self.query(vectors))
        seen = functional.scaled_dot_product_attention(query, key, value, mask[:, None, None])
        vectors = self.after_attention(vectors + self.merge(seen.transpose(1, 2).flatten(2)))
        vectors = self.after_feed_forward(vectors + self.feed_forward(vectors))
        if not self.conditioned:
            return torch.as_tensor(vectors @ self.output)
        # The Hadamard product is taken with the output weights: the same sum, for less work.
        emphasis = 1 + self.preference(preference * 4 - 2)
        return torch.as_tensor(vectors * (emphasis * self.output)[:, None]).sum(-1)
