import tracemalloc

import pytest

from latticener.ops.cpu.compiling import kernel
from latticener.ops.cpu.memory import integers, matrix, new_heap, release


@kernel
def _use(rows, columns):
    heap = new_heap()
    before, floats, after = integers(1000, heap), matrix(rows, columns, heap), integers(9, heap)
    for row in range(rows):
        for column in range(columns):
            floats[row, column] = 1
    facts = any_set(before) or any_set(after), floats.ctypes.data % 64, floats.strides
    before[0] = after[8] = 7  # For the next call to find, if it is given the same memory
    release(heap)
    return facts


@kernel
def any_set(numbers):
    found = False
    for number in numbers:
        found |= number != 0
    return found


@pytest.mark.parametrize("columns", [1, 15, 16, 17, 32, 241])
def test_a_kernels_matrix_is_laid_out_as_pythons_is(columns):
    assert _use(30, columns) == (False, 0, matrix(30, columns).strides)


def test_a_heap_gives_all_of_its_memory_back_even_when_it_runs_out():
    _use(1, 1)
    tracemalloc.start()
    try:
        for _ in range(100):
            _use(1000, 100)
            with pytest.raises(MemoryError):
                _use(2**55, 1)
        held, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < 400_000 < peak
