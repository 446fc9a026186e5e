"""Linear layers in 8-bit integers, for a frozen transformer that has much text to read."""

import numpy as np
import torch
from torch import Tensor, nn

from latticener.ops.cpu.compiling import kernel
from latticener.ops.tensors import to_floats

_ZERO = 128  # Inputs are unsigned.
# Without VNNI, pairs of products are summed in 16 bits, which weights of 8 bits would overflow.
_WEIGHT_STEPS = 63


def is_fast(device: torch.device) -> bool:
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx2"))


def quantise(module: nn.Module) -> None:
    """Replace every linear layer inside `module`, which can then no longer learn or be saved."""
    for name, child in module.named_children():
        if isinstance(child, nn.Linear):
            setattr(module, name, _Int8Linear(child))
        else:
            quantise(child)


class _Int8Linear(nn.Module):
    """Each row of the input and of the weights has a scale of its own."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach()
        scales = weight.abs().amax(dim=1).clamp(min=1e-20) / _WEIGHT_STEPS
        steps = (weight / scales[:, None]).round().to(torch.int8)
        zeros = torch.zeros(len(weight), dtype=torch.int64)
        self._weight = torch.ops.onednn.qlinear_prepack(steps, None), scales, zeros
        self._bias = to_floats(torch.zeros(len(weight)) if linear.bias is None else linear.bias)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = to_floats(inputs.flatten(0, -2))
        steps, scales = torch.empty(rows.shape, dtype=torch.uint8), np.empty(len(rows), np.float32)
        _round(rows, steps.numpy(), scales)
        outputs = torch.ops.onednn.qlinear_pointwise(
            steps, 1.0, _ZERO, *self._weight, None, 1.0, 0, torch.float32, "none", [], ""
        )
        _rescale(outputs.numpy(), scales, self._bias)
        return outputs.unflatten(0, inputs.shape[:-1])


@kernel
def _round(rows: np.ndarray, steps: np.ndarray, scales: np.ndarray) -> None:
    # Without its sign, a float's bits sort as it does, and LLVM vectorises a maximum of integers.
    bits, largest = rows.view(np.int32), scales.view(np.int32)
    for row in range(len(rows)):
        top = np.int32(0)
        for column in range(rows.shape[1]):
            top = max(top, np.int32(bits[row, column] & 0x7FFFFFFF))
        largest[row] = top
        factor = np.float32(127) / max(scales[row], np.float32(1e-20))
        for column in range(rows.shape[1]):
            steps[row, column] = np.int32(np.rint(rows[row, column] * factor)) + _ZERO
        scales[row] = 1 / factor


@kernel
def _rescale(sums: np.ndarray, scales: np.ndarray, bias: np.ndarray) -> None:
    for row in range(len(sums)):
        scale = scales[row]
        for column in range(sums.shape[1]):
            sums[row, column] = sums[row, column] * scale + bias[column]
