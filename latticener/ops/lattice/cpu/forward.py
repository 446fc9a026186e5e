"""The forward pass over one group of sentences, in one direction."""

from typing import NamedTuple

import numpy as np

from latticener.ops.cpu.compiling import either, inline, kernel
from latticener.ops.cpu.functions import clear, exp_of_gate, sigmoid, tanh
from latticener.ops.cpu.matmul import multiply, set_row
from latticener.ops.cpu.memory import Heap, matrix, new_heap, release
from latticener.ops.cpu.rounding import is_in_bytes
from latticener.ops.cpu.simd import lanes, prefetch
from latticener.ops.lattice.cpu.layers import Folded, Layer, new_layer, thirds
from latticener.ops.lattice.cpu.schedule import (
    Schedule,
    count_groups,
    plan,
    recent,
    sort_edges,
)

# The `panels` of each layer's stacked weights: for characters, for words and for alpha.
Packed = tuple[np.ndarray, ...]
# For each of those layers: weight_hh [hidden, out], weight_ih [in, out] and bias [1, out].
Parameters = tuple[tuple[np.ndarray, ...], ...]


class Tape(NamedTuple):
    """The activations: of every step if `kept` for a backward pass, or else only those in use.

    Attributes:
        c: [slots, hidden].
        c_words: [words of one step, hidden]. They are also the states in `alpha.inputs`.
    """

    schedule: Schedule
    char: Layer
    word: Layer
    alpha: Layer
    c: np.ndarray
    c_words: np.ndarray
    kept: bool


@either
def new_tape(
    schedule: Schedule, char_size: int, word_size: int, hidden: int, keep: bool, heap: Heap = None
) -> Tape:
    """Room for every step, if they are to be kept."""
    char_slots = len(schedule.rows) if keep else schedule.sentences
    word_slots = len(schedule.edges.words) if keep else schedule.most_words
    cell_slots = char_slots if keep else schedule.memory * schedule.sentences
    return Tape(
        schedule,
        new_layer(char_slots, hidden + char_size + 1, 3 * hidden, heap),
        new_layer(word_slots, hidden + word_size + 1, 3 * hidden, heap),
        new_layer(word_slots, hidden + char_size + 1, hidden, heap),
        matrix(cell_slots, hidden, heap),
        matrix(schedule.most_words, hidden, heap),
        keep,
    )


def weight_shapes(tape: Tape) -> list[tuple[int, int]]:
    """For each layer, the shape of its stacked weights: [hidden + in + 1, out]."""
    return [(own.inputs.shape[1], own.gates.shape[1]) for own in (tape.char, tape.word, tape.alpha)]


def edge_shares(tape: Tape) -> np.ndarray:
    """For each edge of a kept tape, its share of the cell that it arrives at, over all units."""
    offsets, hidden = tape.schedule.edges.offsets, tape.c.shape[1]
    slots = np.arange(len(offsets) - 1).repeat(np.diff(offsets))
    weights = np.exp(tape.alpha.gates[: len(slots)])
    norms = np.exp(tape.char.gates[: len(offsets) - 1, :hidden])
    np.add.at(norms, slots, weights)
    return (weights / norms[slots]).mean(axis=1)


@inline
def cell_row(tape: Tape, step: int, rank: int) -> int:
    return tape.schedule.steps[step] + rank if tape.kept else recent(tape.schedule, step, rank)


@inline
def layers_at(tape: Tape, step: int) -> tuple[Layer, Layer, Layer, np.ndarray]:
    """One step's rows of the three layers, and the offsets [sentences + 1] of its edges."""
    first, stop = tape.schedule.steps[step], tape.schedule.steps[step + 1]
    ends = tape.schedule.edges.offsets[first : stop + 1]
    chars = slice(first, stop) if tape.kept else slice(0, stop - first)
    words = slice(ends[0], ends[-1]) if tape.kept else slice(0, ends[-1] - ends[0])
    return (
        Layer(tape.char.inputs[chars], tape.char.gates[chars]),
        Layer(tape.word.inputs[words], tape.word.gates[words]),
        Layer(tape.alpha.inputs[words], tape.alpha.gates[words]),
        ends,
    )


@kernel
def read(
    offsets: np.ndarray,
    sentences: np.ndarray,
    leaves: np.ndarray,
    arrives: np.ndarray,
    direction: int,
    chars: np.ndarray,
    folded: Folded,
    words: np.ndarray,
    weights: Packed,
    h: np.ndarray,
) -> None:
    """Fill the rows of `h` [rows, hidden] for some `sentences`, longest first, and keep no tape."""
    batch_heap, heap = new_heap(), new_heap()
    edges, groups = (
        sort_edges(leaves, arrives, offsets[-1], batch_heap),
        count_groups(len(sentences), 1),
    )
    for first in range(groups):
        schedule = plan(offsets, sentences[first::groups], edges, direction, heap)
        tape = new_tape(schedule, chars.shape[1], words.shape[1], h.shape[1], False, heap)
        forward(tape, chars, folded, words, weights, h)
        release(heap)
    release(batch_heap)


@kernel
def forward(
    tape: Tape,
    chars: np.ndarray,
    folded: Folded,
    words: np.ndarray,
    weights: Packed,
    h: np.ndarray,
) -> None:
    """Fill this group's rows of `h` [rows, hidden]."""
    schedule, edges, alpha_column = tape.schedule, tape.schedule.edges, 3 * h.shape[1]
    char_weights, word_weights, alpha_weights = weights
    rough = is_in_bytes(char_weights)  # Such products are further off than rough gates are.
    for rank in range(min(schedule.sentences, len(schedule.rows))):  # An empty one has no slot.
        clear(tape.c[cell_row(tape, 0, rank)])
    for step in range(len(schedule.steps) - 1):
        char, word, alpha, ends = layers_at(tape, step)
        rows = schedule.rows[schedule.steps[step] : schedule.steps[step + 1]]

        for rank, row in enumerate(rows):
            for edge in range(ends[rank], ends[rank + 1]):
                source = h[row - edges.distances[edge] * schedule.stride]
                set_row(
                    word.inputs[edge - ends[0]], source, words[edges.words[edge]], 1.0, word_weights
                )
        multiply(word.inputs, word_weights, word.gates)

        for rank, row in enumerate(rows):
            for edge in range(ends[rank], ends[rank + 1]):
                k = edge - ends[0]
                source = tape.c[cell_row(tape, step - edges.distances[edge], rank)]
                _word_cell(word.gates[k], source, tape.c_words[k], rough)
                set_row(alpha.inputs[k], tape.c_words[k], chars[row], 1.0, alpha_weights)
        multiply(alpha.inputs, alpha_weights, alpha.gates)

        for rank, row in enumerate(rows):
            # The first step starts from zeros, which its cells still are.
            before = h[row - schedule.stride] if step else tape.c[cell_row(tape, 0, rank)]
            set_row(char.inputs[rank], before, chars[row], 1.0, char_weights)
        multiply(char.inputs, char_weights, char.gates)

        for rank, row in enumerate(rows):
            gates, c = char.gates[rank], tape.c[cell_row(tape, step, rank)]
            known, scale = folded.gates[folded.rows[row]], folded.scales[folded.rows[row]]
            coming = min(max(row + schedule.stride, 0), len(folded.rows) - 1)
            prefetch(chars, coming)
            prefetch(folded.gates, folded.rows[coming])
            _activate(gates, known[:alpha_column], scale, rough)
            prefetch(h, coming)
            if ends[rank] == ends[rank + 1]:
                _plain_cell(gates, tape.c[cell_row(tape, max(step - 1, 0), rank)], c)
            else:
                own = slice(ends[rank] - ends[0], ends[rank + 1] - ends[0])
                _merging_cell(
                    gates,
                    alpha.gates[own],
                    known[alpha_column:],
                    scale,
                    tape.c_words[own],
                    c,
                    rough,
                )
            _output(gates, c, h[row], rough)


@inline
def _activate(gates: np.ndarray, known: np.ndarray, scale: float, rough: bool) -> None:
    (i, o, g), (known_i, known_o, known_g) = thirds(gates), thirds(known)
    for u in lanes(len(i)):
        sums = i[u] + scale * known_i[u], o[u] + scale * known_o[u], g[u] + scale * known_g[u]
        i[u], o[u], g[u] = sigmoid(sums[0], rough), sigmoid(sums[1], rough), tanh(sums[2], rough)


@inline
def _word_cell(gates: np.ndarray, c_source: np.ndarray, c_word: np.ndarray, rough: bool) -> None:
    f, i, g = thirds(gates)
    for u in lanes(len(c_source)):
        forget, enter, new = sigmoid(f[u], rough), sigmoid(i[u], rough), tanh(g[u], rough)
        f[u], i[u], g[u], c_word[u] = forget, enter, new, forget * c_source[u] + enter * new


@inline
def _plain_cell(gates: np.ndarray, c_before: np.ndarray, c: np.ndarray) -> None:
    i, _, g = thirds(gates)
    for u in lanes(len(c)):
        c[u] = (1 - i[u]) * c_before[u] + i[u] * g[u]


@inline
def _merging_cell(
    gates: np.ndarray,
    alphas: np.ndarray,
    known: np.ndarray,
    scale: float,
    c_words: np.ndarray,
    c: np.ndarray,
    rough: bool,
) -> None:
    i, _, g = thirds(gates)
    for u in lanes(len(c)):
        norm = exp_of_gate(i[u])
        mixed = norm * g[u]
        for k in range(len(alphas)):
            alpha = alphas[k][u] = sigmoid(alphas[k][u] + scale * known[u], rough)
            weight = exp_of_gate(alpha)
            norm += weight
            mixed += weight * c_words[k][u]
        c[u] = mixed / norm


@inline
def _output(gates: np.ndarray, c: np.ndarray, h: np.ndarray, rough: bool) -> None:
    _, o, _ = thirds(gates)
    for u in lanes(len(c)):
        h[u] = o[u] * tanh(c[u], rough)
