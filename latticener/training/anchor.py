"""Keeps a pretrained trunk from forgetting, while it learns from a few labels."""

import copy
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from latticener.model.features.batch import Batch
from latticener.model.features.featuriser import Featuriser
from latticener.model.network import twin_of
from latticener.model.trunk.array_trunk import TaggingTrunk
from latticener.model.trunk.trunk import Trunk


class Anchor(nn.Module):
    """The trunk as it was at the start. It stands in for the base's teacher, which is not here."""

    def __init__(self, trunk: Trunk, featuriser: Featuriser, strength: float) -> None:
        super().__init__()
        self.trunk, self._strength = copy.deepcopy(trunk).eval().requires_grad_(False), strength
        self._featuriser = featuriser

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        """The summed cost of how far `states` [rows, size] have drifted."""
        if self._twin:
            hints = np.zeros((len(batch.words.ids), self._featuriser.config.word_size), np.float32)
            start = torch.from_numpy(self._twin(batch, hints))
        else:
            start = self.trunk(batch)
        return self._strength * nn.functional.mse_loss(states, start, reduction="sum")

    @cached_property
    def _twin(self) -> TaggingTrunk | None:
        """Made at the first step, so that a run that resumes has restored the weights."""
        twin = twin_of(self.trunk, self._featuriser)
        return twin and twin.precise
