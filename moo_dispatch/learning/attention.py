"""PAMOO's network (the thesis's section 5.3)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from moo_dispatch.learning.networks import MASKED, Describe, Logits, Network, output_weights, pick


class Attention(Network):
    """Embed each crane, let cranes attend to each other, then multiply in the preference."""

    @property
    def described_by(self) -> int:
        """The width of what `describer` gives."""
        return len(self.features)

    def describer(self) -> Describe:
        """It gives the vector from which each crane's embedding is made."""
        return lambda inputs, _: inputs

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
        if self.shortlist:  # the layers then correct the products, and start by not doing so
            nn.init.zeros_(self.output)
        if self.conditioned:
            self.preference = nn.Sequential(
                nn.Linear(len(self.objectives), width), nn.ReLU(), nn.Linear(width, width)
            )

    def _folded(self, embedding: Tensor, offset: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The attention block's two linear maps, with their biases, on unembedded vectors.

        All between the embedding and the softmax is linear, and so is all after it. Multiplied
        out, every head attends to the same few numbers, and the work doesn't grow with the width.
        """
        heads, affine = self.architecture.heads, torch.cat([embedding, offset[:, None]], dim=1)
        query, key, value = (
            torch.unflatten(layer.weight @ affine, 0, (heads, -1))
            for layer in (self.query, self.key, self.value)
        )
        # Each crane's vector ends in its mask, which every query weighs by 1 and the merging by 0.
        asking = functional.pad(key[..., :-1].mT @ query / query.shape[1] ** 0.5, (0, 0, 0, 1))
        asking_bias = functional.pad(asking[:, :-1, -1], (0, 1), value=1.0).flatten()
        merged = torch.einsum("whd,hdf->whf", self.merge.weight.view(len(affine), heads, -1), value)
        bias = offset + self.merge.bias + merged[..., -1].sum(dim=1)
        merging = functional.pad(merged[..., :-1], (0, 1)).flatten(1)
        return asking[..., :-1].flatten(0, 1), asking_bias, merging, bias

    def layers_at(self, preference: Tensor) -> Logits:
        describe, embedding, offset = self.describer(), self.embed.weight[:], self.embed.bias[:]
        embeds_first = self.described_by > len(embedding)  # whichever is narrower is attended to
        if embeds_first:
            embedding, offset = torch.eye(len(offset), device=offset.device), offset * 0
        asking, asking_bias, merging, bias = self._folded(embedding, offset)
        # The Hadamard product is taken with the output weights: the same sum, for less work.
        output = self.output[:, None]
        if self.conditioned:
            emphasis = self.preference(preference * 4 - 2) + (not self.architecture.plain_product)
            output = emphasis[..., None] * output

        def logits(inputs: Tensor, allowed: Tensor, among: Tensor | None) -> Tensor:
            cranes = describe(inputs, allowed)
            cranes = self.embed(cranes) if embeds_first else cranes
            own = (cranes if among is None else pick(cranes, among)).flatten(0, 1)
            cranes = torch.cat([cranes, torch.where(allowed, 0.0, MASKED)[..., None]], dim=-1)
            queries = torch.addmm(asking_bias, own, asking.T).view(len(cranes), -1, cranes.shape[2])
            seen = torch.bmm(torch.bmm(queries, cranes.mT).softmax(dim=-1), cranes)
            vectors = torch.addmm(bias, own, embedding.T).addmm_(seen.view(len(own), -1), merging.T)
            vectors = self.after_attention(vectors)
            vectors = self.after_feed_forward(self.feed_forward(vectors).add_(vectors))
            return torch.as_tensor(vectors.view(len(cranes), -1, len(bias)) @ output)[..., 0]

        return logits
