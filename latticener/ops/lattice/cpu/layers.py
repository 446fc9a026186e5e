"""Each affine map as one product: `[state, input, 1] @ [weight_hh; weight_ih; bias]`."""

from typing import NamedTuple, Self

import numpy as np

from latticener.ops.cpu.compiling import inline
from latticener.ops.cpu.functions import copy
from latticener.ops.cpu.matmul import matrix


class Layer(NamedTuple):
    """The rows that go through one affine map.

    Attributes:
        inputs: [slots, hidden + in + 1].
        gates: [slots, out]. The product, then its activations, then the product's gradient.
    """

    inputs: np.ndarray
    gates: np.ndarray

    @classmethod
    def empty(cls, slots: int, inputs: int, out: int) -> Self:
        return cls(matrix(slots, inputs), matrix(slots, out))


class Folded(NamedTuple):
    """What a part of each character's input gives its gates, worked out once for all that share it.

    Attributes:
        gates: [distinct, 4 * hidden], as a `matrix`: the character's three gates, and then alpha.
        rows: [rows], into `gates`.
    """

    gates: np.ndarray
    rows: np.ndarray

    @classmethod
    def nothing(cls, rows: int, hidden: int) -> Self:
        zeros = matrix(1, 4 * hidden)
        zeros[:] = 0
        return cls(zeros, np.zeros(rows, np.int64))


@inline
def set_input(row: np.ndarray, values: np.ndarray) -> None:
    """Fill everything after the state."""
    copy(values, row[len(row) - 1 - len(values) :])
    row[len(row) - 1] = 1


@inline
def thirds(row: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    size = len(row) // 3
    return row[:size], row[size:], row[2 * size :]
