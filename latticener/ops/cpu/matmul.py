"""Matrix products for a few rows at a time, where a call to BLAS would spend its time packing.

One tile of the result stays in registers while the operands stream past it.
"""

from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from latticener.ops.cpu.compiling import allocating, inner
from latticener.ops.cpu.simd import FLOATS, LANES, REGISTERS, call, splat

_TILE_VECTORS = 3
_TILE_ROWS = REGISTERS // 4  # Leaves a quarter of the registers for the operands.
PANEL = _TILE_VECTORS * LANES
_LINE = 16  # floats in a cache line
_DEPTH = 96  # rows of a panel that stay in the first-level cache


@allocating
def _aligned(size: int) -> np.ndarray:
    block = np.empty(size + _LINE, np.float32)
    skip = -(np.intp(block.ctypes.data) // 4) % _LINE
    return block[skip : skip + size]


@allocating
def matrix(rows: int, columns: int) -> np.ndarray:
    """An unfilled [rows, columns], with room after each row for a product's last whole vector.

    There is always some room, or numba would see a contiguous array and compile for it again.
    """
    # An odd number of cache lines keeps a column from falling into a few sets of the cache.
    stride = (columns // _LINE + 1 | 1) * _LINE
    return _aligned(rows * stride).reshape(rows, stride)[:, :columns]


@allocating
def panels(rows: int, columns: int) -> np.ndarray:
    """An unfilled right operand [rows, columns], cut into strips: [strips, rows, PANEL]."""
    strips = -(-columns // PANEL)
    return _aligned(strips * rows * PANEL).reshape(strips, rows, PANEL)


@inner
def multiply(left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
    """`out = left @ right`, where `right` comes from `panels` and `out` from `matrix`."""
    for strip in range(len(right)):
        _multiply_strip(left, right[strip], out[:, strip * PANEL : (strip + 1) * PANEL], False)


@inner
def multiply_transposed(left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
    """`out = left.T @ right`, where `right` and `out` come from `matrix`."""
    for first in range(0, max(len(left), 1), _DEPTH):
        rows = slice(first, first + _DEPTH)
        for column in range(0, out.shape[1], PANEL):
            strip = slice(column, column + PANEL)
            _multiply_strip(left[rows].T, right[rows, strip], out[:, strip], first > 0)


@inner
def _multiply_strip(left: np.ndarray, right: np.ndarray, out: np.ndarray, onto: bool) -> None:
    vectors = (out.shape[1] + LANES - 1) // LANES
    row = 0
    # Tiles of even height, since a last tile of one row would wait on memory.
    for tiles_left in range((len(out) + _TILE_ROWS - 1) // _TILE_ROWS, 0, -1):
        height = (len(out) - row) // tiles_left
        _tile(left[row:], right, out[row:], height, vectors, onto)
        row += height


@intrinsic
def _tile(typing: Any, left: Any, right: Any, out: Any, height: Any, width: Any, onto: Any) -> Any:
    """Set, or add `onto`, the first `height` rows and `width` vectors of `out`."""

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        a, b, c = (
            context.make_array(kind)(context, builder, arg)
            for kind, arg in zip(signature.args[:3], args, strict=False)
        )
        operands = [
            *(a.data, *cgutils.unpack_tuple(builder, a.strides)),
            *(b.data, builder.extract_value(b.strides, 0), builder.extract_value(b.shape, 0)),
            *(c.data, builder.extract_value(c.strides, 0)),
            *args[3:],
        ]
        builder.call(_tile_function(builder.module, [arg.type for arg in operands]), operands)

    return types.void(left, right, out, types.intp, types.intp, types.boolean), lower


def _tile_function(module: ir.Module, parameters: list[ir.Type]) -> ir.Function:
    """One function with an unrolled loop for each shape of tile."""
    signature = ir.FunctionType(ir.VoidType(), parameters)
    function = cgutils.get_or_insert_function(module, signature, "latticener_tile")
    function.linkage = "linkonce_odr"
    function.attributes.add("noinline")
    builder = ir.IRBuilder(function.append_basic_block())
    *operands, height, width, onto = function.args
    for rows, vectors in product(range(_TILE_ROWS, 0, -1), range(_TILE_VECTORS, 0, -1)):
        fits = builder.and_(
            builder.icmp_signed("==", height, height.type(rows)),
            builder.icmp_signed("==", width, width.type(vectors)),
        )
        with builder.if_then(fits):
            _emit_tile(builder, operands, rows, vectors, onto)
            builder.ret_void()
    builder.ret_void()
    return function


def _emit_tile(
    builder: ir.IRBuilder, operands: list[ir.Value], rows: int, vectors: int, onto: ir.Value
) -> None:
    left, left_stride, left_step, right, right_step, depth, out, out_stride = operands

    def advance(pointer: ir.Value, count: Any, stride: ir.Value) -> ir.Value:
        count = stride.type(count) if isinstance(count, int) else count
        address = builder.bitcast(pointer, cgutils.voidptr_t)
        return builder.bitcast(builder.gep(address, [builder.mul(count, stride)]), pointer.type)

    def vector_at(pointer: ir.Value, index: int) -> ir.Value:
        return builder.gep(builder.bitcast(pointer, FLOATS.as_pointer()), [cgutils.intp_t(index)])

    cells = list(product(range(rows), range(vectors)))
    sums = {cell: cgutils.alloca_once_value(builder, ir.Constant(FLOATS, None)) for cell in cells}
    targets = {(i, j): vector_at(advance(out, i, out_stride), j) for i, j in cells}
    with builder.if_then(onto):
        for cell in cells:
            builder.store(builder.load(targets[cell], align=4), sums[cell])
    with cgutils.for_range(builder, depth) as k:
        right_row = advance(right, k.index, right_step)
        b = [builder.load(vector_at(right_row, j), align=4) for j in range(vectors)]
        left_column = advance(left, k.index, left_step)
        for i in range(rows):
            a = splat(builder, builder.load(advance(left_column, i, left_stride)))
            for j in range(vectors):
                terms = a, b[j], builder.load(sums[i, j])
                builder.store(
                    call(builder, f"llvm.fmuladd.v{LANES}f32", FLOATS, *terms), sums[i, j]
                )
    for cell in cells:
        builder.store(builder.load(sums[cell]), targets[cell], align=4)
