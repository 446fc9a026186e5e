"""Dropout that is cheap on a CPU, where torch's takes as long as the encoder's forward pass."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from latticener.ops.cpu.compiling import kernel
from latticener.ops.tensors import to_floats


class Dropout(nn.Dropout):
    """Draws one seed from torch, and hashes it with each element's place. Keeps no mask."""

    def forward(self, input: Tensor) -> Tensor:
        if self.training and self.p and input.is_cpu and input.dtype == torch.float32:
            return _Mask.apply(input, self.p, int(torch.randint(2**32, ())))
        return super().forward(input)


class _Mask(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor, rate: float, seed: int) -> Tensor:
        ctx.mask = rate, seed
        masked = torch.empty(values.shape)
        _drop(to_floats(values).ravel(), rate, seed, masked.numpy().ravel())
        return masked

    @staticmethod
    def backward(ctx: Any, d_masked: Tensor) -> tuple[Tensor, None, None]:
        return _Mask.apply(d_masked, *ctx.mask), None, None


@kernel
def _drop(values: np.ndarray, rate: float, seed: int, out: np.ndarray) -> None:
    """The hash is MurmurHash3's finaliser. Casts keep it in 32 bits, which LLVM vectorises."""
    word = np.uint32
    threshold, scale = word(rate * 2**32), np.float32(1 / (1 - rate))
    for index in range(len(values)):
        noise = word(word(index) + word(seed))
        noise = word(word(noise ^ (noise >> word(16))) * word(0x85EBCA6B))
        noise = word(word(noise ^ (noise >> word(13))) * word(0xC2B2AE35))
        out[index] = values[index] * (scale if noise >= threshold else np.float32(0))
