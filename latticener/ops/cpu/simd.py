"""A vector register as a numba type, so that a kernel reads like scalar code.

    for u in lanes(len(x)):
        y[u] = 2 * x[u] + 1

takes `LANES` floats at a time, and masks the last vector so that nothing past the end is touched.
The arrays must be float32, with one axis and no gaps. Left to itself, LLVM would check the arrays
for overlap on every row, use half of an AVX-512 register, and finish in a scalar loop.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.registry import cpu_target
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Vector = Any  # Exists only inside compiled code.

FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
_MASKS_ARE_FREE = "+avx512f" in FEATURES

LANES = 16 if "+avx512f" in FEATURES else 8 if "+avx" in FEATURES else 4
REGISTERS = 32 if "+avx512f" in FEATURES or "+neon" in FEATURES else 16

FRACTION_BITS = 23
LINE = 16  # floats in a cache line

FLOATS = ir.VectorType(ir.FloatType(), LANES)
INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_FUSE = ("contract",)  # Allows fused multiply-adds, but keeps infinities and NaN.


def splat(builder: ir.IRBuilder, scalar: ir.Value) -> ir.Value:
    """Emit a vector with `scalar` in every lane."""
    undefined = ir.Constant(ir.VectorType(scalar.type, LANES), ir.Undefined)
    first = builder.insert_element(undefined, scalar, cgutils.int32_t(0))
    return builder.shuffle_vector(first, undefined, ir.Constant(INTEGERS, None))


def call(builder: ir.IRBuilder, name: str, result: ir.Type, *args: ir.Value) -> ir.Value:
    """Emit a call to one of LLVM's own functions."""
    signature = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


# Vectors and their arithmetic


class _VectorType(types.Type):
    pass


_vector = _VectorType("Vector")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, FLOATS))


def _as_vectors(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> list[ir.Value]:
    return [
        arg if kind == _vector else splat(builder, context.cast(builder, arg, kind, types.float32))
        for arg, kind in zip(args, signature.args, strict=True)
    ]


def _define_operator(function: Callable[..., Any], instruction: str) -> None:
    @type_callable(function)
    def result_type(context: Any) -> Any:
        return lambda left, right: _vector if _vector in (left, right) else None

    @lower_builtin(function, _VectorType, _VectorType)
    @lower_builtin(function, _VectorType, types.Number)
    @lower_builtin(function, types.Number, _VectorType)
    def lower(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        operands = _as_vectors(context, builder, signature, args)
        return getattr(builder, instruction)(*operands, flags=_FUSE)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_operator(getattr(operator, _name), _instruction)
    _define_operator(getattr(operator, f"i{_name}"), _instruction)


def _lanewise(emit: Callable[..., ir.Value], *kinds: Any, result: Any = _vector) -> Any:
    """The signature and code of an intrinsic whose arguments are vectors, or numbers to splat."""

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        return emit(builder, *_as_vectors(context, builder, signature, args))

    return result(*kinds), lower


@intrinsic
def vector(typing: Any, number: Any) -> Any:
    """`number` in every lane."""
    return _lanewise(lambda builder, x: x, number)


@intrinsic
def if_less(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """`then if left < right else otherwise`, lane by lane."""

    def emit(builder: ir.IRBuilder, left: ir.Value, right: ir.Value, *choices: ir.Value) -> Any:
        return builder.select(builder.fcmp_ordered("<", left, right), *choices)

    return _lanewise(emit, left, right, then, otherwise)


@intrinsic
def sqrt(typing: Any, x: Any) -> Any:
    return _lanewise(lambda builder, x: call(builder, f"llvm.sqrt.v{LANES}f32", FLOATS, x), x)


def _across_lanes(combine: Callable[..., ir.Value], kind: Any) -> Any:
    def emit(builder: ir.IRBuilder, x: ir.Value) -> ir.Value:
        for step in reversed(range(LANES.bit_length() - 1)):
            partners = ir.Constant(INTEGERS, [lane ^ (1 << step) for lane in range(LANES)])
            x = combine(builder, x, builder.shuffle_vector(x, x, partners))
        return builder.extract_element(x, cgutils.int32_t(0))

    return _lanewise(emit, kind, result=types.float32)


@intrinsic
def sum_of_lanes(typing: Any, x: Any) -> Any:
    return _across_lanes(ir.IRBuilder.fadd, x)


@intrinsic
def max_of_lanes(typing: Any, x: Any) -> Any:
    return _across_lanes(lambda emit, a, b: emit.select(emit.fcmp_ordered("<", a, b), b, a), x)


def _bitwise(instruction: Callable[..., ir.Value], *kinds: Any) -> Any:
    """With one operand, the other is the number of bits in a float's fraction."""

    def emit(builder: ir.IRBuilder, *floats: ir.Value) -> ir.Value:
        bits = [builder.bitcast(x, INTEGERS) for x in floats]
        bits.append(ir.Constant(INTEGERS, [FRACTION_BITS] * LANES))
        return builder.bitcast(instruction(builder, *bits[:2]), FLOATS)

    return _lanewise(emit, *kinds)


@intrinsic
def raise_bits(typing: Any, x: Any) -> Any:
    """Move each float's lowest bits up into its exponent."""
    return _bitwise(ir.IRBuilder.shl, x)


@intrinsic
def lower_bits(typing: Any, x: Any) -> Any:
    """Move each float's exponent down into its lowest bits."""
    return _bitwise(ir.IRBuilder.lshr, x)


@intrinsic
def or_bits(typing: Any, x: Any, y: Any) -> Any:
    return _bitwise(ir.IRBuilder.or_, x, y)


# Looping over an array, and indexing it


class _LanesType(types.Type):
    pass


class _LoopType(types.SimpleIteratorType):
    pass


_lanes = _LanesType("Lanes")
_loop = _LoopType("LanesLoop", _lanes)


@register_model(_LanesType)
def _lanes_model(manager: Any, kind: Any) -> Any:
    return models.StructModel(manager, kind, [("start", types.intp), ("left", types.int32)])


@register_model(_LoopType)
def _loop_model(manager: Any, kind: Any) -> Any:
    members = [("start", types.EphemeralPointer(types.intp)), ("stop", types.intp)]
    return models.StructModel(manager, kind, members)


@intrinsic
def lanes(typing: Any, length: Any) -> Any:
    """Iterate over `range(length)` a vector at a time. Each item indexes an array."""

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        start = cgutils.alloca_once_value(builder, cgutils.intp_t(0))
        return cgutils.make_anonymous_struct(builder, [start, args[0]])

    return _loop(types.intp), lower


@lower_builtin("iternext", _LoopType)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: ir.IRBuilder, signature: Any, args: Any, result: Any) -> None:
    cursor, stop = cgutils.unpack_tuple(builder, args[0], 2)
    start = builder.load(cursor)
    builder.store(builder.add(start, start.type(LANES)), cursor)
    left = builder.trunc(builder.sub(stop, start), cgutils.int32_t)
    result.set_valid(builder.icmp_signed("<", start, stop))
    result.yield_(cgutils.make_anonymous_struct(builder, [start, left]))


@type_callable(operator.getitem)
def _type_load(context: Any) -> Any:
    return lambda array, index: _vector if index == _lanes and _is_row(array) else None


@type_callable(operator.setitem)
def _type_store(context: Any) -> Any:
    return lambda array, index, value: types.none if index == _lanes and _is_row(array) else None


def _is_row(kind: Any) -> bool:
    return isinstance(kind, types.Array) and kind.ndim == 1 and kind.dtype == types.float32


@intrinsic
def prefetch(typing: Any, row: Any) -> Any:
    """Have a row of floats brought into the cache, and go on without waiting for it."""

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        array, hints = context.make_array(row)(context, builder, args[0]), (0, 2, 1)
        span = cgutils.intp_t(0), array.nitems, cgutils.intp_t(LINE)
        with cgutils.for_range_slice(builder, *span) as (index, _):
            address = builder.gep(array.data, [index])
            call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *map(cgutils.int32_t, hints))

    return types.void(row), lower


def _locate(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> tuple[Any, ...]:
    """The address of `array[lanes]`, its mask, and whether a plain access will do."""
    start, left = cgutils.unpack_tuple(builder, args[1], 2)
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    address = builder.bitcast(builder.gep(data, [start]), FLOATS.as_pointer())
    numbers = ir.Constant(INTEGERS, list(range(LANES)))
    mask = builder.icmp_signed("<", numbers, splat(builder, left))
    whole = builder.icmp_signed(">=", left, left.type(LANES))
    return address, mask, cgutils.false_bit if _MASKS_ARE_FREE else whole


@lower_builtin(operator.getitem, types.Array, _LanesType)
def _load(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
    address, mask, plain = _locate(context, builder, signature, args)
    value = cgutils.alloca_once(builder, FLOATS)
    with builder.if_else(plain) as (whole, part):
        with whole:
            builder.store(builder.load(address, align=4), value)
        with part:
            operands = address, cgutils.int32_t(4), mask, ir.Constant(FLOATS, None)
            name = f"llvm.masked.load.v{LANES}f32.p0"
            builder.store(call(builder, name, FLOATS, *operands), value)
    return builder.load(value)


@lower_builtin(operator.setitem, types.Array, _LanesType, _VectorType)
def _store(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
    address, mask, plain = _locate(context, builder, signature, args)
    with builder.if_else(plain) as (whole, part):
        with whole:
            builder.store(args[2], address, align=4)
        with part:
            name = f"llvm.masked.store.v{LANES}f32.p0"
            call(builder, name, ir.VoidType(), args[2], address, cgutils.int32_t(4), mask)
    return context.get_dummy_value()
