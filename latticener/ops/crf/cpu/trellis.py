"""Decoding: the best tagging, and the probability of any part of one.

A step visits only the legal moves. Sums are taken over probabilities in float64, and not over their
logarithms, so that a move costs one product and no `exp`.
"""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from latticener.ops.cpu.compiling import kernel
from latticener.ops.crf.chain import Chain

# A tag this many nats behind the best of its row counts as impossible, but divides like any other.
_HOPELESS = -200.0
# Keeps the odds finite where a probability has rounded to 0.
_NEVER = 1e-30


class _Steps(NamedTuple):
    """The moves of a chain, in one direction.

    Attributes:
        first: [tags], for the tag at which a sentence is entered.
        weights: [tags, tags], from the row's tag to the column's.
        runs: [runs, 3]: a tag, and the first and the stop of neighbouring tags that may follow it.
    """

    first: np.ndarray
    weights: np.ndarray
    runs: np.ndarray

    @classmethod
    def of(cls, first: np.ndarray, transitions: np.ndarray) -> Self:
        legal = transitions != -np.inf
        sources, edges = np.diff(legal, prepend=False, append=False).nonzero()
        runs = np.stack([sources[::2], edges[::2], edges[1::2]], axis=1)
        return cls(first, np.ascontiguousarray(transitions), runs)

    def exponentiated(self) -> Self:
        first, weights = (np.exp(own - own.max()) for own in self[:2])
        return type(self)(first, weights, self.runs)


class Moves:
    """A float32 chain, laid out once for every batch that it decodes.

    Attributes:
        into: [tags + 1, tags], the scores of the moves into each tag, and last into the end.
    """

    def __init__(self, chain: Chain) -> None:
        self._chain, self.scores = chain, _Steps.of(chain.start, chain.transitions)
        self.into = np.ascontiguousarray(np.vstack([chain.transitions.T, chain.end]))

    @cached_property
    def rightward(self) -> _Steps:
        return self.scores.exponentiated()

    @cached_property
    def leftward(self) -> _Steps:
        return _Steps.of(self._chain.end, self._chain.transitions.T).exponentiated()

    @cached_property
    def odds_into(self) -> np.ndarray:
        """As `into`, but not in log space, and each row up to a factor."""
        return np.vstack([self.leftward.weights, self.leftward.first])


class Trellis:
    """Every tagging of a packed batch with these `emissions` [rows, tags] and `offsets`."""

    def __init__(self, emissions: np.ndarray, offsets: np.ndarray, moves: Moves) -> None:
        self.offsets, self.moves = offsets, moves
        self._emissions = np.ascontiguousarray(emissions, np.float64)

    @cached_property
    def best_scores(self) -> np.ndarray:
        """The score of the best path from a sentence's start to each tag, [rows, tags]."""
        return self._swept(self._emissions, self.moves.scores, stride=1, best_only=True)

    @cached_property
    def forward(self) -> np.ndarray:
        """The sum over the paths from a sentence's start to each tag, up to a factor a row."""
        return self._swept(self._potentials, self.moves.rightward, stride=1, best_only=False)

    def best_path(self) -> np.ndarray:
        """The best tag for each row, [rows]."""
        path = np.empty(len(self._emissions), np.int64)
        backtrack(self.best_scores, self.offsets, self.moves.into, -1, path)
        return path

    def marginals(self, rows: np.ndarray | slice) -> np.ndarray:
        """The probability of each tag at these rows, up to a factor a row: [rows, tags]."""
        return self.forward[rows] / self._potentials[rows] * self._backward[rows]

    def span_log_odds(self, path: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """For half-open spans of rows, the log-odds that all of a span's tags are as in `path`."""
        lasts, sizes = ends - 1, ends - starts - 1
        owners = np.arange(len(sizes)).repeat(sizes)
        rows = np.arange(len(owners)) + (lasts - sizes.cumsum())[owners]
        before_last = np.bincount(owners, self.surprise(rows, path, path[rows + 1]), len(sizes))
        total = before_last + _surprise(self.marginals(lasts), path[lasts])
        return -total - np.log(-np.expm1(-total))

    def surprise(self, rows: np.ndarray, path: np.ndarray, following: np.ndarray) -> np.ndarray:
        """-log P(these rows have the tags of `path` | the tags `following` them, or -1 for none)"""
        return _surprise(self.forward[rows] * self.moves.odds_into[following], path[rows])

    @cached_property
    def _backward(self) -> np.ndarray:
        return self._swept(self._potentials, self.moves.leftward, stride=-1, best_only=False)

    @cached_property
    def _potentials(self) -> np.ndarray:
        behind = self._emissions - self._emissions.max(axis=1, keepdims=True)
        return np.exp(np.maximum(behind, _HOPELESS, out=behind), out=behind)

    def _swept(self, own: np.ndarray, steps: _Steps, stride: int, best_only: bool) -> np.ndarray:
        out = np.full_like(own, -np.inf if best_only else 0)
        _sweep(own, self.offsets, steps, stride, best_only, out)
        return out


def _surprise(weights: np.ndarray, tags: np.ndarray) -> np.ndarray:
    """-log of each row's share at its tag. From the others' sum, so as to be precise near 0."""
    places = np.arange(len(tags)), tags
    own, weights[places] = weights[places], 0
    return np.log1p(weights.sum(axis=1) / (own + np.finfo(own.dtype).tiny) + _NEVER)


@kernel
def _sweep(
    own: np.ndarray,
    offsets: np.ndarray,
    steps: _Steps,
    stride: int,
    best_only: bool,
    out: np.ndarray,
) -> None:
    """Viterbi's recursion on scores, or else the forward algorithm's on potentials."""
    for sentence in range(len(offsets) - 1):
        origin = offsets[sentence] if stride > 0 else offsets[sentence + 1] - 1
        for step in range(offsets[sentence + 1] - offsets[sentence]):
            row = origin + stride * step
            now = out[row]
            if step == 0:
                for tag in range(len(now)):
                    now[tag] = steps.first[tag]
            for run in range(len(steps.runs) if step else 0):
                source = steps.runs[run, 0]
                before, weights = out[row - stride, source], steps.weights[source]
                # Unsigned, or numba's check for a negative index would keep these from vectorising.
                for tag in range(np.uintp(steps.runs[run, 1]), np.uintp(steps.runs[run, 2])):
                    if best_only:
                        # Without the 0, this becomes a masked store, which is slow on AMD.
                        now[tag] = max(now[tag] + 0.0, before + weights[tag])
                    else:
                        now[tag] += before * weights[tag]
            total = 0.0
            for tag in range(len(now)):
                now[tag] = now[tag] + own[row, tag] if best_only else now[tag] * own[row, tag]
                total += now[tag]
            if not best_only:
                for tag in range(len(now)):
                    now[tag] /= total


@kernel
def backtrack(
    best: np.ndarray, offsets: np.ndarray, into: np.ndarray, following: int, path: np.ndarray
) -> None:
    """Fill `path` with the best tags that lead to the tag `following` each sentence, or -1."""
    for sentence in range(len(offsets) - 1):
        choice = following
        for row in range(offsets[sentence + 1] - 1, offsets[sentence] - 1, -1):
            onward, choice, top = into[choice], 0, -np.inf
            for tag in range(len(onward)):
                if best[row, tag] + onward[tag] > top:
                    choice, top = tag, best[row, tag] + onward[tag]
            path[row] = choice
