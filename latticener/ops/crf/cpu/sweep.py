"""One pass along each sentence: Viterbi's recursion on scores, or the forward algorithm's on odds.

Under a scheme such as BIOES, nearly all legal moves lie in one block: from any tag that ends
something to any that begins something. A step takes that block a vector at a time, in float32 and
against the best of its sources. The few other moves, and all that is kept, are in float64.
"""

from collections import Counter
from typing import NamedTuple, Self

import numpy as np

from latticener.ops.cpu.compiling import inline, kernel
from latticener.ops.cpu.functions import maximum
from latticener.ops.cpu.simd import LANES, lanes, vector

# A source that is this far behind the best changes no sum, and would make a slow denormal.
_NEGLIGIBLE = 1e-25


class Steps(NamedTuple):
    """The legal moves of a chain, in one direction.

    Attributes:
        first: [tags], for the tag at which a sentence is entered.
        sources, targets: the tags of the block's rows and columns.
        block: [sources, targets, padded to whole vectors].
        moves, weights: [others, 2] and [others], the source and the target of each other move.
    """

    first: np.ndarray
    sources: np.ndarray
    targets: np.ndarray
    block: np.ndarray
    moves: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, first: np.ndarray, weights: np.ndarray, legal: np.ndarray) -> Self:
        """`weights` and `legal` are [tags, tags], from the row's tag to the column's."""
        ((commonest, _),) = Counter(row.tobytes() for row in legal).most_common(1)
        in_block = (legal == np.frombuffer(commonest, bool)).all(axis=1)
        sources, targets = np.flatnonzero(in_block), np.flatnonzero(legal[in_block.argmax()])
        block = np.zeros((len(sources), -(-len(targets) // LANES) * LANES), np.float32)
        block[:, : len(targets)] = weights[np.ix_(sources, targets)]
        moves = np.argwhere(legal & ~in_block[:, None]).astype(np.uintp, order="C")
        tags = sources.astype(np.uintp), targets.astype(np.uintp)  # Unsigned ones index faster.
        return cls(np.array(first), *tags, block, moves, weights[*moves.T].astype(np.float64))


def swept(
    own: np.ndarray, offsets: np.ndarray, steps: Steps, stride: int, best_only: bool
) -> np.ndarray:
    """For each row and tag, the best or the sum of the paths that reach it: [rows, tags].

    Args:
        own: float32 [rows, tags], the emissions if `best_only`, and else their exponentials. Sums
            are then right only up to a factor a row.
        stride: 1 to go rightward, and -1 to go leftward.
    """
    out, scratch = np.empty(own.shape), np.empty((2, own.shape[1] + LANES), np.float32)
    _sweep(own, offsets, steps, stride, best_only, scratch, out)
    return out


@kernel
def _sweep(
    own: np.ndarray,
    offsets: np.ndarray,
    steps: Steps,
    stride: int,
    best_only: bool,
    scratch: np.ndarray,
    out: np.ndarray,
) -> None:
    for sentence in range(len(offsets) - 1):
        origin = offsets[sentence] if stride > 0 else offsets[sentence + 1] - 1
        for step in range(offsets[sentence + 1] - offsets[sentence]):
            row = origin + stride * step
            now, emitted, factor = out[row], own[row], 1.0
            if step == 0:
                for tag in range(len(now)):
                    now[tag] = steps.first[tag]
            elif best_only:
                _best_step(steps, out[row - stride], scratch[0], scratch[1], now)
            else:
                factor = 1 / _summing_step(steps, out[row - stride], scratch[0], scratch[1], now)
            for tag in range(len(now)):
                now[tag] = (
                    now[tag] + emitted[tag] if best_only else now[tag] * emitted[tag] * factor
                )


@inline
def _best_step(
    steps: Steps, before: np.ndarray, behind: np.ndarray, bests: np.ndarray, now: np.ndarray
) -> None:
    for tag in range(len(now)):
        now[tag] = -np.inf
    peak = _peak(steps, before)
    if peak > -np.inf:
        for place in range(len(steps.sources)):
            behind[place] = before[steps.sources[place]] - peak
        for u in lanes(steps.block.shape[1]):
            best = vector(-np.inf)
            for place in range(len(steps.sources)):
                best = maximum(best, behind[place] + steps.block[place][u])
            bests[u] = best
        for place in range(len(steps.targets)):
            now[steps.targets[place]] = peak + bests[place]
    for move in range(len(steps.moves)):
        source, target = steps.moves[move, 0], steps.moves[move, 1]
        now[target] = max(now[target], before[source] + steps.weights[move])


@inline
def _summing_step(
    steps: Steps, before: np.ndarray, shares: np.ndarray, sums: np.ndarray, now: np.ndarray
) -> float:
    """Returns a measure of the size of `before`."""
    for tag in range(len(now)):
        now[tag] = 0
    peak = _peak(steps, before)
    if peak > 0:
        for place in range(len(steps.sources)):
            shares[place] = max(before[steps.sources[place]] * (1 / peak), _NEGLIGIBLE)
        for u in lanes(steps.block.shape[1]):
            total = vector(0)
            for place in range(len(steps.sources)):
                total += shares[place] * steps.block[place][u]
            sums[u] = total
        for place in range(len(steps.targets)):
            now[steps.targets[place]] = peak * sums[place]
    for move in range(len(steps.moves)):
        source, target = steps.moves[move, 0], steps.moves[move, 1]
        now[target] += before[source] * steps.weights[move]
        peak = max(peak, before[source])
    return peak


@inline
def _peak(steps: Steps, before: np.ndarray) -> float:
    peak = -np.inf
    for source in steps.sources:
        peak = max(peak, before[source])
    return peak
