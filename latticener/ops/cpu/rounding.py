"""Products in 16-bit integers, for weights that no longer change. `tiles.py` has the layout.

Each row on the left, and each column on the right, is scaled to a length of just under 2^15 and
rounded. By Cauchy and Schwarz, no partial sum of their product can then overflow 32 bits.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from latticener.ops.cpu.compiling import inline
from latticener.ops.cpu.simd import FEATURES, INTEGERS, LANES, lanes, sum_of_lanes, vector
from latticener.ops.cpu.tiles import multiply_tiles

# Elsewhere, integers are multiplied no faster than floats.
_IS_FASTER = "+avx512vnni" in FEATURES if "+avx512f" in FEATURES else "+avx2" in FEATURES

_LENGTH = 32_000.0
_SHORTEST = 1e-15  # Keeps a vector of zeros from being divided by 0.
_SCRATCH = 6 * 1024  # floats on the stack, which stay in the first-level cache
# A shorter sum does not repay the rounding, and too few rows of a longer one fit on the stack.
_TERMS = range(64, 4097)
# Adding this to a float rounds it, and leaves the result in its lowest bits.
_ROUNDER = 1.5 * 2**23


def worth_rounding(terms: int) -> bool:
    return _IS_FASTER and terms in _TERMS


def rounded_columns(weight: np.ndarray) -> np.ndarray:
    """float32 [terms, columns] -> int32 [1 + terms / 2, columns]"""
    scales = np.maximum(np.linalg.norm(weight, axis=0), _SHORTEST) / _LENGTH
    terms = np.zeros((weight.shape[1], len(weight) + len(weight) % 2), np.int16)
    terms[:, : len(weight)] = np.rint(np.nan_to_num(weight / scales)).T
    return np.vstack([scales.view(np.int32), terms.view(np.int32).T])


def multiply_rounded(left: np.ndarray, right: np.ndarray, out: np.ndarray, onto: bool) -> None:
    """As `multiply_tiles`, with floats on the `left`, which are rounded a block at a time."""
    stride = right.shape[1] + LANES
    block = _SCRATCH // stride
    scratch = _on_the_stack(block, stride)
    for first in range(0, len(left), block):
        rows = min(block, len(left) - first)
        for row in range(rows):
            _round_row(left[first + row], scratch[row])
        multiply_tiles(scratch[:rows, : right.shape[1]], right, out[first:], onto)


@inline
def _round_row(row: np.ndarray, out: np.ndarray) -> None:
    squares = vector(0)
    for u in lanes(len(row)):
        squares += row[u] * row[u]
    out[0] = (math.sqrt(sum_of_lanes(squares)) + _SHORTEST) / _LENGTH
    factor = 1 / out[0]
    for u in lanes(len(row)):
        _store_lowest_bits(out[1:], u, row[u] * factor + _ROUNDER)


@intrinsic
def _on_the_stack(typing: Any, rows: Any, columns: Any) -> Any:
    """An unfilled matrix of at most `_SCRATCH` floats, which lasts until the function returns."""
    kind = types.float32[:, ::1]

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        array, size = context.make_array(kind)(context, builder), cgutils.intp_t(4)
        data = cgutils.alloca_once(builder, ir.FloatType(), _SCRATCH)
        strides = [builder.mul(args[1], size), size]
        layout = {"shape": args, "strides": strides, "itemsize": size, "meminfo": None}
        return context.populate_array(array, data=data, **layout)._getvalue()

    return kind(types.intp, types.intp), lower


@intrinsic
def _store_lowest_bits(typing: Any, array: Any, index: Any, values: Any) -> Any:
    """`array.view(int16)[index] = values.view(int32)`, in every lane, also those past the end."""

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        half = ir.IntType(16)
        halves = builder.trunc(builder.bitcast(args[2], INTEGERS), ir.VectorType(half, LANES))
        data = builder.bitcast(
            context.make_array(array)(context, builder, args[0]).data, half.as_pointer()
        )
        address = builder.gep(data, [builder.extract_value(args[1], 0)])
        builder.store(halves, builder.bitcast(address, halves.type.as_pointer()), align=2)

    return types.void(array, index, values), lower
