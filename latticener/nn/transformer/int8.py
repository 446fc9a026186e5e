"""Linear layers in 8-bit integers, for a frozen transformer that has much text to read."""

import numpy as np
import torch
from torch import Tensor, nn

from latticener.ops.cpu.compiling import kernel
from latticener.ops.tensors import to_floats


def is_fast(device: torch.device) -> bool:
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_vnni"))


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
        self._steps, self._scales = _in_steps(linear.weight)
        self._bias = np.zeros_like(self._scales) if linear.bias is None else to_floats(linear.bias)

    def forward(self, inputs: Tensor) -> Tensor:
        steps, scales = _in_steps(inputs.flatten(0, -2))
        sums = torch._int_mm(steps, self._steps.T)
        outputs = torch.empty(sums.shape)
        _rescale(sums.numpy(), scales, self._scales, self._bias, outputs.numpy())
        return outputs.unflatten(0, inputs.shape[:-1])


def _in_steps(rows: Tensor) -> tuple[Tensor, np.ndarray]:
    """[rows, size] -> int8 [rows, size], and the size of each row's step."""
    steps, scales = torch.empty(rows.shape, dtype=torch.int8), np.empty(len(rows), np.float32)
    _round(to_floats(rows), steps.numpy(), scales)
    return steps, scales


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
            steps[row, column] = np.int32(np.rint(rows[row, column] * factor))
        scales[row] = 1 / factor


@kernel
def _rescale(
    sums: np.ndarray, rows: np.ndarray, columns: np.ndarray, bias: np.ndarray, out: np.ndarray
) -> None:
    for row in range(len(sums)):
        scale = rows[row]
        for column in range(sums.shape[1]):
            out[row, column] = (
                np.float32(sums[row, column]) * scale * columns[column] + bias[column]
            )
