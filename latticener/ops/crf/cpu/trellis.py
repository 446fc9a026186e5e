"""Decoding: the best tagging, and the probability of any part of one.

Sums are taken over odds, and not over their logarithms, so that a move costs no `exp`.
"""

import math
from functools import cached_property

import numpy as np

from latticener.ops.cpu.compiling import kernel
from latticener.ops.cpu.functions import exp_in_range, maximum
from latticener.ops.cpu.simd import if_less, lanes
from latticener.ops.crf.chain import Chain
from latticener.ops.crf.cpu.sweep import Steps, swept

# A tag that is allowed counts as at most this many nats behind the best of its row.
_HOPELESS = -80.0
# Keeps the odds finite where a probability has rounded to 0.
_NEVER, _TINY = 1e-30, 1e-300


class Moves:
    """A float32 chain, laid out once for every batch that it decodes.

    Attributes:
        into: [tags + 1, tags], the scores of the moves into each tag, and last into the end.
    """

    def __init__(self, chain: Chain) -> None:
        self._chain, self._legal = chain, chain.transitions != -np.inf
        self.scores = Steps.of(chain.start, chain.transitions, self._legal)
        self.into = np.ascontiguousarray(np.vstack([chain.transitions.T, chain.end]))

    @cached_property
    def rightward(self) -> Steps:
        return Steps.of(_odds(self._chain.start), self.odds_into[:-1].T, self._legal)

    @cached_property
    def leftward(self) -> Steps:
        return Steps.of(self.odds_into[-1], self.odds_into[:-1], self._legal.T)

    @cached_property
    def odds_into(self) -> np.ndarray:
        """As `into`, but not in log space, and each row up to a factor."""
        return np.vstack([_odds(self.into[:-1]), _odds(self.into[-1])])


class Trellis:
    """Every tagging of a packed batch with these `emissions` [rows, tags] and `offsets`."""

    def __init__(self, emissions: np.ndarray, offsets: np.ndarray, moves: Moves) -> None:
        self.offsets, self.moves = offsets, moves
        self._emissions = np.ascontiguousarray(emissions, np.float32)

    @cached_property
    def best_scores(self) -> np.ndarray:
        """The score of the best path from a sentence's start to each tag, [rows, tags]."""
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
        weights = self.forward * self._backward / (self._odds + np.float64(_TINY))
        return weights / weights.sum(axis=1, keepdims=True)

    def span_log_odds(self, path: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """For half-open spans of rows, the log-odds that all of a span's tags are as in `path`."""
        if len(log_odds := np.empty(len(starts))):
            sums = self.forward, self._backward, self._odds, self.moves.odds_into
            spans = np.ascontiguousarray(starts), np.ascontiguousarray(ends)
            _span_log_odds(*sums, path, *spans, log_odds)
        return log_odds

    @cached_property
    def _backward(self) -> np.ndarray:
        return swept(self._odds, self.offsets, self.moves.leftward, stride=-1, best_only=False)

    @cached_property
    def _odds(self) -> np.ndarray:
        """Of each tag against the best of its row, by the emissions alone."""
        _exponentiate(self._emissions, odds := np.empty_like(self._emissions))
        return odds


def _odds(scores: np.ndarray) -> np.ndarray:
    return np.exp(scores - scores.max())


@kernel
def _exponentiate(emissions: np.ndarray, odds: np.ndarray) -> None:
    for row in range(len(emissions)):
        scores, peak = emissions[row], np.float32(-np.inf)
        for score in scores:
            peak = max(peak, score)
        for u in lanes(len(scores)):
            own = exp_in_range(maximum(scores[u] - peak, _HOPELESS))
            odds[row][u] = if_less(-np.inf, scores[u], own, 0.0)


@kernel
def _span_log_odds(
    forward: np.ndarray,
    backward: np.ndarray,
    odds: np.ndarray,
    into: np.ndarray,
    path: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    log_odds: np.ndarray,
) -> None:
    """The last tag's marginal, times the chance of each earlier one given the tag after it."""
    for span in range(len(starts)):
        surprise = 0.0
        for row in range(starts[span], ends[span]):
            own = others = 0.0
            for tag in range(forward.shape[1]):
                if row < ends[span] - 1:
                    weight = forward[row, tag] * into[path[row + 1], tag]
                else:
                    weight = forward[row, tag] * backward[row, tag] / (odds[row, tag] + _TINY)
                own, others = (weight, others) if tag == path[row] else (own, others + weight)
            # From the others' sum, so as to be precise where the tag is all but certain.
            surprise += math.log1p(min(others / (own + _TINY), 1 / _TINY) + _NEVER)
        log_odds[span] = -surprise - math.log(-math.expm1(-surprise))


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
