"""The `cpu` backend: joins the fused kernels to autograd."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from latticener.ops.lattice.cpu import Recurrence
from latticener.ops.lattice.graph import Lattice
from latticener.ops.lattice.weights import Weights
from latticener.ops.tensors import to_floats


def scan(chars: Tensor, words: Tensor, lattice: Lattice, weights: Sequence[Weights]) -> Tensor:
    """See `reference.scan`. Computes in float32, on the host, wherever the tensors are."""
    parameters = [
        tensor
        for own_weights in weights
        for weight_ih, weight_hh, bias in own_weights
        for tensor in (
            weight_hh,
            weight_ih,
            torch.zeros_like(weight_hh[0]) if bias is None else bias,
        )
    ]
    tensors = chars, words, *parameters
    if torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors):
        return _Scan.apply(lattice, *tensors)
    states = Recurrence(lattice, *map(to_floats, tensors)).read()
    return torch.from_numpy(states).to(chars.device)


class _Scan(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, lattice: Lattice, *tensors: Tensor) -> Tensor:
        ctx.save_for_backward(*tensors)
        ctx.recurrence = Recurrence(lattice, *map(to_floats, tensors))
        return torch.from_numpy(ctx.recurrence.forward()).to(tensors[0].device)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_output: Tensor) -> tuple[Tensor | None, ...]:
        _ = ctx.saved_tensors  # Raises if one has been changed in place since the forward pass.
        gradients = ctx.recurrence.backward(to_floats(d_output))
        return None, *(torch.from_numpy(gradient).to(d_output.device) for gradient in gradients)
