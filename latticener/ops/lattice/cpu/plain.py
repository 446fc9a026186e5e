"""The forward pass of a plain LSTM, on the lattice's schedule. `ops/bptt.py` has its equations."""

from collections.abc import Sequence

import numpy as np

from latticener.ops.cpu.compiling import kernel
from latticener.ops.cpu.functions import sigmoid, tanh
from latticener.ops.cpu.matmul import multiply, set_row
from latticener.ops.cpu.memory import matrix
from latticener.ops.cpu.simd import lanes
from latticener.ops.lattice.cpu.layers import Folded, Layer, new_layer
from latticener.ops.lattice.cpu.schedule import Schedule, deal, plan, sort_edges


def lstm(
    offsets: np.ndarray,
    chars: np.ndarray,
    folded: Sequence[Folded],
    weights: Sequence[np.ndarray],
    states: np.ndarray,
) -> None:
    """Fill `states` [rows, 2 * hidden]. `folded` and the stacked `weights` are each direction's."""
    hidden, no_words = states.shape[1] // 2, np.zeros(0, np.int64)
    edges = sort_edges(no_words, no_words, offsets[-1])
    for group in deal(offsets, hands=1):
        for d, h in enumerate(np.hsplit(states, 2)):
            layer = new_layer(len(group), hidden + chars.shape[1] + 1, 4 * hidden)
            c = matrix(len(group), hidden)
            c[:] = 0
            _run(plan(offsets, group, edges, d), chars, folded[d], weights[d], layer, c, h)


@kernel
def _run(
    schedule: Schedule,
    chars: np.ndarray,
    folded: Folded,
    weights: np.ndarray,
    layer: Layer,
    cells: np.ndarray,
    h: np.ndarray,
) -> None:
    hidden = h.shape[1]
    for step in range(len(schedule.steps) - 1):
        rows = schedule.rows[schedule.steps[step] : schedule.steps[step + 1]]
        for rank, row in enumerate(rows):
            before = h[row - schedule.stride] if step else cells[rank]  # Cells start as zeros.
            set_row(layer.inputs[rank], before, chars[row], 1.0, weights)
        multiply(layer.inputs[: len(rows)], weights, layer.gates)
        for rank, row in enumerate(rows):
            known, scale = folded.gates[folded.rows[row]], folded.scales[folded.rows[row]]
            for u in lanes(len(known)):
                layer.gates[rank][u] += scale * known[u]
            f, c = layer.gates[rank], cells[rank]
            i, o, g = f[hidden:], f[2 * hidden :], f[3 * hidden :]
            for u in lanes(hidden):
                c[u] = sigmoid(f[u]) * c[u] + sigmoid(i[u]) * tanh(g[u])
                h[row][u] = sigmoid(o[u]) * tanh(c[u])
