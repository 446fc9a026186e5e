"""Keeps a pretrained trunk from forgetting, while it learns from a few labels."""

import copy

from torch import Tensor, nn

from latticener.model.features.batch import Batch
from latticener.model.trunk.trunk import Trunk


class Anchor(nn.Module):
    """The trunk as it was at the start. It stands in for the base's teacher, which is not here."""

    def __init__(self, trunk: Trunk, strength: float) -> None:
        super().__init__()
        self.trunk, self._strength = copy.deepcopy(trunk).eval().requires_grad_(False), strength

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        """The summed cost of how far `states` [rows, size] have drifted."""
        return self._strength * nn.functional.mse_loss(states, self.trunk(batch), reduction="sum")
