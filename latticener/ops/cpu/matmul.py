"""Matrix products for a few rows at a time, where a call to BLAS would spend its time packing."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from latticener.ops.cpu.compiling import PART_OPTIONS, inner, kernel
from latticener.ops.cpu.functions import clear, copy
from latticener.ops.cpu.memory import aligned, matrix, new_heap, release
from latticener.ops.cpu.rounding import round_row, rounded
from latticener.ops.cpu.simd import lanes, prefetch
from latticener.ops.cpu.tiles import PANEL, multiply_tiles

_DEPTH = 96  # rows of a panel that stay in the first-level cache
_BLOCK = 24  # rows of a long left operand whose products stay there


def empty_panels(rows: int, columns: int) -> np.ndarray:
    """Room for a right operand [rows, columns], cut into [strips, rows, panel]."""
    return aligned((-(-columns // PANEL), rows, PANEL), (4 * rows * PANEL, 4 * PANEL, 4))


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
        self._panels = panels(weight, bits=bits)
        self._bias = np.full(weight.shape[1], bias, np.float32)

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """float32 [rows, in] -> [rows, out]"""
        out = np.empty((len(inputs), len(self._bias)), np.float32)
        _affine(np.ascontiguousarray(inputs), self._panels, self._bias, out)
        return out


@kernel
def _affine(left: np.ndarray, right: np.ndarray, bias: np.ndarray, out: np.ndarray) -> None:
    heap = new_heap()
    block, products = matrix(_BLOCK, left.shape[1] + 1, heap), matrix(_BLOCK, len(bias), heap)
    for first in range(0, len(left), _BLOCK):
        rows = min(_BLOCK, len(left) - first)
        for row in range(rows):
            prefetch(left, min(first + _BLOCK + row, len(left) - 1))
            set_row(block[row], left[first + row], left[first + row, :0], 0.0, right)
        multiply(block[:rows], right, products)
        for row in range(rows):
            for u in lanes(len(bias)):
                out[first + row][u] = products[row][u] + bias[u]
    release(heap)


@inner
def multiply_transposed(left: np.ndarray, right: np.ndarray, rows: int, out: np.ndarray) -> None:
    """`out = left[:rows].T @ right[:rows]`, where all three come from `matrix`."""
    for first in range(0, max(rows, 1), _DEPTH):
        own = slice(first, min(first + _DEPTH, rows))
        multiply_tiles(left[own].T, right[own], out, first > 0)


@inner
def multiply(left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
    """Set the first rows of `out`, a `matrix`, to `left @ right`. `set_row` has filled `left`."""
    multiply_tiles(left[:, : right.shape[1]], right, out, False)


def set_row(
    row: np.ndarray, first: np.ndarray, second: np.ndarray, last: float, right: np.ndarray
) -> None:
    """Make a row of a `matrix` `[*first, *second, last]`, in the form that suits `right`.

    `right` is from `panels` or `pack`. For a rounded one, a kernel calls `round_row` instead.
    """
    copy(first, row)
    copy(second, row[len(first) :])
    row[len(first) + len(second)] = last


@overload(set_row, jit_options={**PART_OPTIONS, "forceinline": True}, strict=False)
def _choose_form(row: Any, first: Any, second: Any, last: Any, right: Any) -> Any:
    return set_row if right.dtype == types.float32 else round_row
