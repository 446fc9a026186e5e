"""The forward pass of a plain LSTM, on the lattice's schedule. `ops/bptt.py` has its equations."""

from collections.abc import Sequence

import numpy as np

from latticener.ops.cpu.compiling import kernel
from latticener.ops.cpu.functions import copy, sigmoid, tanh
from latticener.ops.cpu.matmul import matrix, multiply
from latticener.ops.cpu.simd import lanes
from latticener.ops.lattice.cpu.layers import Folded, Layer, set_input
from latticener.ops.lattice.cpu.schedule import Schedule, deal, direction_of, plan, sort_edges


def lstm(
    offsets: np.ndarray, chars: np.ndarray, folded: Sequence[Folded], weights: Sequence[np.ndarray]
) -> np.ndarray:
    """[rows, in] -> [rows, 2 * hidden]. `folded` and the stacked `weights` are each direction's."""
    rows, hidden, no_words = len(chars), folded[0].gates.shape[1] // 4, np.zeros(0, np.int64)
    states, edges = np.empty((rows, 2, hidden), np.float32), sort_edges(no_words, no_words, rows)
    for group in deal(offsets, hands=1):
        for d in range(2):
            layer = Layer.empty(len(group), hidden + chars.shape[1] + 1, 4 * hidden)
            c = matrix(len(group), hidden)
            layer.inputs[:] = c[:] = 0
            _run(plan(offsets, group, edges, d), chars, folded[d], weights[d], layer, c, states)
    return states.reshape(rows, -1)


@kernel
def _run(
    schedule: Schedule,
    chars: np.ndarray,
    folded: Folded,
    weights: np.ndarray,
    layer: Layer,
    cells: np.ndarray,
    states: np.ndarray,
) -> None:
    h, hidden = states[:, direction_of(schedule)], states.shape[2]
    for step in range(len(schedule.steps) - 1):
        rows = schedule.rows[schedule.steps[step] : schedule.steps[step + 1]]
        for rank, row in enumerate(rows):
            set_input(layer.inputs[rank], chars[row])
            copy(folded.gates[folded.rows[row]], layer.gates[rank])
        multiply(layer.inputs[: len(rows)], weights, layer.gates, True)
        for rank, row in enumerate(rows):
            f, c = layer.gates[rank], cells[rank]
            i, o, g = f[hidden:], f[2 * hidden :], f[3 * hidden :]
            for u in lanes(hidden):
                c[u] = sigmoid(f[u]) * c[u] + sigmoid(i[u]) * tanh(g[u])
                h[row][u] = layer.inputs[rank][u] = sigmoid(o[u]) * tanh(c[u])
