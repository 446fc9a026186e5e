"""From states to a CRF's loss and back in one pass: dropout, a linear layer, and the chain.

A few sentences go the whole way at a time, so that nothing in between leaves the cache.

Sums are over odds, so that a move costs no `exp`. `alpha` sums the paths up to a tag, and `beta`
those after it, scaled so that their product is the tag's marginal. Each `alpha` gains a floor
that covers all that underflows. Its share of Z is the floor times `beta`, which must be small.
"""

from functools import reduce
from operator import iadd
from typing import NamedTuple, Self

import numpy as np

from latticener.ops.cpu.compiling import inner, kernel
from latticener.ops.cpu.dropout import drop
from latticener.ops.cpu.functions import add, clear, exp, largest, maximum
from latticener.ops.cpu.matmul import empty_panels, pack, pack_transposed
from latticener.ops.cpu.simd import LANES, if_less, lanes, max_of_lanes, sum_of_lanes, vector
from latticener.ops.cpu.threads import in_parallel
from latticener.ops.cpu.tiles import multiply_tiles
from latticener.ops.crf.cpu.partition import share_out

_BLOCK = 96  # rows
_FLOOR, _GREATEST_BETA = 1e-17, 1e10
_NEGLIGIBLE = 1e-15  # A smaller marginal would only make slow denormals further on.


class Lesson(NamedTuple):
    """All that decides the loss but for the states and the weights.

    Attributes:
        tags: [rows, paths], equally likely right answers.
        margin: the handicap of their emissions.
        bonus: float32 [rows, tags], or no rows, to add to the emissions.
        mask: the rate and the seed for `drop`.
    """

    offsets: np.ndarray
    tags: np.ndarray
    margin: float
    bonus: np.ndarray
    mask: tuple[float, int]


class _Work(NamedTuple):
    """What one thread fills. Each row has room for a product's last vector.

    Attributes:
        panels: the layer, packed for the way there and for the way back.
        odds: [2, tags + 1, tags + 1], those of the moves, and their transpose.
        inputs: [block, size + 1], with the bias's 1.
        emissions: [block, tags], and then their gradient.
        sweeps: [3, block + 2, tags + 1], as `_expect` has them.
    """

    panels: tuple[np.ndarray, np.ndarray]
    odds: np.ndarray
    inputs: np.ndarray
    emissions: np.ndarray
    sweeps: np.ndarray
    d_layer: np.ndarray
    d_odds: np.ndarray
    d_moves: np.ndarray

    @classmethod
    def of(cls, layer: np.ndarray, block: int) -> Self:
        tags, inputs = layer.shape
        wide, narrow = -(-inputs // LANES) * LANES, (tags // LANES + 1) * LANES
        moves = tags + 1, narrow
        shapes = (2, *moves), (block, wide), (block, narrow), (3, block + 2, narrow), (tags, wide)
        panels = empty_panels(inputs, tags), empty_panels(tags, inputs)
        return cls(panels, *(np.zeros(shape, np.float32) for shape in (*shapes, moves, moves)))


def loss_and_gradients(
    lesson: Lesson, states: np.ndarray, layer: np.ndarray, moves: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    """The summed cross-entropy, or NaN if odds cannot give it, and each array's gradient.

    Args:
        layer: [tags, size + 1], with the bias last.
        moves: [tags + 1, tags + 1]. The last row and column stand for a sentence's two ends.
    """
    block, d_states = max(_BLOCK, np.diff(lesson.offsets).max()), np.empty_like(states)
    arguments = lesson, states, layer, moves - moves.max(), d_states
    jobs = [(offsets, _Work.of(layer, block)) for offsets, _ in share_out(lesson.offsets)]
    losses = in_parallel(lambda job: _learn(*arguments, *job), jobs)
    d_layer = reduce(iadd, (work.d_layer for _, work in jobs))
    d_moves = reduce(iadd, (work.d_moves for _, work in jobs))
    return sum(losses), d_states, d_layer[:, : layer.shape[1]], d_moves[:, : len(moves)]


@kernel
def _learn(
    lesson: Lesson,
    states: np.ndarray,
    layer: np.ndarray,
    moves: np.ndarray,
    d_states: np.ndarray,
    offsets: np.ndarray,
    work: _Work,
) -> float:
    """One thread's run of sentences. Returns its loss."""
    pack_transposed((layer,), work.panels[0])
    pack((layer,), work.panels[1])
    for source in range(len(moves)):
        for u in lanes(len(moves)):
            work.odds[0, source][u] = exp(moves[source][u])
        for target in range(len(moves)):
            work.odds[1, target, source] = work.odds[0, source, target]

    (rate, seed), size, tags = lesson.mask, states.shape[1], len(layer)
    inputs, emissions, loss, sentence = work.inputs, work.emissions, 0.0, 0
    while sentence < len(offsets) - 1:
        first, stop = offsets[sentence], sentence + 1
        while stop < len(offsets) - 1 and offsets[stop + 1] - first <= len(inputs):
            stop += 1
        count = offsets[stop] - first
        for row in range(first, first + count):
            drop(states[row], rate, seed + row * size, inputs[row - first])
            inputs[row - first, size] = 1
        multiply_tiles(inputs[:count, : size + 1], work.panels[0], emissions, False)
        for row in range(first, min(first + count, len(lesson.bonus))):
            add(lesson.bonus[row], emissions[row - first])
        for own in range(sentence, stop):
            paths = lesson.tags[offsets[own] : offsets[own + 1]]
            if len(paths):
                rows = emissions[offsets[own] - first : offsets[own + 1] - first]
                loss += _sentence(paths, lesson.margin, moves, rows, work)
        multiply_tiles(emissions[:count, :tags].T, inputs[:count], work.d_layer, True)
        multiply_tiles(emissions[:count, :tags], work.panels[1], inputs, False)
        for row in range(first, first + count):
            drop(inputs[row - first, :size], rate, seed + row * size, d_states[row])
        sentence = stop

    for source in range(len(moves)):
        for u in lanes(len(moves)):
            work.d_moves[source][u] += work.odds[0, source][u] * work.d_odds[source][u]
    return loss


@inner
def _sentence(
    paths: np.ndarray, margin: float, moves: np.ndarray, emissions: np.ndarray, work: _Work
) -> float:
    """Returns its loss, and replaces its `emissions` by their gradient."""
    share, edge, right = 1 / paths.shape[1], len(moves) - 1, 0.0
    for row in range(len(paths)):
        for tag in paths[row]:
            emissions[row, tag] -= margin * share
    for path in paths.T:
        for row in range(len(path) + 1):
            before, tag = path[row - 1] if row else edge, path[row] if row < len(path) else edge
            right += share * (moves[before, tag] + (emissions[row, tag] if tag < edge else 0))
            work.d_moves[before, tag] -= share
    log_z = _expect(emissions, work)
    for row in range(len(paths)):
        for tag in paths[row]:
            emissions[row, tag] -= share
    return log_z - right


@inner
def _expect(emissions: np.ndarray, work: _Work) -> float:
    """Returns log Z, replaces `emissions` by the marginals, and adds to `work.d_odds`.

    The sweeps have a row before the sentence and one after it, which hold only the last tag.
    """
    rows, edge = len(emissions), len(work.d_odds) - 1
    emitted, alpha, onward = work.sweeps[0], work.sweeps[1], work.sweeps[2]
    clear(alpha[0])
    clear(emitted[rows + 1])
    alpha[0, edge] = emitted[rows + 1, edge] = 1
    log_z, total = 0.0, np.float32(1)
    for row in range(rows):
        scores = emissions[row, :edge]
        peak = largest(scores, -np.inf)
        log_z += peak
        clear(emitted[row + 1])
        for u in lanes(edge):
            emitted[row + 1, :edge][u] = exp(scores[u] - peak)

    for row in range(1, rows + 2):
        multiply_tiles(alpha[row - 1 : row, : edge + 1], work.odds[0], alpha[row:], False)
        log_z, totals = log_z + np.log(total), vector(0)
        for u in lanes(alpha.shape[1]):
            emitted[row][u] *= 1 / total
            alpha[row][u] = alpha[row][u] * emitted[row][u] + _FLOOR
            totals += alpha[row][u]
        total = sum_of_lanes(totals)

    clear(onward[rows + 1])
    onward[rows + 1, edge] = emitted[rows + 1, edge] / total
    greatest = vector(1 / total)
    for row in range(rows, 0, -1):
        multiply_tiles(onward[row + 1 : row + 2, : edge + 1], work.odds[1], onward[row:], False)
        for u in lanes(alpha.shape[1]):
            beta = onward[row][u]
            marginals, greatest = alpha[row][u] * beta, maximum(greatest, beta)
            emissions[row - 1][u] = if_less(marginals, _NEGLIGIBLE, 0.0, marginals)
            onward[row][u] = beta * emitted[row][u] + _FLOOR
    multiply_tiles(alpha[: rows + 1, : edge + 1].T, onward[1 : rows + 2], work.d_odds, True)
    return log_z + np.log(total) if max_of_lanes(greatest) < _GREATEST_BETA else np.nan
