"""The `cpu` backend: joins the fused kernels to autograd."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from latticener.ops.crf.chain import Chain
from latticener.ops.crf.cpu.loss import Lesson, loss_and_gradients
from latticener.ops.crf.cpu.partition import Partition
from latticener.ops.crf.cpu.trellis import Moves, Trellis
from latticener.ops.tensors import to_floats


def trellis_of(emissions: Tensor, offsets: np.ndarray, chain: Chain) -> Trellis:
    return Trellis(to_floats(emissions), offsets, Moves(Chain(*map(to_floats, chain))))


def partition_of(emissions: Tensor, offsets: np.ndarray, chain: Chain) -> Partition:
    return Partition(to_floats(emissions), offsets, Chain(*map(to_floats, chain)))


def log_partition(emissions: Tensor, offsets: np.ndarray, chain: Chain) -> Tensor:
    """See `reference.log_partition`. Computes in float32."""
    return _LogPartition.apply(offsets, emissions, *chain)


class _LogPartition(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, offsets: np.ndarray, emissions: Tensor, *chain: Tensor) -> Tensor:
        ctx.save_for_backward(emissions, *chain)
        ctx.partition = partition_of(emissions, offsets, Chain(*chain))
        return torch.from_numpy(ctx.partition.log_z).to(emissions.device)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_log_z: Tensor) -> tuple[Tensor | None, ...]:
        device = ctx.saved_tensors[0].device
        gradients = ctx.partition.gradients(to_floats(d_log_z))
        return None, *(torch.from_numpy(gradient).to(device) for gradient in gradients)


class FusedLoss(torch.autograd.Function):
    """`loss_and_gradients` of the states, a layer's weight and bias, and a chain's scores."""

    @staticmethod
    def forward(ctx: Any, lesson: Lesson, penalties: np.ndarray, *tensors: Tensor) -> Tensor:
        states, weight, bias, start, transitions, end = map(to_floats, tensors)
        layer, moves = np.concatenate([weight, bias[:, None]], axis=1), penalties.copy()
        moves[-1, :-1] += start
        moves[:-1, :-1] += transitions
        moves[:-1, -1] += end
        loss, *ctx.gradients = loss_and_gradients(lesson, states, layer, moves)
        return torch.from_numpy(np.array(loss, np.float32))

    @staticmethod
    def backward(ctx: Any, d_loss: Tensor) -> tuple[Tensor | None, ...]:
        gradients, factor = ctx.gradients, d_loss.item()
        del ctx.gradients  # Autograd may change them in place, so they serve once.
        states, layer, moves = gradients if factor == 1 else (factor * own for own in gradients)
        parts = states, layer[:, :-1], layer[:, -1], moves[-1, :-1], moves[:-1, :-1], moves[:-1, -1]
        return None, None, *map(torch.from_numpy, parts)
