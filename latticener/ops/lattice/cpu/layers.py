"""Each affine map as one product: `[state, input, 1] @ [weight_hh; weight_ih; bias]`."""

from typing import NamedTuple

import numpy as np

from latticener.ops.cpu.compiling import allocating, inline, inner
from latticener.ops.cpu.functions import clear, copy
from latticener.ops.cpu.matmul import PANEL, matrix, panels

# weight_hh [hidden, out], weight_ih [in, out] and bias [1, out], which stack in that order.
Parameters = tuple[np.ndarray, np.ndarray, np.ndarray]


class Layer(NamedTuple):
    """The rows that go through one affine map.

    Attributes:
        inputs: [slots, hidden + in + 1].
        gates: [slots, out]. The product, then its activations, then the product's gradient.
    """

    inputs: np.ndarray
    gates: np.ndarray


@allocating
def new_layer(parameters: Parameters, slots: int) -> Layer:
    weight_hh, weight_ih, _ = parameters
    inputs = matrix(slots, len(weight_hh) + len(weight_ih) + 1)
    return Layer(inputs, matrix(slots, weight_hh.shape[1]))


@inline
def set_input(row: np.ndarray, values: np.ndarray) -> None:
    """Fill everything after the state."""
    copy(values, row[len(row) - 1 - len(values) :])
    row[len(row) - 1] = 1


@inline
def thirds(row: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    size = len(row) // 3
    return row[:size], row[size:], row[2 * size :]


@allocating
def stacked(parameters: Parameters) -> np.ndarray:
    """The panels that take a layer's inputs to its gates."""
    weight_hh, weight_ih, _ = parameters
    out = panels(len(weight_hh) + len(weight_ih) + 1, weight_hh.shape[1])
    _stack(parameters, out)
    return out


@inner
def _stack(parameters: Parameters, out: np.ndarray) -> None:
    row = 0
    for weight in parameters:
        for source in range(len(weight)):
            clear(out[len(out) - 1, row])
            for strip in range(len(out)):
                copy(weight[source, strip * PANEL : (strip + 1) * PANEL], out[strip, row])
            row += 1


@allocating
def transposed(parameters: Parameters) -> np.ndarray:
    """The panels that take the gates' gradient back to the state and the input."""
    weight_hh, weight_ih, _ = parameters
    hidden, gates = weight_hh.shape
    out = panels(gates, hidden + len(weight_ih))
    for column in range(len(out) * PANEL):
        target = out[column // PANEL, :, column % PANEL]
        if column < hidden + len(weight_ih):
            source = weight_hh[column] if column < hidden else weight_ih[column - hidden]
            for gate in range(gates):
                target[gate] = source[gate]
        else:
            for gate in range(gates):
                target[gate] = 0
    return out
