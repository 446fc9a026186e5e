"""From a batch to a state for each character. Nothing here knows an entity type."""

from collections.abc import Sequence
from typing import cast

import torch
from torch import Tensor, nn

from latticener.config.model import ModelConfig
from latticener.model.features.batch import UNKNOWN, Batch, InputShapes
from latticener.model.trunk.dropout import Dropout
from latticener.model.trunk.embedder import Embedded, Embedder
from latticener.model.trunk.encoders import new_encoder
from latticener.model.trunk.transformer import Transformer
from latticener.nn.encoder import Encoder
from latticener.ops.bags import Bags


class Trunk(nn.Module):
    """The embedder and the encoders, a transformer, or both.

    Its `hints` are whatever a head adds to each word's embedding.
    """

    def __init__(
        self, config: ModelConfig, shapes: InputShapes, transformer: Transformer | None
    ) -> None:
        super().__init__()
        self.transformer = transformer
        self.output_size = transformer.output_size if transformer else 0
        encoders: list[Encoder] = []
        self.top: Encoder | None = None
        if config.has_encoder:
            self.embedder = Embedder(config, shapes)
            size = self.embedder.output_size + self.output_size
            for _ in range(config.layers):
                encoders.append(new_encoder(config, size, config.hidden_size))
                size = encoders[-1].output_size
            if config.top_size:
                self.top = new_encoder(config, size, config.top_size)
            self.output_size += size + (self.top.output_size if self.top else 0)
        self.encoders = cast(Sequence[Encoder], nn.ModuleList(encoders))
        self.dropout = Dropout(0.0)  # The rate belongs to a run, which sets it.

    def forward(self, batch: Batch, hints: Sequence[Bags] = ()) -> Tensor:
        """The states, [rows, output]. Whatever learns from them applies `dropout` first."""
        if self.transformer and not self.encoders:
            return self.transformer(batch.texts)
        inputs, words = self._embed(batch, hints)
        chars, words = self.dropout(inputs), self.dropout(words)
        first, *upper = self.encoders
        states = first(chars, words, batch.lattice)
        for encoder in upper:
            states = states + encoder(self.dropout(states), words, batch.lattice)
        if self.top:
            above = self.top(self.dropout(states), words, batch.lattice)
            states = torch.cat([states, above], dim=1)
        if self.transformer:  # The head sees it directly too, so the encoder need only add to it.
            states = torch.cat([states, inputs[:, self.embedder.output_size :]], dim=1)
        return states

    def word_shares(self, batch: Batch, hints: Sequence[Bags]) -> Tensor:
        """As the first encoder gives them."""
        if not self.encoders:
            return torch.zeros(0, 2)
        return self.encoders[0].word_shares(*self._embed(batch, hints), batch.lattice)

    @torch.no_grad()
    def inherit(self, other: "Trunk") -> None:
        """Take the weights of a trunk that knew fewer tokens."""
        old = other.state_dict()
        for name, weights in self.state_dict().items():
            if name.startswith("embedder.") and name.endswith("table.weight"):
                weights[:] = old[name][UNKNOWN]  # What each new token was read as until now.
                weights[: len(old[name])] = old[name]
            elif not name.startswith("transformer."):
                weights.copy_(old[name])

    def _embed(self, batch: Batch, hints: Sequence[Bags]) -> Embedded:
        chars, words = self.embedder(batch, hints)
        if self.transformer:
            chars = torch.cat([chars, self.transformer(batch.texts)], dim=1)
        return Embedded(chars, words)
