"""Dropout that is cheap on a CPU, where torch's takes as long as the encoder's forward pass."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from latticener.ops.cpu.dropout import drop
from latticener.ops.tensors import fits_kernels, to_floats


class Dropout(nn.Dropout):
    """Draws one seed from torch, and hashes it with each element's place. Keeps no mask."""

    def forward(self, input: Tensor) -> Tensor:
        if self.training and self.p and fits_kernels(input):
            return _Mask.apply(input, *self.draw())
        return super().forward(input)

    def draw(self) -> tuple[float, int]:
        """The rate and the seed of a new mask."""
        return (self.p, int(torch.randint(2**32, ()))) if self.training and self.p else (0.0, 0)


class _Mask(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor, rate: float, seed: int) -> Tensor:
        ctx.mask = rate, seed
        masked = np.empty(values.shape, np.float32)
        drop(to_floats(values).ravel(), rate, seed, masked.ravel())
        return torch.from_numpy(masked)

    @staticmethod
    def backward(ctx: Any, d_masked: Tensor) -> tuple[Tensor, None, None]:
        return _Mask.apply(d_masked, *ctx.mask), None, None
