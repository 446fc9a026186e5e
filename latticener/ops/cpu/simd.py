"""A vector register as a numba type, so that a kernel reads like scalar code.

    for u in lanes(len(x)):
        y[u] = 2 * x[u] + 1

takes `LANES` floats at a time, and masks the last vector so that nothing past the end is touched.
The arrays must have one axis and no gaps, and be float32, or int8 if they are only read. Left to
itself, LLVM would check the arrays for overlap on every row, use half of an AVX-512 register, and
finish in a scalar loop.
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
AHEAD = 8  # A large table is far from the cache, so a loop over it asks this many turns early.

FLOATS = ir.VectorType(ir.FloatType(), LANES)
INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_FUSE = ("contract",)  # Allows fused multiply-adds, but keeps infinities and NaN.


def splat(builder: ir.IRBuilder, scalar: ir.Value, width: int = LANES) -> ir.Value:
    """Emit a vector with `scalar` in every lane."""
    undefined = ir.Constant(ir.VectorType(scalar.type, width), ir.Undefined)
    first = builder.insert_element(undefined, scalar, cgutils.int32_t(0))
    return builder.shuffle_vector(first, undefined, ir.VectorType(cgutils.int32_t, width)(None))


def call(builder: ir.IRBuilder, name: str, result: ir.Type, *args: ir.Value) -> ir.Value:
    """Emit a call to one of LLVM's own functions, or Python's."""
    signature = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


# Vectors and their arithmetic


class _VectorType(types.Type):
    pass


VECTOR = _VectorType("Vector")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, FLOATS))


def _as_vectors(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> list[ir.Value]:
    return [
        arg if kind == VECTOR else splat(builder, context.cast(builder, arg, kind, types.float32))
        for arg, kind in zip(args, signature.args, strict=True)
    ]


def _define_operator(function: Callable[..., Any], instruction: str) -> None:
    @type_callable(function)
    def result_type(context: Any) -> Any:
        return lambda left, right: VECTOR if VECTOR in (left, right) else None

    @lower_builtin(function, _VectorType, _VectorType)
    @lower_builtin(function, _VectorType, types.Number)
    @lower_builtin(function, types.Number, _VectorType)
    def lower(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        operands = _as_vectors(context, builder, signature, args)
        return getattr(builder, instruction)(*operands, flags=_FUSE)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_operator(getattr(operator, _name), _instruction)
    _define_operator(getattr(operator, f"i{_name}"), _instruction)


def _lanewise(emit: Callable[..., ir.Value], *kinds: Any, result: Any = VECTOR) -> Any:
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
    return lambda array, index: VECTOR if _is_row(array, index, types.float32, types.int8) else None


@type_callable(operator.setitem)
def _type_store(context: Any) -> Any:
    return lambda array, index, value: types.none if _is_row(array, index, types.float32) else None


def _is_row(kind: Any, index: Any, *dtypes: Any) -> bool:
    return (
        index == _lanes
        and isinstance(kind, types.Array)
        and kind.ndim == 1
        and kind.dtype in dtypes
    )


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Have `array[index]`, an item or a row, brought into the cache, and go on without waiting."""

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        own, size = context.make_array(array)(context, builder, args[0]), cgutils.intp_t
        strides, shape = (cgutils.unpack_tuple(builder, x) for x in (own.strides, own.shape))
        first = builder.mul(args[1], strides[0])
        stop = builder.add(first, builder.mul(shape[1], strides[1]) if shape[1:] else size(1))
        with cgutils.for_range_slice(builder, first, stop, size(4 * LINE)) as (offset, _):
            address = builder.gep(builder.bitcast(own.data, cgutils.voidptr_t), [offset])
            call(
                builder,
                "llvm.prefetch.p0",
                ir.VoidType(),
                address,
                *map(cgutils.int32_t, (0, 3, 1)),
            )

    return types.void(array, types.intp), lower


def _vector_of(context: Any, signature: Any) -> ir.VectorType:
    return ir.VectorType(context.get_data_type(signature.args[0].dtype), LANES)


def _locate(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> tuple[Any, ...]:
    """The address of `array[lanes]`, its mask, and whether a plain access will do."""
    start, left = cgutils.unpack_tuple(builder, args[1], 2)
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    address = builder.bitcast(
        builder.gep(data, [start]), _vector_of(context, signature).as_pointer()
    )
    numbers = ir.Constant(INTEGERS, list(range(LANES)))
    mask = builder.icmp_signed("<", numbers, splat(builder, left))
    whole = builder.icmp_signed(">=", left, left.type(LANES))
    return address, mask, cgutils.false_bit if _MASKS_ARE_FREE else whole


@lower_builtin(operator.getitem, types.Array, _LanesType)
def _load(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
    address, mask, plain = _locate(context, builder, signature, args)
    value = cgutils.alloca_once(builder, kind := _vector_of(context, signature))
    with builder.if_else(plain, likely=True) as (whole, part):
        with whole:
            builder.store(builder.load(address, align=1), value)
        with part:
            name = f"llvm.masked.load.v{LANES}{kind.element.intrinsic_name}.p0"
            builder.store(
                call(builder, name, kind, address, cgutils.int32_t(1), mask, kind(None)), value
            )
    return builder.load(value) if kind == FLOATS else builder.sitofp(builder.load(value), FLOATS)


@lower_builtin(operator.setitem, types.Array, _LanesType, _VectorType)
def _store(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
    address, mask, plain = _locate(context, builder, signature, args)
    with builder.if_else(plain, likely=True) as (whole, part):
        with whole:
            builder.store(args[2], address, align=4)
        with part:
            name = f"llvm.masked.store.v{LANES}f32.p0"
            call(builder, name, ir.VoidType(), args[2], address, cgutils.int32_t(4), mask)
    return context.get_dummy_value()
