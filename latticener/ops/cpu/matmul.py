"""Matrix products for a few rows at a time, where a call to BLAS would spend its time packing.

One tile of the result stays in registers while the operands stream past it.
"""

from ctypes import addressof, c_char
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from latticener.ops.cpu.compiling import inner, kernel
from latticener.ops.cpu.functions import clear, copy
from latticener.ops.cpu.simd import FLOATS, LANES, REGISTERS, call, splat

_TILE_VECTORS = 3
_TILE_ROWS = REGISTERS // 4  # Leaves a quarter of the registers for the operands.
_PANEL = _TILE_VECTORS * LANES
_LINE = 16  # floats in a cache line
_DEPTH = 96  # rows of a panel that stay in the first-level cache
_BLOCK = 96  # rows of a long left operand that stay in the second
_BATCH_BYTES = 24 * 2**20

_int = cgutils.intp_t


@cache
def _keep_freed_memory() -> None:
    """glibc would hand each batch's arrays back to the system, which halves the speed.

    It keeps up to twice the size of the largest block that it has freed. This one is never touched.
    """
    np.empty(_BATCH_BYTES, np.uint8)


def _aligned(shape: tuple[int, ...], strides: tuple[int, ...]) -> np.ndarray:
    """Unfilled floats that start on a cache line. The `strides` are in bytes."""
    block = np.empty(shape[0] * strides[0] + 4 * _LINE, np.uint8)
    skip = -addressof(c_char.from_buffer(block.data)) % (4 * _LINE)
    return np.ndarray(shape, np.float32, block, skip, strides)


def matrix(rows: int, columns: int) -> np.ndarray:
    """An unfilled [rows or 2, columns], with room after each row for a product's last vector.

    It is never contiguous, or numba would compile each kernel for that case again.
    """
    _keep_freed_memory()
    # An odd number of cache lines keeps a column from falling into a few sets of the cache.
    stride = (columns // _LINE + 1 | 1) * _LINE
    return _aligned((max(rows, 2), columns), (4 * stride, 4))


def empty_panels(rows: int, columns: int) -> np.ndarray:
    """Room for a right operand [rows, columns], cut into [strips, rows, panel]."""
    return _aligned((-(-columns // _PANEL), rows, _PANEL), (4 * rows * _PANEL, 4 * _PANEL, 4))


def panels(*parts: np.ndarray) -> np.ndarray:
    """Stack `parts` [rows, columns] into a right operand. Unlike `pack`, it compiles nothing."""
    whole, rest = divmod(parts[0].shape[1], _PANEL)
    out, row = empty_panels(sum(map(len, parts)), parts[0].shape[1]), 0
    out[whole:, :, rest:] = 0
    for part in parts:
        own, row = out[:, row : row + len(part)], row + len(part)
        own[:whole] = part[:, : whole * _PANEL].reshape(len(part), whole, _PANEL).swapaxes(0, 1)
        own[whole:, :, :rest] = part[:, whole * _PANEL :]
    return out


@inner
def pack(parts: tuple[np.ndarray, ...], out: np.ndarray) -> None:
    """Fill `out`, from `empty_panels`, with the stacked `parts`."""
    _clear_last_strip(out)
    first = 0
    for part in parts:
        for row in range(len(part)):
            for strip in range(len(out)):
                copy(part[row, strip * _PANEL : (strip + 1) * _PANEL], out[strip, first + row])
        first += len(part)


@inner
def pack_transposed(parts: tuple[np.ndarray, ...], out: np.ndarray) -> None:
    """Fill `out`, from `empty_panels`, with the transpose of the stacked `parts`."""
    _clear_last_strip(out)
    column = 0
    for part in parts:
        for row in range(len(part)):
            target = out[column // _PANEL, :, column % _PANEL]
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

    def __init__(self, weight: np.ndarray, bias: np.ndarray | float = 0) -> None:
        self._panels, self._bias, self._columns = panels(weight), bias, weight.shape[1]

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
        multiply(left[first : first + _BLOCK], right, out[first:], False)


@inner
def multiply_transposed(left: np.ndarray, right: np.ndarray, rows: int, out: np.ndarray) -> None:
    """`out = left[:rows].T @ right[:rows]`, where all three come from `matrix`."""
    for first in range(0, max(rows, 1), _DEPTH):
        own = slice(first, min(first + _DEPTH, rows))
        multiply(left[own].T, right[own], out, first > 0)


@intrinsic
def multiply(typing: Any, left: Any, right: Any, out: Any, onto: Any) -> Any:
    """Set the first rows of `out` to `left @ right`, or add that `onto` them.

    `out` comes from `matrix`, and `right` from `panels` or `matrix`.
    """

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        a, b, c = (
            context.make_array(kind)(context, builder, arg)
            for kind, arg in zip(signature.args[:3], args, strict=False)
        )
        unpacked = (a.shape, a.strides, b.strides, c.shape, c.strides)
        shape, strides, right_strides, (_, columns), (out_stride, _) = (
            cgutils.unpack_tuple(builder, own) for own in unpacked
        )
        strip_stride = right_strides[0] if right.ndim == 3 else _int(4 * _PANEL)
        operands = [
            *(a.data, *strides, b.data, strip_stride, right_strides[-2], c.data, out_stride),
            *(*shape, columns, args[3]),
        ]
        builder.call(_product_function(builder.module, [arg.type for arg in operands]), operands)

    return types.void(left, right, out, types.boolean), lower


def _product_function(module: ir.Module, parameters: list[ir.Type]) -> ir.Function:
    """One function that walks the tiles, with an unrolled loop for each shape of them."""
    signature = ir.FunctionType(ir.VoidType(), parameters)
    function = cgutils.get_or_insert_function(module, signature, "latticener_product")
    if not function.is_declaration:
        return function
    function.linkage = "linkonce_odr"
    function.attributes.add("noinline")
    emit = ir.IRBuilder(function.append_basic_block())
    left, left_stride, left_step, right, strip_stride, right_step, out, out_stride, *rest = (
        function.args
    )
    rows, depth, columns, onto = rest

    def parts(total: ir.Value, size: int) -> ir.Value:
        return emit.sdiv(emit.add(total, _int(size - 1)), _int(size))

    tiles, vectors = parts(rows, _TILE_ROWS), parts(columns, LANES)
    with emit.if_then(emit.icmp_signed("==", tiles, _int(0))):
        emit.ret_void()
    # Tiles of even height, since a last tile of one row would wait on memory.
    least, taller = emit.sdiv(rows, tiles), emit.srem(rows, tiles)
    with (
        cgutils.for_range(emit, parts(columns, _PANEL)) as strip,
        cgutils.for_range(emit, tiles) as tile,
    ):
        is_taller = emit.icmp_signed("<", tile.index, taller)
        first = emit.add(emit.mul(tile.index, least), emit.select(is_taller, tile.index, taller))
        height = emit.add(least, emit.zext(is_taller, _int))
        width = emit.sub(vectors, emit.mul(strip.index, _int(_TILE_VECTORS)))
        target = _advance(emit, _advance(emit, out, first, out_stride), strip.index, 4 * _PANEL)
        operands = [
            *(_advance(emit, left, first, left_stride), left_stride, left_step),
            *(_advance(emit, right, strip.index, strip_stride), right_step, depth),
            *(target, out_stride),
        ]
        for high, wide in product(range(1, _TILE_ROWS + 1), range(1, _TILE_VECTORS + 1)):
            is_wide = emit.icmp_signed(">=" if wide == _TILE_VECTORS else "==", width, _int(wide))
            with emit.if_then(emit.and_(emit.icmp_signed("==", height, _int(high)), is_wide)):
                _emit_tile(emit, operands, high, wide, onto)
    emit.ret_void()
    return function


def _advance(builder: ir.IRBuilder, pointer: ir.Value, count: Any, stride: Any) -> ir.Value:
    """`count` steps of `stride` bytes further."""
    count, stride = (_int(n) if isinstance(n, int) else n for n in (count, stride))
    address = builder.bitcast(pointer, cgutils.voidptr_t)
    return builder.bitcast(builder.gep(address, [builder.mul(count, stride)]), pointer.type)


def _emit_tile(
    builder: ir.IRBuilder, operands: list[ir.Value], rows: int, vectors: int, onto: ir.Value
) -> None:
    left, left_stride, left_step, right, right_step, depth, out, out_stride = operands

    def vectors_at(pointer: ir.Value) -> list[ir.Value]:
        first = builder.bitcast(pointer, FLOATS.as_pointer())
        return [builder.gep(first, [_int(index)]) for index in range(vectors)]

    cells = list(product(range(rows), range(vectors)))
    sums = {cell: cgutils.alloca_once_value(builder, ir.Constant(FLOATS, None)) for cell in cells}
    targets = [vectors_at(_advance(builder, out, i, out_stride)) for i in range(rows)]
    with builder.if_then(onto):
        for i, j in cells:
            builder.store(builder.load(targets[i][j], align=4), sums[i, j])
    with cgutils.for_range(builder, depth) as k:
        right_row = vectors_at(_advance(builder, right, k.index, right_step))
        b = [builder.load(address, align=4) for address in right_row]
        left_column = _advance(builder, left, k.index, left_step)
        for i in range(rows):
            a = splat(builder, builder.load(_advance(builder, left_column, i, left_stride)))
            for j in range(vectors):
                terms = a, b[j], builder.load(sums[i, j])
                builder.store(
                    call(builder, f"llvm.fmuladd.v{LANES}f32", FLOATS, *terms), sums[i, j]
                )
    for i, j in cells:
        builder.store(builder.load(sums[i, j]), targets[i][j], align=4)
