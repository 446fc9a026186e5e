"""Products in integers, for weights that no longer change. `tiles.py` has the layout.

Each row on the left, and each column on the right, is scaled to a certain length and rounded. By
Cauchy and Schwarz, their product is then at most that of the two lengths, and so cannot overflow.

16-bit terms are summed in 32 bits. 8-bit terms are summed in two halves of 16 bits, so there it is
the longer half that has the certain length. Such a sum may wrap on its way, but it ends in range.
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
from latticener.ops.cpu.tiles import HAS_DOT_PRODUCTS, HEADER, multiply_tiles

# The widths of integer that this processor multiplies faster than floats.
_FASTER = {8: "+avx2" in FEATURES, 16: HAS_DOT_PRODUCTS or ("+avx2" in FEATURES and LANES == 8)}
# A shorter sum does not repay the rounding. A longer one is too coarse, or too large for the stack.
_TERMS = {8: range(64, 1025), 16: range(64, 4097)}

_WIDE_LENGTH, _BYTE_LENGTH = 32_000.0, 127.0
_WIDE_STEP, _BYTE_STEP = np.float32(1 / _WIDE_LENGTH), np.float32(1 / _BYTE_LENGTH)
_SHORTEST = np.float32(1e-15)  # Keeps a vector of zeros from being divided by 0.
_SCRATCH = 6 * 1024  # floats on the stack, which stay in the first-level cache
# Adding this to a float rounds it, and leaves the result in its lowest bits.
_ROUNDER = 1.5 * 2**23
# The processor takes one side's bytes as unsigned, so those on the left are raised by this.
_RAISED = 128
_FIRST_HALF = np.resize(np.array([1, 1, 0, 0], np.float32), LANES)


def rounded(weight: np.ndarray, bits: int) -> np.ndarray:
    """A right operand [terms, columns], in integers of at least these `bits` if that pays."""
    for width, columns in (8, _in_bytes), (16, _in_pairs):
        if bits <= width and _FASTER[width] and len(weight) in _TERMS[width]:
            return columns(weight)
    return weight


def _in_pairs(weight: np.ndarray) -> np.ndarray:
    """int32 [header + terms / 2, columns]"""
    scales = np.maximum(np.linalg.norm(weight, axis=0), _SHORTEST) / _WIDE_LENGTH
    terms = np.rint(np.nan_to_num(_grouped(weight, 2) / scales)).astype(np.int16)
    return np.vstack([scales.view(np.int32), np.zeros_like(scales, np.int32), _cells(terms)])


def _in_bytes(weight: np.ndarray) -> np.ndarray:
    """uint32 [header + terms / 4, columns]"""
    halves = _grouped(weight, 4).reshape(-1, 2, 2, weight.shape[1])
    slack = math.sqrt(2 * len(halves)) / 2  # The most that rounding adds to a half's length
    length = (2**15 - 1) / (_BYTE_LENGTH + slack) - slack
    by_length = np.sqrt(np.square(halves).sum(axis=(0, 2))).max(axis=0) / length
    # Two neighbouring products are added first, and that sum would saturate and not wrap.
    by_pair = np.abs(halves).sum(axis=2).max(axis=(0, 1)) / 127
    scales = np.maximum(np.maximum(by_length, by_pair), _SHORTEST)
    terms = np.rint(np.nan_to_num(halves / scales)).astype(np.int8)
    starts = -_RAISED * terms.sum(axis=(0, 2), dtype=np.int32)
    start = (
        starts.sum(axis=0, dtype=np.int32)
        if HAS_DOT_PRODUCTS
        else _cells(starts.astype("i2")[None])
    )
    cells = _cells(terms.reshape(len(halves), 4, -1))
    return np.vstack([scales.view(np.int32), start, cells]).view(np.uint32)


def _grouped(weight: np.ndarray, size: int) -> np.ndarray:
    """[terms, columns] -> [groups, size, columns]"""
    return np.pad(weight, [(0, -len(weight) % size), (0, 0)]).reshape(-1, size, weight.shape[1])


def _cells(groups: np.ndarray) -> np.ndarray:
    """Integers [groups, those that fill four bytes, columns] -> int32 [groups, columns]"""
    return np.ascontiguousarray(groups.swapaxes(1, 2)).view(np.int32)[..., 0]


def multiply_rounded(left: np.ndarray, right: np.ndarray, out: np.ndarray, onto: bool) -> None:
    """As `multiply_tiles`, with floats on the `left`, which are rounded a block at a time."""
    stride = right.shape[1] + LANES
    block = _SCRATCH // stride
    scratch = _on_the_stack(block, stride)
    for first in range(0, len(left), block):
        rows = min(block, len(left) - first)
        # Two loops, so that one row's square root need not wait for another's.
        for row in range(rows):
            scratch[row, 0] = _scale(left[first + row], _is_in_bytes(right))
        for row in range(rows):
            values, factor, terms = (
                left[first + row],
                np.float32(1) / scratch[row, 0],
                scratch[row, HEADER:],
            )
            rounder = np.float32(_ROUNDER + _RAISED * _is_in_bytes(right))
            for u in lanes(len(values)):
                _store_lowest_bits(terms, u, values[u] * factor + rounder, right)
        multiply_tiles(scratch[:rows, : right.shape[1]], right, out[first:], onto)


@inline
def _scale(row: np.ndarray, in_bytes: bool) -> np.float32:
    squares = vector(0)
    for u in lanes(len(row)):
        squares += row[u] * row[u]
    total = sum_of_lanes(squares)
    if not in_bytes:
        return (math.sqrt(total) + _SHORTEST) * _WIDE_STEP
    for u in lanes(LANES):
        squares *= _FIRST_HALF[u]
    first = sum_of_lanes(squares)
    return (math.sqrt(first if first > total - first else total - first) + _SHORTEST) * _BYTE_STEP


@intrinsic
def _is_in_bytes(typing: Any, right: Any) -> Any:
    return types.boolean(right), lambda *_: cgutils.bool_t(right.dtype == types.uint32)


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
def _store_lowest_bits(typing: Any, array: Any, index: Any, values: Any, right: Any) -> Any:
    """`array[index] = values`, as terms for `right`, in every lane, also those past the end."""

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        term = ir.IntType(8 if right.dtype == types.uint32 else 16)
        terms = builder.trunc(builder.bitcast(args[2], INTEGERS), ir.VectorType(term, LANES))
        data = context.make_array(array)(context, builder, args[0]).data
        first = builder.extract_value(args[1], 0)
        address = builder.gep(builder.bitcast(data, term.as_pointer()), [first])
        builder.store(terms, builder.bitcast(address, terms.type.as_pointer()), align=1)

    return types.void(array, index, values, right), lower
