"""Each affine map as one product: `[state, input, 1] @ [weight_hh; weight_ih; bias]`."""

from typing import NamedTuple, Self

import numpy as np

from latticener.ops.cpu.compiling import either, inline
from latticener.ops.cpu.memory import Heap, matrix


class Layer(NamedTuple):
    """The rows that go through one affine map.

    Attributes:
        inputs: [slots, hidden + in + 1], as `set_row` fills them.
        gates: [slots, out]. The product, then its activations, then the product's gradient.
    """

    inputs: np.ndarray
    gates: np.ndarray


@either
def new_layer(slots: int, inputs: int, out: int, heap: Heap = None) -> Layer:
    return Layer(matrix(slots, inputs, heap), matrix(slots, out, heap))


class Folded(NamedTuple):
    """What a part of each character's input gives its gates, worked out once for all that share it.

    Attributes:
        gates: [distinct, 4 * hidden]: the character's three gates, and then alpha. It is float32,
            or int8 beside weights of 8 bits, since fetching it takes longer than using it.
        scales: [distinct], the step of each row of `gates`.
        rows: [rows], into `gates`.
    """

    gates: np.ndarray
    scales: np.ndarray
    rows: np.ndarray

    @classmethod
    def nothing(cls, rows: int, hidden: int) -> Self:
        gates = np.zeros((1, 4 * hidden), np.float32)
        return cls(gates, np.ones(1, np.float32), np.zeros(rows, np.int64))


@inline
def thirds(row: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    size = len(row) // 3
    return row[:size], row[size:], row[2 * size :]
