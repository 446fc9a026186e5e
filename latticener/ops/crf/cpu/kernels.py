"""The forward algorithm, its gradient and Viterbi, in log space, a vector of tags at a time.

`incoming[t, j]` sums (or for Viterbi, maximises) the paths that arrive at tag `j` of row `t`,
before its emission. `alpha` adds the emission, and is shifted to peak at 0 so that long sentences
keep their precision. The tag axis is padded to whole vectors with tags that no path reaches.
"""

from typing import NamedTuple

import numpy as np

from latticener.ops.cpu.compiling import allocating, inline, inner, kernel
from latticener.ops.cpu.functions import add, clear, copy, exp, log, maximum
from latticener.ops.cpu.simd import LANES, lanes, max_of_lanes, sum_of_lanes, vector

# Subtracted in place of -inf, which would make NaN.
_FLOOR = -1e30
# numba would compile a sweep for each plain True or False.
_SUM, _MAXIMISE = np.False_, np.True_

Arrays = tuple[np.ndarray, ...]


class Table(NamedTuple):
    """A chain with its tag axis padded.

    Attributes:
        sources, counts: `sources[v, :counts[v]]` are the tags that may precede any in vector `v`.
    """

    start: np.ndarray
    transitions: np.ndarray
    end: np.ndarray
    sources: np.ndarray
    counts: np.ndarray


def padded_width(tags: int) -> int:
    return -(-tags // LANES) * LANES


@allocating
def _floats(rows: int, columns: int, value: float) -> np.ndarray:
    return np.full((rows, columns), value, np.float32)


@allocating
def _table(chain: Arrays, width: int) -> Table:
    start, transitions, end = chain
    tags = len(start)
    padded = _floats(tags + 2, width, -np.inf)
    sources, counts = np.zeros((width // LANES, tags), np.int64), np.zeros(width // LANES, np.int64)
    copy(start, padded[tags])
    copy(end, padded[tags + 1])
    for source in range(tags):
        copy(transitions[source], padded[source])
        for block in range(len(counts)):
            for target in range(block * LANES, (block + 1) * LANES):
                if padded[source, target] != -np.inf:
                    sources[block, counts[block]] = source
                    counts[block] += 1
                    break
    return Table(padded[tags], padded[:tags], padded[tags + 1], sources, counts)


@inline
def _emit(incoming: np.ndarray, emissions: np.ndarray, alpha: np.ndarray) -> float:
    """Fill `alpha`, and return its shift."""
    copy(incoming, alpha)
    add(emissions, alpha)
    peaks = vector(_FLOOR)
    for u in lanes(len(alpha)):
        peaks = maximum(peaks, alpha[u])
    peak = max_of_lanes(peaks)
    for u in lanes(len(alpha)):
        alpha[u] -= peak
    return peak


@inline
def _advance(table: Table, alpha: np.ndarray, incoming: np.ndarray, best_only: np.bool_) -> None:
    for block, u in enumerate(lanes(len(incoming))):
        sources = table.sources[block, : table.counts[block]]
        best = vector(-np.inf)
        for source in sources:
            best = maximum(best, alpha[source] + table.transitions[source][u])
        if not best_only:
            shift, total = maximum(best, _FLOOR), vector(0)
            for source in sources:
                total += exp(alpha[source] + table.transitions[source][u] - shift)
            best += log(maximum(total, 1.0))
        incoming[u] = best


@inner
def _sweep(
    table: Table,
    emissions: np.ndarray,
    incoming: np.ndarray,
    alpha: np.ndarray,
    best_only: np.bool_,
) -> float:
    """Read one sentence. Leaves the last `alpha` plus the end scores, and returns its shift."""
    copy(table.start, incoming[0])
    shift = np.float64(_emit(incoming[0], emissions[0], alpha))
    for row in range(1, len(emissions)):
        _advance(table, alpha, incoming[row], best_only)
        shift += _emit(incoming[row], emissions[row], alpha)
    return shift + _emit(alpha, table.end, alpha)


@inline
def _exponentiate(alpha: np.ndarray) -> float:
    """Returns the sum."""
    totals = vector(0)
    for u in lanes(len(alpha)):
        alpha[u] = exp(alpha[u])
        totals += alpha[u]
    return sum_of_lanes(totals)


@kernel
def forward(
    emissions: np.ndarray,
    offsets: np.ndarray,
    chain: Arrays,
    incoming: np.ndarray,
    log_z: np.ndarray,
) -> None:
    """Fill `incoming` [rows, padded tags] and `log_z` [sentences] for these sentences."""
    table, alpha = _table(chain, incoming.shape[1]), _floats(1, incoming.shape[1], 0.0)[0]
    for sentence in range(len(offsets) - 1):
        rows = slice(offsets[sentence], offsets[sentence + 1])
        if rows.start < rows.stop:
            shift = _sweep(table, emissions[rows], incoming[rows], alpha, _SUM)
            log_z[sentence] = shift + np.log(_exponentiate(alpha))


@kernel
def backward(
    emissions: np.ndarray,
    offsets: np.ndarray,
    chain: Arrays,
    incoming: np.ndarray,
    d_log_z: np.ndarray,
    d_emissions: np.ndarray,
) -> np.ndarray:
    """Fill `d_emissions`, the marginals times `d_log_z`, and return the transitions' gradient."""
    tags, width = emissions.shape[1], incoming.shape[1]
    table = _table(chain, width)
    d_transitions, scratch = _floats(tags, width, 0.0), _floats(3, width, 0.0)
    for sentence in range(len(offsets) - 1):
        rows = slice(offsets[sentence], offsets[sentence + 1])
        if rows.start < rows.stop:
            sweep = emissions[rows], incoming[rows]
            _unwind(table, *sweep, d_log_z[sentence], d_emissions[rows], d_transitions, scratch)
    return d_transitions[:, :tags]


@inner
def _unwind(
    table: Table,
    emissions: np.ndarray,
    incoming: np.ndarray,
    weight: float,
    d_emissions: np.ndarray,
    d_transitions: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Pass each tag's marginal back to its sources, by their shares of what came in."""
    alpha, marginals, earlier = scratch[0], scratch[1], scratch[2]
    _emit(incoming[-1], emissions[-1], alpha)
    _emit(alpha, table.end, marginals)
    total = _exponentiate(marginals)
    for row in range(len(emissions) - 1, -1, -1):
        for u in lanes(emissions.shape[1]):
            marginals[u] /= total  # Keeps rounding from adding up along the sentence.
            d_emissions[row][u] = weight * marginals[u]
        if row == 0:
            break
        _emit(incoming[row - 1], emissions[row - 1], alpha)
        clear(earlier)
        totals = vector(0)
        for block, u in enumerate(lanes(len(alpha))):
            came_in = maximum(incoming[row][u], _FLOOR)
            for source in table.sources[block, : table.counts[block]]:
                pairs = marginals[u] * exp(alpha[source] + table.transitions[source][u] - came_in)
                d_transitions[source][u] += weight * pairs
                earlier[source] += sum_of_lanes(pairs)
                totals += pairs
        marginals, earlier, total = earlier, marginals, sum_of_lanes(totals)


@kernel
def viterbi(
    emissions: np.ndarray,
    offsets: np.ndarray,
    chain: Arrays,
    incoming: np.ndarray,
    path: np.ndarray,
) -> None:
    """Fill `path` [rows] with the best tags. `incoming` is scratch."""
    table, alpha = _table(chain, incoming.shape[1]), _floats(1, incoming.shape[1], 0.0)[0]
    for sentence in range(len(offsets) - 1):
        rows = slice(offsets[sentence], offsets[sentence + 1])
        if rows.start < rows.stop:
            _sweep(table, emissions[rows], incoming[rows], alpha, _MAXIMISE)
            _backtrack(table, emissions[rows], incoming[rows], path[rows])


@inner
def _backtrack(table: Table, emissions: np.ndarray, incoming: np.ndarray, path: np.ndarray) -> None:
    onward = table.end[:]
    for row in range(len(path) - 1, -1, -1):
        choice, best = 0, -np.inf
        for tag in range(emissions.shape[1]):
            score = incoming[row, tag] + emissions[row, tag] + onward[tag]
            if score > best:
                choice, best = tag, score
        path[row] = choice
        onward = table.transitions[:, choice]


@kernel
def stretch_scores(
    emissions: np.ndarray, chain: Arrays, incoming: np.ndarray, path: np.ndarray, spans: np.ndarray
) -> np.ndarray:
    """For each span [spans, 2], log P(its tags are those of `path` | its last tag is).

    Each step sums the odds of the other tags, which stay precise where a probability rounds to 1.
    """
    transitions, scores = chain[1], np.zeros(len(spans), np.float64)
    for span in range(len(spans)):
        for row in range(spans[span, 0], spans[span, 1] - 1):
            came_in, emitted, onward = incoming[row], emissions[row], transitions[:, path[row + 1]]
            own, odds = came_in[path[row]] + emitted[path[row]] + onward[path[row]], 0.0
            for tag in range(len(emitted)):
                if tag != path[row] and onward[tag] != -np.inf:
                    odds += np.exp(np.float64(came_in[tag] + emitted[tag] + onward[tag] - own))
            scores[span] -= np.log1p(odds)
    return scores
