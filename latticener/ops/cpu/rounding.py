"""Products in integers, for weights that no longer change. `tiles.py` has the layout.

Each row on the left, and each column on the right, is scaled to a certain length and rounded. By
Cauchy and Schwarz, their product is then at most that of the two lengths, and so cannot overflow.

16-bit terms are summed in 32 bits. 8-bit terms are summed in two halves of 16 bits, so there it is
the longer half that has the certain length. Such a sum may wrap on its way, but it ends in range.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from latticener.ops.cpu.simd import (
    FEATURES,
    INTEGERS,
    LANES,
    VECTOR,
    call,
    lanes,
    splat,
    sum_of_lanes,
    vector,
)
from latticener.ops.cpu.tiles import HAS_DOT_PRODUCTS, HEADER

# The widths of integer that this processor multiplies faster than floats.
_FASTER = {8: "+avx2" in FEATURES, 16: HAS_DOT_PRODUCTS or ("+avx2" in FEATURES and LANES == 8)}
# A shorter sum does not repay the rounding. A longer one is too coarse.
_TERMS = {8: range(64, 1025), 16: range(48, 4097)}

BYTES = np.uint32  # The type of a right operand in 8 bits. One in 16 is int32.

_WIDE_LENGTH, _BYTE_LENGTH = 32_000.0, 127.0
_WIDE_STEP, _BYTE_STEP = np.float32(1 / _WIDE_LENGTH), np.float32(1 / _BYTE_LENGTH)
_SHORTEST = np.float32(1e-15)  # Keeps a vector of zeros from being divided by 0.
# Adding this to a float rounds it, and leaves the result in its lowest bits.
_ROUNDER = 1.5 * 2**23
# The processor takes one side's bytes as unsigned, so those on the left are raised by this.
_RAISED = 128
_HALVES = np.resize(np.array([1, 1, -1, -1], np.float32), LANES + 3)

_STRETCH = 4 * LANES  # Floats that are rounded together. As bytes, they fill a register.
_FLOATS, _FUSED = ir.VectorType(ir.FloatType(), _STRETCH), f"llvm.fmuladd.v{_STRETCH}f32"
_int = cgutils.intp_t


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
    return np.vstack([scales.view(np.int32), start, cells]).view(BYTES)


def _grouped(weight: np.ndarray, size: int) -> np.ndarray:
    """[terms, columns] -> [groups, size, columns]"""
    return np.pad(weight, [(0, -len(weight) % size), (0, 0)]).reshape(-1, size, weight.shape[1])


def _cells(groups: np.ndarray) -> np.ndarray:
    """Integers [groups, those that fill four bytes, columns] -> int32 [groups, columns]"""
    return np.ascontiguousarray(groups.swapaxes(1, 2)).view(np.int32)[..., 0]


def round_row(
    row: np.ndarray, first: np.ndarray, second: np.ndarray, last: float, right: np.ndarray
) -> None:
    """`set_row` for a rounded `right`. It writes past the terms, but not out of a `matrix`."""
    one, other = _squares(first), _squares(second)
    total = np.float32(last * last)
    if is_in_bytes(right):
        halves, shift = vector(0), len(first) % 4
        for u in lanes(LANES):
            halves = one * _HALVES[u] + other * _HALVES[shift:][u]
        # The larger of two sums is half of their total and half of their difference.
        total += (sum_of_lanes(one + other) + abs(sum_of_lanes(halves))) * np.float32(0.5)
        row[0] = (math.sqrt(total) + _SHORTEST) * _BYTE_STEP
    else:
        row[0] = (math.sqrt(total + sum_of_lanes(one + other)) + _SHORTEST) * _WIDE_STEP
    factor, terms = np.float32(1) / row[0], row[HEADER:]
    _round(first, factor, terms, 0, right)
    _round(second, factor, terms, len(first), right)
    _round(np.float32(last), factor, terms, len(first) + len(second), right)


@intrinsic
def is_in_bytes(typing: Any, right: Any) -> Any:
    return types.boolean(right), lambda *_: cgutils.bool_t(right.dtype == types.uint32)


@intrinsic
def _squares(typing: Any, row: Any) -> Any:
    """The sum of the squares in each lane."""

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        sums = cgutils.alloca_once_value(builder, _FLOATS(None))

        def add(x: ir.Value, index: ir.Value) -> None:
            builder.store(call(builder, _FUSED, _FLOATS, x, x, builder.load(sums)), sums)

        _each_stretch(builder, context.make_array(row)(context, builder, args[0]), add)
        wide, quarters = builder.load(sums), np.arange(_STRETCH).reshape(4, LANES).tolist()
        a, b, c, d = (builder.shuffle_vector(wide, wide, INTEGERS(own)) for own in quarters)
        return builder.fadd(builder.fadd(a, b), builder.fadd(c, d))

    return VECTOR(row), lower


@intrinsic
def _round(typing: Any, values: Any, factor: Any, terms: Any, place: Any, right: Any) -> Any:
    """Write a row or one float, times `factor`, as terms for `right` from this `place` on."""
    bits, raised = (8, _RAISED) if right.dtype == types.uint32 else (16, 0)

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        data = context.make_array(terms)(context, builder, args[2]).data
        start = builder.gep(builder.bitcast(data, ir.IntType(bits).as_pointer()), [args[3]])

        def store(x: ir.Value, index: ir.Value) -> None:
            count = x.type.count
            scaled = builder.fmul(x, splat(builder, args[1], count), flags=["contract"])
            whole = builder.fadd(scaled, x.type(_ROUNDER + raised), flags=["contract"])
            whole = builder.bitcast(whole, ir.VectorType(cgutils.int32_t, count))
            lowest = builder.trunc(whole, ir.VectorType(ir.IntType(bits), count))
            target = builder.bitcast(builder.gep(start, [index]), lowest.type.as_pointer())
            builder.store(lowest, target, align=1)

        if values == types.float32:
            store(splat(builder, args[0], 1), _int(0))
        else:
            _each_stretch(builder, context.make_array(values)(context, builder, args[0]), store)

    return types.void(values, types.float32, terms, types.intp, right), lower


def _each_stretch(builder: ir.IRBuilder, row: Any, emit: Callable[..., None]) -> None:
    """Emit a loop over stretches of floats, and where each starts. Zeros fill up the last."""
    rest = builder.urem(row.nitems, _int(_STRETCH))
    whole = builder.sub(row.nitems, rest)

    def address(index: ir.Value) -> ir.Value:
        return builder.bitcast(builder.gep(row.data, [index]), _FLOATS.as_pointer())

    with cgutils.for_range_slice(builder, _int(0), whole, _int(_STRETCH)) as (index, _):
        emit(builder.load(address(index), align=4), index)
    with builder.if_then(cgutils.is_true(builder, rest)):
        limits = splat(builder, builder.trunc(rest, cgutils.int32_t), _STRETCH)
        mask = builder.icmp_signed("<", limits.type(list(range(_STRETCH))), limits)
        operands = address(whole), cgutils.int32_t(4), mask, _FLOATS(None)
        emit(call(builder, f"llvm.masked.load.v{_STRETCH}f32.p0", _FLOATS, *operands), whole)
