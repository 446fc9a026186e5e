"""The recurrence and its gradient. A program reads one group of sentences in one direction.

No two programs write to the same place, so there are no atomics and every run gives the same bits.
Within a program, the thread that stores a number is seldom the one that loads it, so a barrier
stands between each store and the first load that depends on it.
"""

from typing import NamedTuple

import triton
import triton.language as tl
from torch import Tensor

from latticener.ops.lattice.gpu.schedule import Schedule
from latticener.ops.lattice.gpu.tiles import (
    Tiling,
    gate_products,
    load,
    product,
    square,
    store,
    tanh,
)


class Inputs(NamedTuple):
    """The embeddings' part of each gate, bias included. Its gradient has the same form.

    Attributes:
        chars: [nodes, 4 * hidden], for i, o, g and the alpha gate of the words that end there.
        words: [edges, 3 * hidden], for f, i, g.
    """

    chars: Tensor
    words: Tensor


class States(NamedTuple):
    """h and c, [nodes, hidden], and the words' cells, [edges, hidden]."""

    h: Tensor
    c: Tensor
    cells: Tensor


class Trace(NamedTuple):
    """The activations that only the backward pass needs.

    Attributes:
        char_gates: [nodes, 4 * hidden]: i, o, g, and the share that g has in c.
        word_gates: [edges, 4 * hidden]: f, i, g and alpha.
        char_h: [nodes, hidden], the h that each character read.
        word_h: [edges, hidden], the h that each word read.
    """

    char_gates: Tensor
    word_gates: Tensor
    char_h: Tensor
    word_h: Tensor


class Gradients(NamedTuple):
    """What the backward kernel reads (the first) and writes (the rest).

    Attributes:
        output: [nodes, hidden], of h.
        inputs: of the gates, before their activations.
        alpha: [edges, hidden], of each word's alpha gate, before its activation.
        shortcuts: [nodes, 2 * hidden], what comes back to h and c through words. Starts at zero.
    """

    output: Tensor
    inputs: Inputs
    alpha: Tensor
    shortcuts: Tensor


@triton.jit
def _lanes(schedule: Schedule, tiling: Tiling) -> tl.tuple:
    """This program's first nodes and lengths, [lanes, 1], and the stride from node to node."""
    direction, directions = tl.program_id(1), tl.num_programs(1)
    lane = tl.program_id(0) * tiling.lanes + tl.arange(0, tiling.lanes)[:, None]
    start, length = tl.load(schedule.starts + lane), tl.load(schedule.lengths + lane)
    first_row = tl.where(direction == 0, start, start + length - 1)
    stride = tl.where(direction == 0, directions, -directions)
    return first_row * directions + direction, length, stride


@triton.jit
def _own_weights(squares: tl.tensor, tiling: Tiling) -> tl.tuple:
    """Each direction has seven matrices: three of the character, three of the word, and alpha's."""
    char = square(squares, 7 * tl.program_id(1), tiling)
    return char, square(char, 3, tiling), square(char, 6, tiling)


@triton.jit
def forward(
    schedule: Schedule,
    inputs: Inputs,
    weights: tl.tensor,
    states: States,
    trace: "Trace | None",
    tiling: Tiling,
) -> None:
    """Fill `states`, and `trace` if there is one."""
    hidden: tl.constexpr = tiling.hidden
    char_hh, word_hh, alpha_hh = _own_weights(weights, tiling)
    first_node, length, stride = _lanes(schedule, tiling)
    h = tl.zeros([tiling.lanes, tiling.units], tl.float32)
    c = h
    for step in range(tl.max(length)):
        node, live = first_node + step * stride, step < length
        first_word = tl.load(schedule.arrivals + node, live, other=0)
        words = tl.load(schedule.arrivals + node + 1, live, other=0) - first_word

        x = inputs.chars + node * 4 * hidden
        before = states.h + (node - stride) * hidden
        i, o, g = gate_products(before, char_hh, live & (node != first_node), tiling)
        i = tl.sigmoid(i + load(x, live, tiling))
        o = tl.sigmoid(o + load(x + hidden, live, tiling))
        g = tanh(g + load(x + 2 * hidden, live, tiling))

        # A softmax over gates, which lie in (0, 1) and so need no shift.
        total = tl.exp(i)
        mixture = total * g
        for word in range(tl.max(words)):
            arrives = word < words
            edge = tl.load(schedule.edges + first_word + word, arrives, other=0)
            source = tl.load(schedule.sources + first_word + word, arrives, other=0)

            w = inputs.words + edge * 3 * hidden
            source_h = states.h + source * hidden
            word_f, word_i, word_g = gate_products(source_h, word_hh, arrives, tiling)
            word_f = tl.sigmoid(word_f + load(w, arrives, tiling))
            word_i = tl.sigmoid(word_i + load(w + hidden, arrives, tiling))
            word_g = tanh(word_g + load(w + 2 * hidden, arrives, tiling))
            cell = word_f * load(states.c + source * hidden, arrives, tiling) + word_i * word_g
            store(states.cells + edge * hidden, cell, arrives, tiling)
            tl.debug_barrier()

            alpha = product(states.cells + edge * hidden, alpha_hh, 1, arrives, tiling)
            alpha = tl.sigmoid(alpha + load(x + 3 * hidden, arrives, tiling))
            vote = tl.where(arrives, tl.exp(alpha), 0.0)
            total += vote
            mixture += vote * cell
            if trace is not None:
                kept = trace.word_gates + edge * 4 * hidden
                store(kept, word_f, arrives, tiling)
                store(kept + hidden, word_i, arrives, tiling)
                store(kept + 2 * hidden, word_g, arrives, tiling)
                store(kept + 3 * hidden, alpha, arrives, tiling)
                word_h = load(source_h, arrives, tiling)
                store(trace.word_h + edge * hidden, word_h, arrives, tiling)

        if trace is not None:
            kept = trace.char_gates + node * 4 * hidden
            store(kept, i, live, tiling)
            store(kept + hidden, o, live, tiling)
            store(kept + 2 * hidden, g, live, tiling)
            store(kept + 3 * hidden, tl.where(words > 0, tl.exp(i) / total, i), live, tiling)
            store(trace.char_h + node * hidden, h, live, tiling)
        c = tl.where(words > 0, mixture / total, (1 - i) * c + i * g)
        h = o * tanh(c)
        store(states.c + node * hidden, c, live, tiling)
        store(states.h + node * hidden, h, live, tiling)
        tl.debug_barrier()


@triton.jit
def backward(
    schedule: Schedule,
    transposed: tl.tensor,
    c_states: tl.tensor,
    cells: tl.tensor,
    trace: Trace,
    grads: Gradients,
    tiling: Tiling,
) -> None:
    """Walk the steps in reverse, and fill `grads`."""
    hidden: tl.constexpr = tiling.hidden
    char_hh, word_hh, alpha_hh = _own_weights(transposed, tiling)
    first_node, length, stride = _lanes(schedule, tiling)
    grad_h = tl.zeros([tiling.lanes, tiling.units], tl.float32)
    grad_c = grad_h
    steps = tl.max(length)
    for done in range(steps):
        step = steps - 1 - done
        node, live = first_node + step * stride, step < length
        first_word = tl.load(schedule.arrivals + node, live, other=0)
        words = tl.load(schedule.arrivals + node + 1, live, other=0) - first_word

        kept = trace.char_gates + node * 4 * hidden
        i = load(kept, live, tiling)
        o = load(kept + hidden, live, tiling)
        g = load(kept + 2 * hidden, live, tiling)
        share = load(kept + 3 * hidden, live, tiling)
        c = load(c_states + node * hidden, live, tiling)
        c_before = load(c_states + (node - stride) * hidden, live & (node != first_node), tiling)
        squashed = tanh(c)

        # Every word that leaves from here arrives at a later step, so its part is in already.
        shortcut = grads.shortcuts + node * 2 * hidden
        grad_h += load(grads.output + node * hidden, live, tiling) + load(shortcut, live, tiling)
        grad_c += grad_h * o * (1 - squashed * squashed) + load(shortcut + hidden, live, tiling)

        grad_x = grads.inputs.chars + node * 4 * hidden
        grad_i = grad_c * tl.where(words > 0, share * (g - c), g - c_before)
        store(grad_x, grad_i * i * (1 - i), live, tiling)
        store(grad_x + hidden, grad_h * squashed * o * (1 - o), live, tiling)
        store(grad_x + 2 * hidden, grad_c * share * (1 - g * g), live, tiling)

        grad_alphas = tl.zeros_like(c)
        for word in range(tl.max(words)):
            arrives = word < words
            edge = tl.load(schedule.edges + first_word + word, arrives, other=0)
            source = tl.load(schedule.sources + first_word + word, arrives, other=0)

            # The cell is mixed into c, and also sets its own share through alpha.
            word_kept = trace.word_gates + edge * 4 * hidden
            alpha = load(word_kept + 3 * hidden, arrives, tiling)
            cell = load(cells + edge * hidden, arrives, tiling)
            grad_cell = grad_c * share * tl.exp(alpha - i)
            grad_alpha = grad_cell * (cell - c) * alpha * (1 - alpha)
            grad_alphas += grad_alpha
            store(grads.alpha + edge * hidden, grad_alpha, arrives, tiling)
            tl.debug_barrier()
            grad_cell += product(grads.alpha + edge * hidden, alpha_hh, 1, arrives, tiling)

            word_f = load(word_kept, arrives, tiling)
            word_i = load(word_kept + hidden, arrives, tiling)
            word_g = load(word_kept + 2 * hidden, arrives, tiling)
            source_c = load(c_states + source * hidden, arrives, tiling)
            grad_w = grads.inputs.words + edge * 3 * hidden
            store(grad_w, grad_cell * source_c * word_f * (1 - word_f), arrives, tiling)
            store(grad_w + hidden, grad_cell * word_g * word_i * (1 - word_i), arrives, tiling)
            store(grad_w + 2 * hidden, grad_cell * word_i * (1 - word_g * word_g), arrives, tiling)

            # Both totals are loaded before the barrier and stored after it, so none counts twice.
            to_source = grads.shortcuts + source * 2 * hidden
            grad_source_h = load(to_source, arrives, tiling)
            grad_source_c = load(to_source + hidden, arrives, tiling) + grad_cell * word_f
            tl.debug_barrier()
            grad_source_h += product(grad_w, word_hh, 3, arrives, tiling)
            store(to_source, grad_source_h, arrives, tiling)
            store(to_source + hidden, grad_source_c, arrives, tiling)

        store(grad_x + 3 * hidden, grad_alphas, live, tiling)
        tl.debug_barrier()
        grad_h = product(grad_x, char_hh, 3, live, tiling)
        grad_c = tl.where(words > 0, 0.0, grad_c * (1 - i))  # words shut the previous c out
