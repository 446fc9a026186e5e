"""The machine code of a matrix product: one tile stays in registers while the operands stream past.

The operands are floats, or else *rounded*. Then each cell of four bytes holds neighbouring terms of
a sum: two of 16 bits, or four of 8. A row on the left, or a column on the right, opens with two
other cells: its scale as a float, and on the right the integer from which its sums start.
"""

from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from latticener.ops.cpu.simd import FEATURES, FLOATS, INTEGERS, LANES, REGISTERS, call, splat

# The sums of a tile take three quarters of the registers.
_TILE_ROWS, _TILE_VECTORS = (8, 3) if REGISTERS == 32 else (6, 2)
PANEL = _TILE_VECTORS * LANES
_STRIPS = 4
HEADER = 2
HAS_DOT_PRODUCTS = "+avx512vnni" in FEATURES

_int = cgutils.intp_t


@intrinsic
def multiply_tiles(typing: Any, left: Any, right: Any, out: Any, onto: Any) -> Any:
    """Set the first rows of `out` to `left @ right`, or add that `onto` them.

    `right` is [depth, columns], or [strips, depth, PANEL]. Its type tells the kind of operands.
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
        strip_stride = right_strides[0] if right.ndim == 3 else _int(4 * PANEL)
        operands = [
            *(a.data, *strides, b.data, strip_stride, right_strides[-2], c.data, out_stride),
            *(*shape, columns, args[3]),
        ]
        tile = _TILES[right.dtype]
        builder.call(_walk(builder.module, [arg.type for arg in operands], tile), operands)

    return types.void(left, right, out, types.boolean), lower


class _Tile:
    """Emits the loop for one tile. Strides and steps are in bytes."""

    first_term = 0

    def __init__(self, builder: ir.IRBuilder, operands: list[ir.Value]) -> None:
        self.emit = builder
        self.left, self.left_stride, self.left_step = operands[:3]
        self.right, self.strip_stride, self.right_step = operands[3:6]
        self.depth, self.out, self.out_stride, self.onto = operands[6:]

    def write(self, rows: int, vectors: int) -> None:
        emit, cells = self.emit, list(product(range(rows), range(vectors)))
        sums = {cell: cgutils.alloca_once_value(emit, self.start(cell[1])) for cell in cells}
        self.rows = [
            _opaque(emit, _advance(emit, self.left, i, self.left_stride)) for i in range(rows)
        ]
        with cgutils.for_range(emit, self.depth, start=_int(self.first_term)) as k:
            b = [self.right_vector(k.index, j) for j in range(vectors)]
            for i in range(rows):
                a = self.left_term(i, k.index)
                for j in range(vectors):
                    emit.store(self.multiply_add(a, b[j], emit.load(sums[i, j])), sums[i, j])
            last_block = emit.block
        # Floats would run out of registers, and other widths are too rare to repay the compile.
        if self.first_term and vectors == _TILE_VECTORS:
            _unroll(last_block.terminator)
        results = {cell: self.result(emit.load(sums[cell]), *cell) for cell in cells}
        targets = {(i, j): self.vector_at(self.out, i, self.out_stride, j) for i, j in cells}
        with emit.if_else(self.onto) as (adding, setting):
            with adding:
                for cell, target in targets.items():
                    emit.store(emit.fadd(results[cell], emit.load(target, align=4)), target, 4)
            with setting:
                for cell, target in targets.items():
                    emit.store(results[cell], target, align=4)

    def start(self, vector: int) -> ir.Value:
        return FLOATS(None)

    def multiply_add(self, a: ir.Value, b: ir.Value, total: ir.Value) -> ir.Value:
        return call(self.emit, f"llvm.fmuladd.v{LANES}f32", FLOATS, a, b, total)

    def result(self, total: ir.Value, row: int, vector: int) -> ir.Value:
        return total

    def left_term(self, row: int, term: Any) -> ir.Value:
        return splat(
            self.emit, self.emit.load(_advance(self.emit, self.rows[row], term, self.left_step))
        )

    def right_vector(self, term: Any, index: int) -> ir.Value:
        strip = _advance(self.emit, self.right, index // _TILE_VECTORS, self.strip_stride)
        return self.emit.load(
            self.vector_at(strip, term, self.right_step, index % _TILE_VECTORS), align=4
        )

    def vector_at(self, matrix: ir.Value, row: Any, stride: ir.Value, index: int) -> ir.Value:
        first = self.emit.bitcast(_advance(self.emit, matrix, row, stride), FLOATS.as_pointer())
        return self.emit.gep(first, [_int(index)])


class _PairTile(_Tile):
    first_term = HEADER

    def __init__(self, builder: ir.IRBuilder, operands: list[ir.Value]) -> None:
        super().__init__(builder, operands)
        self.left_step, self.right_step = 4, 4 * PANEL  # As constants, they need no registers.

    def start(self, vector: int) -> ir.Value:
        return self.emit.bitcast(self.right_vector(1, vector), INTEGERS)

    def multiply_add(self, a: ir.Value, b: ir.Value, total: ir.Value) -> ir.Value:
        """LLVM makes `vpmaddwd` of this, or `vpdpwssd`."""
        emit = self.emit
        products = emit.mul(
            *(emit.sext(emit.bitcast(x, _split(16)), _split(16, 32)) for x in (a, b))
        )
        return emit.add(total, emit.add(*_neighbours(emit, products)))

    def result(self, total: ir.Value, row: int, vector: int) -> ir.Value:
        scale = self.emit.fmul(self.left_term(row, 0), self.right_vector(0, vector))
        return self.emit.fmul(self.emit.sitofp(total, FLOATS), scale)


class _ByteTile(_PairTile):
    """Each lane holds two sums of 16 bits."""

    def start(self, vector: int) -> ir.Value:
        return self.emit.bitcast(self.right_vector(1, vector), _split(16))

    def multiply_add(self, a: ir.Value, b: ir.Value, total: ir.Value) -> ir.Value:
        """LLVM makes `vpmaddubsw` of this, and so it must be told to saturate."""
        emit, wide = self.emit, _split(16, 32)
        lefts, rights = (_neighbours(emit, emit.bitcast(x, _split(8))) for x in (a, b))
        products = (
            emit.mul(emit.zext(x, wide), emit.sext(y, wide))
            for x, y in zip(lefts, rights, strict=True)
        )
        sums = emit.add(*products)
        for name, limit in ("smax", -(2**15)), ("smin", 2**15 - 1):
            sums = call(emit, f"llvm.{name}.v{2 * LANES}i32", wide, sums, wide(limit))
        return emit.add(total, emit.trunc(sums, total.type))

    def result(self, total: ir.Value, row: int, vector: int) -> ir.Value:
        ones = _split(16)(1)
        return super().result(super().multiply_add(total, ones, INTEGERS(None)), row, vector)


class _DotTile(_PairTile):
    """Gives what `_ByteTile` does, in one instruction."""

    def multiply_add(self, a: ir.Value, b: ir.Value, total: ir.Value) -> ir.Value:
        cells = (self.emit.bitcast(x, INTEGERS) for x in (a, b))
        return call(self.emit, "llvm.x86.avx512.vpdpbusd.512", INTEGERS, total, *cells)


_TILES = {
    types.float32: _Tile,
    types.int32: _PairTile,
    types.uint32: _DotTile if HAS_DOT_PRODUCTS else _ByteTile,
}


def _split(bits: int, widened: int = 0) -> ir.VectorType:
    """A register as integers of so many bits, which may each be `widened` to more."""
    return ir.VectorType(ir.IntType(widened or bits), 32 * LANES // bits)


def _neighbours(builder: ir.IRBuilder, values: ir.Value) -> list[ir.Value]:
    """The even lanes, and the odd ones."""
    places = ir.VectorType(ir.IntType(32), values.type.count // 2)
    halves = (list(range(first, values.type.count, 2)) for first in (0, 1))
    return [builder.shuffle_vector(values, values, places(half)) for half in halves]


def _walk(module: ir.Module, parameters: list[ir.Type], kind: type[_Tile]) -> ir.Function:
    """One function that walks the tiles, with an unrolled loop for each shape of them."""
    signature = ir.FunctionType(ir.VoidType(), parameters)
    function = cgutils.get_or_insert_function(module, signature, f"latticener{kind.__name__}")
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

    def tile_at(first: ir.Value, strip: ir.Value) -> _Tile:
        target = _advance(emit, _advance(emit, out, first, out_stride), strip, 4 * PANEL)
        lefts = _advance(emit, left, first, left_stride), left_stride, left_step
        rights = _advance(emit, right, strip, strip_stride), strip_stride, right_step
        return kind(emit, [*lefts, *rights, depth, target, out_stride, onto])

    # One row has too few sums to keep the processor busy, unless it takes several strips at once.
    is_single = emit.icmp_signed("==", rows, _int(1))
    long_tiles = emit.select(is_single, emit.sdiv(vectors, _int(_STRIPS * _TILE_VECTORS)), _int(0))
    with cgutils.for_range(emit, long_tiles) as tile:
        tile_at(_int(0), emit.mul(tile.index, _int(_STRIPS))).write(1, _STRIPS * _TILE_VECTORS)
    with (
        cgutils.for_range(
            emit, parts(columns, PANEL), emit.mul(long_tiles, _int(_STRIPS))
        ) as strip,
        cgutils.for_range(emit, tiles) as tile,
    ):
        is_taller = emit.icmp_signed("<", tile.index, taller)
        first = emit.add(emit.mul(tile.index, least), emit.select(is_taller, tile.index, taller))
        height = emit.add(least, emit.zext(is_taller, _int))
        width = emit.sub(vectors, emit.mul(strip.index, _int(_TILE_VECTORS)))
        for high, wide in product(range(1, _TILE_ROWS + 1), range(1, _TILE_VECTORS + 1)):
            is_wide = emit.icmp_signed(">=" if wide == _TILE_VECTORS else "==", width, _int(wide))
            with emit.if_then(emit.and_(emit.icmp_signed("==", height, _int(high)), is_wide)):
                tile_at(first, strip.index).write(high, wide)
    emit.ret_void()
    return function


def _opaque(builder: ir.IRBuilder, pointer: ir.Value) -> ir.Value:
    """Keeps it in a register. LLVM would work it out again from its neighbour for every term."""
    return builder.asm(ir.FunctionType(pointer.type, [pointer.type]), "", "=r,0", [pointer], False)


def _unroll(jump_back: ir.Instruction) -> None:
    """Have each turn of a loop do two. LLVM knows a loop by a note that refers to itself."""
    module = jump_back.module
    twice = module.add_metadata(["llvm.loop.unroll.count", cgutils.int32_t(2)])
    note = module.add_metadata([twice, cgutils.int32_t(len(module.metadata))])
    note.operands = note, twice
    jump_back.set_metadata("llvm.loop", note)


def _advance(builder: ir.IRBuilder, pointer: ir.Value, count: Any, stride: Any) -> ir.Value:
    """`count` steps of `stride` bytes further."""
    count, stride = (_int(n) if isinstance(n, int) else n for n in (count, stride))
    address = builder.bitcast(pointer, cgutils.voidptr_t)
    return builder.bitcast(builder.gep(address, [builder.mul(count, stride)]), pointer.type)
