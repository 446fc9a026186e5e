"""The forward algorithm and its gradient, in log space, a vector of tags at a time.

`incoming[t, j]` sums the paths that arrive at tag `j` of row `t`, before its emission. `alpha` adds
the emission, and is shifted to peak at 0 so that long sentences keep their precision. The tag axis
is padded to whole vectors with tags that no path reaches.
"""

from typing import NamedTuple, Self

import numpy as np

from latticener.ops.cpu.compiling import inline, inner, kernel
from latticener.ops.cpu.functions import add, clear, copy, exp, largest, log, maximum
from latticener.ops.cpu.simd import LANES, lanes, sum_of_lanes, vector
from latticener.ops.crf.chain import Chain

# Subtracted in place of -inf, which would make NaN.
_FLOOR = -1e30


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

    @classmethod
    def of(cls, chain: Chain) -> Self:
        tags = len(chain.start)
        padded = np.full((tags + 2, -(-tags // LANES) * LANES), -np.inf, np.float32)
        padded[:tags, :tags], padded[tags, :tags], padded[-1, :tags] = (
            chain.transitions,
            chain.start,
            chain.end,
        )
        barred = (padded[:tags] == -np.inf).reshape(tags, -1, LANES).all(axis=2).T.copy()
        sources = barred.argsort(axis=1, kind="stable")
        return cls(padded[tags], padded[:tags], padded[-1], sources, tags - barred.sum(axis=1))


@inline
def _emit(incoming: np.ndarray, emissions: np.ndarray, alpha: np.ndarray) -> float:
    """Fill `alpha`, and return its shift."""
    copy(incoming, alpha)
    add(emissions, alpha)
    peak = largest(alpha, _FLOOR)
    for u in lanes(len(alpha)):
        alpha[u] -= peak
    return peak


@inline
def _advance(table: Table, alpha: np.ndarray, incoming: np.ndarray) -> None:
    for block, u in enumerate(lanes(len(incoming))):
        sources = table.sources[block, : table.counts[block]]
        best = vector(-np.inf)
        for source in sources:
            best = maximum(best, alpha[source] + table.transitions[source][u])
        shift, total = maximum(best, _FLOOR), vector(0)
        for source in sources:
            total += exp(alpha[source] + table.transitions[source][u] - shift)
        incoming[u] = best + log(maximum(total, 1.0))


@inner
def _sweep(table: Table, emissions: np.ndarray, incoming: np.ndarray, alpha: np.ndarray) -> float:
    """Read one sentence. Leaves the last `alpha` plus the end scores, and returns its shift."""
    copy(table.start, incoming[0])
    shift = np.float64(_emit(incoming[0], emissions[0], alpha))
    for row in range(1, len(emissions)):
        _advance(table, alpha, incoming[row])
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
    table: Table,
    emissions: np.ndarray,
    offsets: np.ndarray,
    incoming: np.ndarray,
    log_z: np.ndarray,
    alpha: np.ndarray,
) -> None:
    """Fill `incoming` [rows, padded tags] and `log_z` [sentences]. `alpha` is a row of scratch."""
    for sentence in range(len(offsets) - 1):
        rows = slice(offsets[sentence], offsets[sentence + 1])
        if rows.start < rows.stop:
            shift = _sweep(table, emissions[rows], incoming[rows], alpha)
            log_z[sentence] = shift + np.log(_exponentiate(alpha))


@kernel
def backward(
    table: Table,
    emissions: np.ndarray,
    offsets: np.ndarray,
    incoming: np.ndarray,
    d_log_z: np.ndarray,
    d_emissions: np.ndarray,
    d_transitions: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Fill `d_emissions`, the marginals times `d_log_z`, and add to `d_transitions`."""
    for sentence in range(len(offsets) - 1):
        rows = slice(offsets[sentence], offsets[sentence + 1])
        if rows.start < rows.stop:
            sweep = emissions[rows], incoming[rows]
            _unwind(table, *sweep, d_log_z[sentence], d_emissions[rows], d_transitions, scratch)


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
