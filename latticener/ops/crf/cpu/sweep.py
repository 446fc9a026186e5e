"""One pass along each sentence: Viterbi's recursion on scores, or the forward algorithm's on odds.

Under a scheme such as BIOES, nearly all legal moves lie in one block: from any tag that ends
something to any that begins something. The others lie on a few diagonals, as from each type's B to
its I. So a vector of tags is reached from each single tag of the block, and from a few vectors.
"""

import math
from collections import Counter
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from latticener.ops.cpu.compiling import inline, inner, kernel
from latticener.ops.cpu.functions import clear, maximum, minimum
from latticener.ops.cpu.memory import matrix, new_heap, release
from latticener.ops.cpu.simd import LANES, Vector, if_less, lanes, max_of_lanes, vector

# A tag that is allowed counts as at most this many nats behind the best of its row.
HOPELESS = -80.0
# A row's sums peak this high, so that a hopeless one times hopeless odds is still a normal float.
_PEAK, _LEAST_PEAK = 1e34, 1e-37
_FLOOR, _LOWEST = _PEAK * math.exp(HOPELESS), np.finfo(np.float32).min
_ONE, _TWO = np.uintp(1), np.uintp(2)  # Unsigned numbers index faster.


class Steps(NamedTuple):
    """The legal moves of a chain in one direction, as terms for each vector of tags.

    Attributes:
        first: [tags], for the tag at which a sentence is entered.
        offsets: [vectors, 3], where a vector's pairs of single terms start, then its diagonal
            terms, and where those stop.
        sources: [terms], `LANES` more than the tag that a term comes from, or the first of those.
        weights: [terms, LANES].
    """

    first: np.ndarray
    offsets: np.ndarray
    sources: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, first: np.ndarray, weights: np.ndarray, nothing: float) -> Self:
        """`weights` [tags, tags] go from the row's tag to the column's, or else are `nothing`."""
        offsets, sources, places = _terms((weights != nothing).tobytes(), len(weights))
        return cls(first.copy(), offsets, sources, np.append(weights, np.float32(nothing))[places])


@lru_cache(maxsize=8)  # A CRF that is learning has new weights at each call, but the same moves.
def _terms(moves: bytes, tags: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The `offsets` and `sources` of these legal moves, and each weight's flat place, or -1."""
    legal = np.frombuffer(moves, bool).reshape(tags, tags)
    counts = Counter(row.tobytes() for row in legal)
    targets = max(counts, key=lambda row: counts[row] * sum(row))  # Of the largest block
    in_block = (legal == np.frombuffer(targets, bool)).all(axis=1, keepdims=True)
    places, margins = np.arange(legal.size).reshape(legal.shape), [(LANES, LANES), (0, 0)]
    block, others = (
        np.pad(np.where(legal & own, places, -1), margins, constant_values=-1)
        for own in (in_block, ~in_block)
    )
    sources, terms, lane = list[np.ndarray](), list[np.ndarray](), np.arange(LANES)
    for own in np.arange(tags).reshape(-1, LANES):
        singles = np.flatnonzero((block[:, own] >= 0).any(axis=1))
        singles = np.pad(singles, (0, len(singles) % 2))
        diagonals = np.flatnonzero(np.bincount(np.subtract(*np.nonzero(others[:, own] >= 0))))
        sources += singles, diagonals
        terms += block[singles[:, None], own], others[diagonals[:, None] + lane, own]
    ends = np.cumsum([0, *map(len, sources)], dtype=np.uintp)
    offsets = np.stack([ends[:-1:2], ends[1::2], ends[2::2]], axis=1)
    return offsets, np.concatenate(sources).astype(np.uintp), np.vstack(terms)


def swept(
    own: np.ndarray, offsets: np.ndarray, steps: Steps, stride: int, best_only: bool
) -> np.ndarray:
    """`sweep` each sentence: rightward if the `stride` is 1, and leftward if it is -1."""
    _sweep_each(own, offsets, steps, stride, best_only, out := np.empty_like(own))
    return out


@kernel
def _sweep_each(
    own: np.ndarray,
    offsets: np.ndarray,
    steps: Steps,
    stride: int,
    best_only: bool,
    out: np.ndarray,
) -> None:
    for sentence in range(len(offsets) - 1):
        rows = slice(offsets[sentence], offsets[sentence + 1])
        sweep(own[rows][::stride], steps, best_only, out[rows][::stride])


@inner
def sweep(own: np.ndarray, steps: Steps, best_only: bool, out: np.ndarray) -> None:
    """For each row and tag, find the best or the sum of the paths that reach it.

    A row's scores are right up to a constant, and its sums up to a factor.

    Args:
        own: [rows, tags], the emissions if `best_only`, and else their exponentials. The tags fill
            whole vectors.
    """
    heap = new_heap()
    before = matrix(1, own.shape[1] + 2 * LANES, heap)[0]  # A diagonal may reach past either end.
    clear(before)
    for row in range(len(own)):
        if best_only:
            _best_step(steps, row == 0, before, own[row], out[row])
        else:
            _summing_step(steps, row == 0, before, own[row], out[row])
    release(heap)


@inline
def _best_step(
    steps: Steps, is_first: bool, before: np.ndarray, scores: np.ndarray, now: np.ndarray
) -> None:
    peaks, kept = vector(_LOWEST), before[LANES:]
    for number, u in enumerate(lanes(len(now))):
        best = now[u] = steps.first[u] if is_first else _best_into(steps, number, before)
        peaks = maximum(peaks, best + scores[u])
    peak = max_of_lanes(peaks)
    for u in lanes(len(now)):  # In this order, a row of masked scores does not swamp those before.
        now[u] = kept[u] = scores[u] - peak + now[u]


@inline
def _summing_step(
    steps: Steps, is_first: bool, before: np.ndarray, odds: np.ndarray, now: np.ndarray
) -> None:
    peaks, kept = vector(_LEAST_PEAK), before[LANES:]
    for number, u in enumerate(lanes(len(now))):
        total = now[u] = steps.first[u] * _PEAK if is_first else _sum_into(steps, number, before)
        peaks = maximum(peaks, total * odds[u])
    root = np.float32(math.sqrt(_PEAK)) / math.sqrt(max_of_lanes(peaks))  # Its square may overflow.
    for u in lanes(len(now)):
        total = maximum(now[u] * odds[u] * root * root, _FLOOR)
        now[u] = kept[u] = if_less(0.0, minimum(now[u], odds[u]), total, 0.0)


@inline
def _best_into(steps: Steps, number: int, before: np.ndarray) -> Vector:
    _, offsets, sources, weights = steps
    best = vector(-np.inf)
    for u in lanes(LANES):
        for k in range(offsets[number, 0], offsets[number, 1], _TWO):
            one, other = (
                before[sources[k]] + weights[k][u],
                before[sources[k + _ONE]] + weights[k + _ONE][u],
            )
            best = maximum(best, maximum(one, other))
        for k in range(offsets[number, 1], offsets[number, 2]):
            best = maximum(best, before[sources[k] :][u] + weights[k][u])
    return best


@inline
def _sum_into(steps: Steps, number: int, before: np.ndarray) -> Vector:
    _, offsets, sources, weights = steps
    one = other = vector(0)  # Two sums, so that each product need not wait for the last.
    for u in lanes(LANES):
        for k in range(offsets[number, 0], offsets[number, 1], _TWO):
            one += before[sources[k]] * weights[k][u]
            other += before[sources[k + _ONE]] * weights[k + _ONE][u]
        for k in range(offsets[number, 1], offsets[number, 2]):
            one += before[sources[k] :][u] * weights[k][u]
    return one + other
