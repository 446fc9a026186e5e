"""Matrix products for a few rows at a time, where a call to BLAS would spend its time packing."""

from ctypes import addressof, c_char
from functools import cache
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from latticener.ops.cpu.compiling import PART_OPTIONS, inner, kernel
from latticener.ops.cpu.functions import clear, copy
from latticener.ops.cpu.rounding import multiply_rounded, rounded
from latticener.ops.cpu.simd import LINE
from latticener.ops.cpu.tiles import PANEL, multiply_tiles

_DEPTH = 96  # rows of a panel that stay in the first-level cache
_BLOCK = 96  # rows of a long left operand that stay in the second
_FEW_ROWS = 20  # To align so few would take longer than it saves.
_BATCH_BYTES = 24 * 2**20


@cache
def _keep_freed_memory() -> None:
    """glibc would hand each batch's arrays back to the system, which halves the speed.

    It keeps up to twice the size of the largest block that it has freed. This one is never touched.
    """
    np.empty(_BATCH_BYTES, np.uint8)


def _aligned(shape: tuple[int, ...], strides: tuple[int, ...]) -> np.ndarray:
    """Unfilled floats that start on a cache line. The `strides` are in bytes."""
    block = np.empty(shape[0] * strides[0] + 4 * LINE, np.uint8)
    skip = -addressof(c_char.from_buffer(block.data)) % (4 * LINE)
    return np.ndarray(shape, np.float32, block, skip, strides)


def matrix(rows: int, columns: int) -> np.ndarray:
    """An unfilled [rows or 2, columns], with room after each row for a product's last vector.

    It is never contiguous, or numba would compile each kernel for that case again.
    """
    _keep_freed_memory()
    # An odd number of cache lines keeps a column from falling into a few sets of the cache.
    stride = (columns // LINE + 1 | 1) * LINE
    if rows <= _FEW_ROWS:
        return np.empty((max(rows, 2), stride), np.float32)[:, :columns]
    return _aligned((rows, columns), (4 * stride, 4))


def empty_panels(rows: int, columns: int) -> np.ndarray:
    """Room for a right operand [rows, columns], cut into [strips, rows, panel]."""
    return _aligned((-(-columns // PANEL), rows, PANEL), (4 * rows * PANEL, 4 * PANEL, 4))


def panels(*parts: np.ndarray, bits: int = 16) -> np.ndarray:
    """Stack `parts` [rows, columns] into a right operand for good. It may be rounded to `bits`."""
    weight = rounded(np.vstack(parts, dtype=np.float32), bits)
    out = empty_panels(*weight.shape).view(weight.dtype)
    padded = np.pad(weight, [(0, 0), (0, -weight.shape[1] % PANEL)])
    out[:] = padded.reshape(len(weight), len(out), PANEL).swapaxes(0, 1)
    return out


@inner
def pack(parts: tuple[np.ndarray, ...], out: np.ndarray) -> None:
    """Fill `out`, from `empty_panels`, with the stacked `parts`."""
    _clear_last_strip(out)
    first = 0
    for part in parts:
        for row in range(len(part)):
            for strip in range(len(out)):
                copy(part[row, strip * PANEL : (strip + 1) * PANEL], out[strip, first + row])
        first += len(part)


@inner
def pack_transposed(parts: tuple[np.ndarray, ...], out: np.ndarray) -> None:
    """Fill `out`, from `empty_panels`, with the transpose of the stacked `parts`."""
    _clear_last_strip(out)
    column = 0
    for part in parts:
        for row in range(len(part)):
            target = out[column // PANEL, :, column % PANEL]
            for k in range(np.uintp(len(target))):
                target[k] = part[row, k]
            column += 1


@inner
def _clear_last_strip(out: np.ndarray) -> None:
    """Its spare columns are multiplied too, and a stray denormal there would be slow."""
    for row in range(out.shape[1]):
        clear(out[len(out) - 1, row])


class Linear:
    """`inputs @ weight + bias`. It is packed once, and unlike BLAS starts no threads of its own."""

    def __init__(self, weight: np.ndarray, bias: np.ndarray | float = 0, bits: int = 16) -> None:
        self._panels, self._bias, self._columns = panels(weight, bits=bits), bias, weight.shape[1]

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """[rows, in] -> [rows, out]"""
        return self.product(inputs)[: len(inputs)] + self._bias

    def product(self, inputs: np.ndarray) -> np.ndarray:
        """Without the bias, and as a `matrix`."""
        out = matrix(len(inputs), self._columns)
        _multiply_blocks(np.ascontiguousarray(inputs), self._panels, out)
        return out


@kernel
def _multiply_blocks(left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
    for first in range(0, len(left), _BLOCK):
        # With both axes sliced it has the type of a `matrix`, and shares that compile.
        multiply(left[first : first + _BLOCK, :], right, out[first:], False)


@inner
def multiply_transposed(left: np.ndarray, right: np.ndarray, rows: int, out: np.ndarray) -> None:
    """`out = left[:rows].T @ right[:rows]`, where all three come from `matrix`."""
    for first in range(0, max(rows, 1), _DEPTH):
        own = slice(first, min(first + _DEPTH, rows))
        multiply_tiles(left[own].T, right[own], out, first > 0)


def multiply(left: np.ndarray, right: np.ndarray, out: np.ndarray, onto: bool) -> None:
    """Set the first rows of `out` to `left @ right`, or add that `onto` them. Only for kernels.

    `out` comes from `matrix`, and `right` from `panels` or `pack`.
    """
    raise TypeError("multiply is compiled into kernels, and cannot be called from Python")


@overload(multiply, jit_options=PART_OPTIONS, strict=False)
def _choose_product(left: Any, right: Any, out: Any, onto: Any) -> Any:
    if right.dtype != types.float32:
        return multiply_rounded
    return lambda left, right, out, onto: multiply_tiles(left, right, out, onto)
