"""A trunk under a head: the part of a model that learns."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from latticener.features.batch import Batch
from latticener.features.featuriser import Featuriser
from latticener.head.decoder import Decoder
from latticener.head.flat import Bonus, FlatHead, Targets
from latticener.head.nested import NestedHead
from latticener.nn.transformer import Transformer
from latticener.nn.trunk import Trunk
from latticener.ops.packing import Spans

Penalty = Callable[[Tensor, Batch], Tensor]


class Network(nn.Module):
    def __init__(
        self, featuriser: Featuriser, transformer: Transformer | None, num_labels: int, bonus: Bonus
    ) -> None:
        super().__init__()
        self.trunk = Trunk(featuriser.config, featuriser.shapes, transformer)
        kind = NestedHead if featuriser.config.nested else FlatHead
        self.head = kind(featuriser.config, self.trunk.output_size, num_labels, bonus)

    @property
    def on_cpu(self) -> bool:
        return self.head.output.weight.is_cpu

    def forward(
        self, batch: Batch, targets: Targets, margin: float, penalty: Penalty | None = None
    ) -> Tensor:
        """The summed loss."""
        states = self.trunk(batch, self.head.hints(batch))
        loss = self._loss(self.trunk.dropout(states), batch, targets, margin)
        return loss + penalty(states, batch) if penalty else loss

    def _loss(self, states: Tensor, batch: Batch, targets: Targets, margin: float) -> Tensor:
        return self.head.loss(states, batch, targets, margin)

    @torch.inference_mode()
    def decoder(self, batch: Batch, known: Spans | None = None) -> Decoder:
        return self.head.decoder(self.trunk(batch, self.head.hints(batch)), batch, known)

    @torch.inference_mode()
    def word_shares(self, batch: Batch) -> np.ndarray:
        return self.trunk.word_shares(batch, self.head.hints(batch)).numpy(force=True)
