"""The hand-derived backward pass over one group of sentences, in one direction.

`d_x` is the gradient of the loss with respect to `x`. Each gate's activation on the tape is
replaced by the gradient of the product that it came from, so a tape serves once.
"""

from typing import NamedTuple

import numpy as np

from latticener.ops.cpu.compiling import inline, inner, kernel
from latticener.ops.cpu.functions import add, clear, copy, exp_of_gate, tanh
from latticener.ops.cpu.matmul import empty_panels, multiply_transposed, pack_transposed
from latticener.ops.cpu.memory import matrix
from latticener.ops.cpu.simd import Vector, lanes, vector
from latticener.ops.cpu.tiles import multiply_tiles
from latticener.ops.lattice.cpu.forward import (
    Packed,
    Parameters,
    Tape,
    cell_row,
    layers_at,
    weight_shapes,
)
from latticener.ops.lattice.cpu.layers import thirds
from latticener.ops.lattice.cpu.schedule import direction_of, recent


class Flow(NamedTuple):
    """Gradients on their way back.

    Attributes:
        h, c: [memory * sentences, hidden], sums for the states that the pass has yet to reach.
        char, word, alpha: [rows of one step, hidden + in], for each layer's inputs.
    """

    h: np.ndarray
    c: np.ndarray
    char: np.ndarray
    word: np.ndarray
    alpha: np.ndarray


class Workspace(NamedTuple):
    """What the pass over one tape fills.

    Attributes:
        transposed: what takes each layer's gradient back to its state and its input.
        sums, d_parameters: for each layer, [hidden + in + 1, out]. The first is a `matrix`, and
            the second a copy with no gaps, which autograd can keep as it is.
    """

    flow: Flow
    transposed: Packed
    sums: tuple[np.ndarray, ...]
    d_parameters: tuple[np.ndarray, ...]


def new_workspace(tape: Tape) -> Workspace:
    schedule, hidden, shapes = tape.schedule, tape.c.shape[1], weight_shapes(tape)
    char, word, alpha = (inputs - 1 for inputs, _ in shapes)  # The bias's 1 takes no gradient.
    flow = Flow(
        matrix(schedule.memory * schedule.sentences, hidden),
        matrix(schedule.memory * schedule.sentences, hidden),
        matrix(schedule.sentences, char),
        matrix(schedule.most_words, word),
        matrix(schedule.most_words, alpha),
    )
    transposed = tuple(empty_panels(gates, inputs - 1) for inputs, gates in shapes)
    sums = tuple(matrix(*shape) for shape in shapes)
    return Workspace(flow, transposed, sums, tuple(np.empty(shape, np.float32) for shape in shapes))


@kernel
def backward(
    parameters: Parameters,
    tape: Tape,
    workspace: Workspace,
    d_states: np.ndarray,
    d_chars: np.ndarray,
    d_words: np.ndarray,
) -> None:
    """Fill `workspace`, and this group's rows of `d_chars` and `d_words`.

    Args:
        d_states: [rows, directions, hidden].
    """
    for layer in range(len(parameters)):
        pack_transposed(parameters[layer][:2], workspace.transposed[layer])
    _run(tape, workspace.flow, workspace.transposed, d_states, d_chars, d_words)
    chars, words = len(tape.schedule.rows), len(tape.schedule.edges.words)
    d_char, d_word, d_alpha = workspace.sums
    multiply_transposed(tape.char.inputs, tape.char.gates, chars, d_char)
    multiply_transposed(tape.word.inputs, tape.word.gates, words, d_word)
    multiply_transposed(tape.alpha.inputs, tape.alpha.gates, words, d_alpha)
    for layer, d_layer in enumerate(workspace.d_parameters):
        for row in range(len(d_layer)):
            copy(workspace.sums[layer][row], d_layer[row])


@inner
def _run(
    tape: Tape,
    d: Flow,
    weights: Packed,
    d_states: np.ndarray,
    d_chars: np.ndarray,
    d_words: np.ndarray,
) -> None:
    schedule, edges, hidden = tape.schedule, tape.schedule.edges, tape.c.shape[1]
    char_weights, word_weights, alpha_weights = weights
    for slot in range(len(d.h)):
        clear(d.h[slot])
        clear(d.c[slot])

    for step in range(len(schedule.steps) - 2, -1, -1):
        char, word, alpha, ends = layers_at(tape, step)
        rows = schedule.rows[schedule.steps[step] : schedule.steps[step + 1]]
        now, before = recent(schedule, step, 0), recent(schedule, step - 1, 0)

        for rank, row in enumerate(rows):
            gates, c, d_c = char.gates[rank], tape.c[cell_row(tape, step, rank)], d.c[now + rank]
            _output(gates, c, d_states[row, direction_of(schedule)], d.h[now + rank], d_c)
            if ends[rank] == ends[rank + 1]:
                # The first step started from zeros, and its inputs still begin with some.
                c_before = tape.c[cell_row(tape, step - 1, rank)] if step else char.inputs[rank]
                _plain_cell(gates, c_before, d_c, d.c[before + rank])
            else:
                own = slice(ends[rank] - ends[0], ends[rank + 1] - ends[0])
                _merging_cell(gates, alpha.gates[own], alpha.inputs[own], c, d_c, d.word[own])
            clear(d_c)

        multiply_tiles(char.gates, char_weights, d.char, False)
        multiply_tiles(alpha.gates, alpha_weights, d.alpha, False)
        for rank, row in enumerate(rows):
            add(d.char[rank, :hidden], d.h[before + rank])
            copy(d.char[rank, hidden:], d_chars[row])
            for edge in range(ends[rank], ends[rank + 1]):
                k, left = edge - ends[0], step - edges.distances[edge]
                add(d.alpha[k, hidden:], d_chars[row])
                # Until the next product, `d.word` holds the gradients of the words' cells.
                add(d.alpha[k, :hidden], d.word[k])
                d_source = d.c[recent(schedule, left, rank)]
                _word_cell(word.gates[k], tape.c[cell_row(tape, left, rank)], d.word[k], d_source)

        multiply_tiles(word.gates, word_weights, d.word, False)
        for rank in range(len(rows)):
            for edge in range(ends[rank], ends[rank + 1]):
                k, left = edge - ends[0], step - edges.distances[edge]
                add(d.word[k, :hidden], d.h[recent(schedule, left, rank)])
                copy(d.word[k, hidden:], d_words[edges.words[edge]])


@inline
def _sigmoid_slope(y: Vector) -> Vector:
    return y * (1 - y)


@inline
def _tanh_slope(y: Vector) -> Vector:
    return 1 - y * y


@inline
def _output(
    gates: np.ndarray, c: np.ndarray, d_state: np.ndarray, d_h: np.ndarray, d_c: np.ndarray
) -> None:
    """h = o * tanh(c). Empties `d_h` for the step that will use its row next."""
    _, o, _ = thirds(gates)
    for u in lanes(len(c)):
        d_output, squashed = d_state[u] + d_h[u], tanh(c[u])
        d_c[u] += d_output * o[u] * _tanh_slope(squashed)
        o[u] = d_output * squashed * _sigmoid_slope(o[u])
        d_h[u] = vector(0)


@inline
def _plain_cell(
    gates: np.ndarray, c_before: np.ndarray, d_c: np.ndarray, d_before: np.ndarray
) -> None:
    """c = (1 - i) * c_before + i * g"""
    i, _, g = thirds(gates)
    for u in lanes(len(d_c)):
        d_before[u] += d_c[u] * (1 - i[u])
        d_i, d_g = d_c[u] * (g[u] - c_before[u]), d_c[u] * i[u]
        i[u], g[u] = d_i * _sigmoid_slope(i[u]), d_g * _tanh_slope(g[u])


@inline
def _merging_cell(
    gates: np.ndarray,
    alphas: np.ndarray,
    c_words: np.ndarray,
    c: np.ndarray,
    d_c: np.ndarray,
    d_c_words: np.ndarray,
) -> None:
    """c is a softmax-weighted mean, so each gate's gradient is its share of (its value - c)."""
    i, _, g = thirds(gates)
    for u in lanes(len(c)):
        norm = own_weight = exp_of_gate(i[u])
        for k in range(len(alphas)):
            weight = d_c_words[k][u] = exp_of_gate(alphas[k][u])
            norm += weight
        d_mixed = d_c[u] / norm
        for k in range(len(alphas)):
            d_word = d_c_words[k][u] = d_mixed * d_c_words[k][u]
            alphas[k][u] = d_word * (c_words[k][u] - c[u]) * _sigmoid_slope(alphas[k][u])
        d_g = d_mixed * own_weight
        i[u], g[u] = d_g * (g[u] - c[u]) * _sigmoid_slope(i[u]), d_g * _tanh_slope(g[u])


@inline
def _word_cell(
    gates: np.ndarray, c_source: np.ndarray, d_c_word: np.ndarray, d_source: np.ndarray
) -> None:
    """c_word = f * c_source + i * g"""
    f, i, g = thirds(gates)
    for u in lanes(len(c_source)):
        d_source[u] += d_c_word[u] * f[u]
        d_f, d_i, d_g = d_c_word[u] * c_source[u], d_c_word[u] * g[u], d_c_word[u] * i[u]
        f[u] = d_f * _sigmoid_slope(f[u])
        i[u], g[u] = d_i * _sigmoid_slope(i[u]), d_g * _tanh_slope(g[u])
