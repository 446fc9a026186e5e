"""Arrays for kernels. Python gets them from numpy, and a kernel from a heap of its own.

    heap = new_heap()
    counts = integers(10, heap)
    ...
    release(heap)

So a kernel can do a whole job in one call, where Python would spend longer on making its arrays.
"""

from ctypes import addressof, c_char
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, type_callable

from latticener.ops.cpu.simd import LINE, call

Heap = Any  # Exists only inside compiled code, and is None outside it.

_BATCH_BYTES = 24 * 2**20
_LINE_BYTES = 4 * LINE
_FEW_ROWS = 20  # To align so few would take Python longer than it saves.

_int, _pointer = cgutils.intp_t, cgutils.voidptr_t
# The latest block. Each block begins with the address of the one before it.
_heap = types.CPointer(types.voidptr)


def integers(count: int, heap: Heap = None) -> np.ndarray:
    """Zeros, int64 [count]."""
    return np.zeros(count, np.int64)


def matrix(rows: int, columns: int, heap: Heap = None) -> np.ndarray:
    """Unfilled floats, [rows or more, columns], with room after each row for a last vector.

    It is never contiguous, or numba would compile each kernel for that case again.
    """
    _keep_freed_memory()
    # An odd number of cache lines keeps a column from falling into a few sets of the cache.
    stride = (columns // LINE + 1 | 1) * LINE
    if rows <= _FEW_ROWS:
        return np.empty((max(rows, 2), stride), np.float32)[:, :columns]
    return aligned((rows, columns), (4 * stride, 4))


def aligned(shape: tuple[int, ...], strides: tuple[int, ...]) -> np.ndarray:
    """Unfilled floats that start on a cache line. The `strides` are in bytes."""
    block = np.empty(shape[0] * strides[0] + _LINE_BYTES, np.uint8)
    skip = -addressof(c_char.from_buffer(block.data)) % _LINE_BYTES
    return np.ndarray(shape, np.float32, block, skip, strides)


@cache
def _keep_freed_memory() -> None:
    """glibc would hand each batch's arrays back to the system, which halves the speed.

    It keeps up to twice the size of the largest block that it has freed. This one is never touched.
    """
    np.empty(_BATCH_BYTES, np.uint8)


# The same, inside a kernel


@intrinsic
def new_heap(typing: Any) -> Any:
    return _heap(), lambda _, builder, *__: cgutils.alloca_once_value(builder, _pointer(None))


@intrinsic
def release(typing: Any, heap: Any) -> Any:
    """Free all of its arrays."""
    return types.void(heap), lambda _, builder, __, args: _free(builder, *args)


type_callable(integers)(lambda context: lambda count, heap: types.int64[::1])
type_callable(matrix)(lambda context: lambda rows, columns, heap: types.float32[:, :])


@lower_builtin(integers, types.Integer, _heap)
def _integers(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
    count, heap = args
    array = _allocate(context, builder, signature.return_type, heap, [count], [_int(8)])
    cgutils.memset(builder, array.data, builder.mul(count, _int(8)), 0)
    return array._getvalue()


@lower_builtin(matrix, types.Integer, types.Integer, _heap)
def _matrix(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
    *shape, heap = args
    lines = builder.or_(builder.add(builder.udiv(shape[1], _int(LINE)), _int(1)), _int(1))
    strides = [builder.mul(lines, _int(_LINE_BYTES)), _int(4)]
    return _allocate(context, builder, signature.return_type, heap, shape, strides)._getvalue()


def _allocate(
    context: Any, builder: ir.IRBuilder, kind: Any, heap: ir.Value, shape: Any, strides: Any
) -> Any:
    size = builder.add(builder.mul(shape[0], strides[0]), _int(_LINE_BYTES))
    block = call(builder, "PyMem_RawMalloc", _pointer, size)  # It needs no GIL.
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, block)):
        _free(builder, heap)
        context.call_conv.return_user_exc(builder, MemoryError, ())
    builder.store(builder.load(heap), builder.bitcast(block, heap.type))
    builder.store(block, heap)
    skip = builder.sub(
        _int(_LINE_BYTES), builder.urem(builder.ptrtoint(block, _int), _int(_LINE_BYTES))
    )
    array = context.make_array(kind)(context, builder)
    data = builder.bitcast(builder.gep(block, [skip]), array.data.type)
    layout = {"shape": shape, "strides": strides, "itemsize": strides[-1], "meminfo": None}
    return context.populate_array(array, data=data, **layout)


def _free(builder: ir.IRBuilder, heap: ir.Value) -> None:
    look, free, done = (builder.append_basic_block() for _ in range(3))
    builder.branch(look)
    builder.position_at_end(look)
    builder.cbranch(cgutils.is_null(builder, block := builder.load(heap)), done, free)
    builder.position_at_end(free)
    builder.store(builder.load(builder.bitcast(block, heap.type)), heap)
    call(builder, "PyMem_RawFree", ir.VoidType(), block)
    builder.branch(look)
    builder.position_at_end(done)
