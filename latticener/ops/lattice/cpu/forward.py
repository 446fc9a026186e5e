"""The forward pass over one group of sentences, in one direction."""

from typing import NamedTuple

import numpy as np

from latticener.ops.cpu.compiling import inline, kernel
from latticener.ops.cpu.functions import clear, copy, exp, sigmoid, tanh
from latticener.ops.cpu.matmul import matrix, multiply, pack
from latticener.ops.cpu.simd import lanes, prefetch
from latticener.ops.lattice.cpu.layers import Folded, Layer, set_input, thirds
from latticener.ops.lattice.cpu.schedule import Schedule, direction_of, recent

# The `panels` of each layer's stacked weights: for characters, for words and for alpha.
Packed = tuple[np.ndarray, ...]
# For each of those layers: weight_hh [hidden, out], weight_ih [in, out] and bias [1, out].
Parameters = tuple[tuple[np.ndarray, ...], ...]


class Tape(NamedTuple):
    """The activations: of every step if `kept` for a backward pass, or else only those in use.

    Attributes:
        c: [slots, hidden]. A word's cell is the state in its row of `alpha.inputs`.
    """

    schedule: Schedule
    char: Layer
    word: Layer
    alpha: Layer
    c: np.ndarray
    kept: bool


def new_tape(schedule: Schedule, char_size: int, word_size: int, hidden: int, keep: bool) -> Tape:
    """Room for every step, if they are to be kept."""
    char_slots = len(schedule.rows) if keep else schedule.sentences
    word_slots = len(schedule.edges.words) if keep else schedule.most_words
    cell_slots = char_slots if keep else schedule.memory * schedule.sentences
    return Tape(
        schedule,
        Layer.empty(char_slots, hidden + char_size + 1, 3 * hidden),
        Layer.empty(word_slots, hidden + word_size + 1, 3 * hidden),
        Layer.empty(word_slots, hidden + char_size + 1, hidden),
        matrix(cell_slots, hidden),
        keep,
    )


def weight_shapes(tape: Tape) -> list[tuple[int, int]]:
    """For each layer, the shape of its stacked weights: [hidden + in + 1, out]."""
    return [(own.inputs.shape[1], own.gates.shape[1]) for own in (tape.char, tape.word, tape.alpha)]


def word_shares(tape: Tape) -> np.ndarray:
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
def pack_and_forward(
    parameters: Parameters,
    tape: Tape,
    chars: np.ndarray,
    folded: Folded,
    words: np.ndarray,
    weights: Packed,
    states: np.ndarray,
) -> None:
    """Fill `weights` first, here, so that they lie in the cache of the core that reads them."""
    for layer in range(len(weights)):
        pack(parameters[layer], weights[layer])
    forward(tape, chars, folded, words, weights, states)


@kernel
def forward(
    tape: Tape,
    chars: np.ndarray,
    folded: Folded,
    words: np.ndarray,
    weights: Packed,
    states: np.ndarray,
) -> None:
    """Fill this group's part of `states` [rows, directions, hidden]."""
    h = states[:, direction_of(tape.schedule)]
    schedule, edges, alpha_column = tape.schedule, tape.schedule.edges, 3 * h.shape[1]
    char_weights, word_weights, alpha_weights = weights
    for step in range(len(schedule.steps) - 1):
        char, word, alpha, ends = layers_at(tape, step)
        rows = schedule.rows[schedule.steps[step] : schedule.steps[step + 1]]

        for rank, row in enumerate(rows):
            if step == 0:
                clear(char.inputs[rank])
                clear(tape.c[cell_row(tape, step, rank)])
            else:
                copy(h[row - schedule.stride], char.inputs[rank])
            set_input(char.inputs[rank], chars[row])
            known = folded.gates[folded.rows[row]]
            copy(known[:alpha_column], char.gates[rank])
            for edge in range(ends[rank], ends[rank + 1]):
                k = edge - ends[0]
                copy(h[row - edges.distances[edge] * schedule.stride], word.inputs[k])
                set_input(word.inputs[k], words[edges.words[edge]])
                set_input(alpha.inputs[k], chars[row])
                copy(known[alpha_column:], alpha.gates[k])

        multiply(word.inputs, word_weights, word.gates, False)
        for rank in range(len(rows)):
            for edge in range(ends[rank], ends[rank + 1]):
                k = edge - ends[0]
                source = tape.c[cell_row(tape, step - edges.distances[edge], rank)]
                _word_cell(word.gates[k], source, alpha.inputs[k])

        multiply(alpha.inputs, alpha_weights, alpha.gates, True)
        multiply(char.inputs, char_weights, char.gates, True)
        for rank, row in enumerate(rows):
            gates, c = char.gates[rank], tape.c[cell_row(tape, step, rank)]
            coming = min(max(row + schedule.stride, 0), len(chars) - 1)
            prefetch(chars[coming])
            prefetch(folded.gates[folded.rows[coming]])
            prefetch(h[coming])
            _activate(gates)
            if ends[rank] == ends[rank + 1]:
                _plain_cell(gates, tape.c[cell_row(tape, max(step - 1, 0), rank)], c)
            else:
                own = slice(ends[rank] - ends[0], ends[rank + 1] - ends[0])
                _merging_cell(gates, alpha.gates[own], alpha.inputs[own], c)
            _output(gates, c, h[row])


@inline
def _activate(gates: np.ndarray) -> None:
    """Both cells have two sigmoid gates, then a candidate."""
    first, second, candidate = thirds(gates)
    for u in lanes(len(first)):
        first[u], second[u], candidate[u] = (
            sigmoid(first[u]),
            sigmoid(second[u]),
            tanh(candidate[u]),
        )


@inline
def _word_cell(gates: np.ndarray, c_source: np.ndarray, c_word: np.ndarray) -> None:
    _activate(gates)
    f, i, g = thirds(gates)
    for u in lanes(len(c_source)):
        c_word[u] = f[u] * c_source[u] + i[u] * g[u]


@inline
def _plain_cell(gates: np.ndarray, c_before: np.ndarray, c: np.ndarray) -> None:
    i, _, g = thirds(gates)
    for u in lanes(len(c)):
        c[u] = (1 - i[u]) * c_before[u] + i[u] * g[u]


@inline
def _merging_cell(
    gates: np.ndarray, alphas: np.ndarray, c_words: np.ndarray, c: np.ndarray
) -> None:
    i, _, g = thirds(gates)
    for u in lanes(len(c)):
        norm = exp(i[u])
        mixed = norm * g[u]
        for k in range(len(alphas)):
            alpha = alphas[k][u] = sigmoid(alphas[k][u])
            weight = exp(alpha)
            norm += weight
            mixed += weight * c_words[k][u]
        c[u] = mixed / norm


@inline
def _output(gates: np.ndarray, c: np.ndarray, h: np.ndarray) -> None:
    _, o, _ = thirds(gates)
    for u in lanes(len(c)):
        h[u] = o[u] * tanh(c[u])
