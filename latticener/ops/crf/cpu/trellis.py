"""Decoding: the best tagging, and the probability of any part of one.

Sums are taken over odds, and not over their logarithms, so that a move costs no `exp`. The tag
axis is padded to whole vectors with tags that no path reaches.
"""

import math
from functools import cached_property

import numpy as np

from latticener.ops.cpu.compiling import inline, kernel
from latticener.ops.cpu.functions import exp_in_range, largest, maximum
from latticener.ops.cpu.memory import matrix, new_heap, release
from latticener.ops.cpu.simd import LANES, if_less, lanes, max_of_lanes, vector
from latticener.ops.crf.chain import Chain
from latticener.ops.crf.cpu.sweep import HOPELESS, Steps, sweep, swept
from latticener.ops.packing import sentence_of

# Keeps the odds finite where a probability has rounded to 0.
_NEVER, _TINY = 1e-30, 1e-300


class Moves:
    """A float32 chain, laid out once for every batch that it decodes.

    Attributes:
        into: [tags + 1, tags], the scores of the moves into each tag, and last into the end.
    """

    def __init__(self, chain: Chain) -> None:
        self.tags = tags = len(chain.start)
        width = -(-tags // LANES) * LANES
        self._start = np.full(width, -np.inf, np.float32)
        self.into = np.full((width + 1, width), -np.inf, np.float32)
        self._start[:tags], self.into[-1, :tags] = chain.start, chain.end
        self.into[:tags, :tags] = chain.transitions.T
        self.scores = Steps.of(self._start, self.into[:-1].T, -np.inf)

    @cached_property
    def rightward(self) -> Steps:
        return Steps.of(_odds(self._start), self.odds_into[:-1].T, 0)

    @cached_property
    def leftward(self) -> Steps:
        return Steps.of(self.odds_into[-1], self.odds_into[:-1], 0)

    @cached_property
    def odds_into(self) -> np.ndarray:
        """As `into`, but not in log space, and each row up to a factor."""
        return np.vstack([_odds(self.into[:-1]), _odds(self.into[-1])])


class Trellis:
    """Every tagging of a packed batch with these `emissions` [rows, tags] and `offsets`."""

    def __init__(self, emissions: np.ndarray, offsets: np.ndarray, moves: Moves) -> None:
        self.offsets, self.moves = offsets, moves
        self._emissions = np.empty((len(emissions), moves.into.shape[1]), np.float32)
        self._emissions[:, : moves.tags], self._emissions[:, moves.tags :] = emissions, -np.inf

    @cached_property
    def best_scores(self) -> np.ndarray:
        """The best score from a sentence's start to each tag, up to a constant a row."""
        return swept(self._emissions, self.offsets, self.moves.scores, stride=1, best_only=True)

    @cached_property
    def forward(self) -> np.ndarray:
        """The sum over the paths from a sentence's start to each tag, up to a factor a row."""
        return swept(self._odds, self.offsets, self.moves.rightward, stride=1, best_only=False)

    def best_path(self) -> np.ndarray:
        """The best tag for each row, [rows]."""
        path = np.empty(len(self._emissions), np.int64)
        backtrack(self.best_scores, self.offsets, self.moves.into, -1, path)
        return path

    def marginals(self) -> np.ndarray:
        """The probability of each tag at each row: [rows, tags]."""
        backward = swept(self._odds, self.offsets, self.moves.leftward, stride=-1, best_only=False)
        weights = (self.forward / (self._odds + np.float64(_TINY)) * backward)[:, : self.moves.tags]
        return weights / weights.sum(axis=1, keepdims=True)

    def span_log_odds(self, path: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """For half-open spans of rows, the log-odds that all of a span's tags are as in `path`."""
        if len(log_odds := np.empty(len(starts))):
            moves = self.moves.rightward, self.moves.leftward, self.moves.odds_into
            spans = np.ascontiguousarray(starts), np.ascontiguousarray(ends)
            _score_spans(self._emissions, self.offsets, *moves, path, *spans, log_odds)
        return log_odds

    @cached_property
    def _odds(self) -> np.ndarray:
        _exponentiate(self._emissions, odds := np.empty_like(self._emissions))
        return odds


def _odds(scores: np.ndarray) -> np.ndarray:
    return np.exp(scores - scores.max())


@kernel
def _exponentiate(emissions: np.ndarray, odds: np.ndarray) -> None:
    """The odds of each tag against the best of its row, by the emissions alone."""
    for row in range(len(emissions)):
        scores = emissions[row]
        peak = largest(scores, -np.inf)
        for u in lanes(len(scores)):
            own = exp_in_range(maximum(scores[u] - peak, HOPELESS))
            odds[row][u] = if_less(-np.inf, scores[u], own, 0.0)


@kernel
def _score_spans(
    emissions: np.ndarray,
    offsets: np.ndarray,
    rightward: Steps,
    leftward: Steps,
    into: np.ndarray,
    path: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    log_odds: np.ndarray,
) -> None:
    """Each sweep goes only as far into a sentence as its spans need, which halves the work."""
    heap, (rows, tags) = new_heap(), emissions.shape
    odds, forward, backward = (
        matrix(rows, tags, heap),
        matrix(rows, tags, heap),
        matrix(rows, tags, heap),
    )
    span = 0
    while span < len(starts):
        sentence = sentence_of(offsets, starts[span])
        origin, stop = offsets[sentence], offsets[sentence + 1]
        first, earliest, latest = span, stop - origin, 0
        while span < len(starts) and origin <= starts[span] < stop:
            earliest, latest = min(earliest, ends[span] - origin), max(latest, ends[span] - origin)
            span += 1
        _exponentiate(emissions[origin:stop], odds)
        sweep(odds[:latest], rightward, False, forward)
        needed = slice(earliest - 1, stop - origin)
        sweep(odds[needed][::-1], leftward, False, backward[needed][::-1])
        for own in range(first, span):
            start, end = starts[own] - origin, ends[own] - origin
            log_odds[own] = _log_odds(forward, backward, odds, into, path[origin:], start, end)
    release(heap)


@inline
def _log_odds(
    forward: np.ndarray,
    backward: np.ndarray,
    odds: np.ndarray,
    into: np.ndarray,
    path: np.ndarray,
    start: int,
    end: int,
) -> float:
    """The last tag's marginal, times the chance of each earlier one given the tag after it."""
    surprise = 0.0
    for row in range(start, end):
        own = others = 0.0
        for tag in range(forward.shape[1]):
            if row < end - 1:
                weight = np.float64(forward[row, tag]) * into[path[row + 1], tag]
            else:
                weight = forward[row, tag] / (odds[row, tag] + _TINY) * backward[row, tag]
            own, others = (weight, others) if tag == path[row] else (own, others + weight)
        # From the others' sum, so as to be precise where the tag is all but certain.
        surprise += math.log1p(min(others / (own + _TINY), 1 / _TINY) + _NEVER)
    return -surprise - math.log(-math.expm1(-surprise))


@kernel
def backtrack(
    best: np.ndarray, offsets: np.ndarray, into: np.ndarray, following: int, path: np.ndarray
) -> None:
    """Fill `path` with the best tags that lead to the tag `following` each sentence, or -1."""
    for sentence in range(len(offsets) - 1):
        choice = following
        for row in range(offsets[sentence + 1] - 1, offsets[sentence] - 1, -1):
            scores, onward, tops = best[row], into[choice], vector(-np.inf)
            for u in lanes(len(onward)):
                tops = maximum(tops, scores[u] + onward[u])
            choice, top = 0, max_of_lanes(tops)
            while scores[choice] + onward[choice] < top:
                choice += 1
            path[row] = choice
