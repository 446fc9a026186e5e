"""Makes an entity's score the share of such entities that are right."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from latticener.document import Document
from latticener.ops.cpu.compiling import either, kernel

# Past the fifth decimal a score is rounding, unless it is so near 0 or 1 that these tell how near.
_DECIMALS, _MAX_DECIMALS = 5, 15
_NEAREST = 10.0**-_MAX_DECIMALS
_NEWTON_STEPS = 50
# Pulls toward no correction, which settles the fit on a dev set that is tiny or all right.
_PRIOR = 2.0


class Calibration(NamedTuple):
    """Platt scaling: a straight line in log-odds. The default changes nothing."""

    slope: float = 1.0
    intercept: float = 0.0

    def __call__(self, log_odds: np.ndarray) -> np.ndarray:
        """Scores, with enough decimals for two digits of their distance from 0 or 1."""
        scores = np.empty(len(log_odds))
        _score(log_odds, float(self.slope), float(self.intercept), scores)
        return scores

    @classmethod
    def fit(cls, probabilities: np.ndarray, correct: np.ndarray) -> Self:
        """Maximise the likelihood of `correct` [entities], by Newton's method."""
        inputs = np.stack([_log_odds(probabilities), np.ones(len(probabilities))], axis=1)
        # The curvature is greatest at zero, so steps from there do not overshoot.
        line, identity = np.zeros(2), np.array(cls())
        for _ in range(_NEWTON_STEPS):
            fitted = _sigmoid(inputs @ line)
            gradient = inputs.T @ (fitted - correct) + _PRIOR * (line - identity)
            curvature = (inputs.T * fitted * (1 - fitted)) @ inputs + _PRIOR * np.eye(2)
            line -= np.linalg.solve(curvature, gradient)
        return cls(*line.tolist()) if line[0] > 0 else cls()


@kernel
def _score(log_odds: np.ndarray, slope: float, intercept: float, scores: np.ndarray) -> None:
    for index in range(len(scores)):
        score = _sigmoid(slope * log_odds[index] + intercept)
        decimals = 1 - np.floor(math.log10(max(min(score, 1 - score), _NEAREST)))
        scale = 10 ** min(max(decimals, _DECIMALS), _MAX_DECIMALS)
        scores[index] = np.rint(score * scale) / scale


def outcomes(
    gold: Sequence[Document], predicted: Sequence[Document]
) -> tuple[np.ndarray, np.ndarray]:
    """Each predicted entity's score, and whether it is right: two of [entities]."""
    scores, correct = [], []
    for truth, guess in zip(gold, predicted, strict=True):
        spans = {entity.span for entity in truth.entities}
        scores += [entity.score for entity in guess.entities]
        correct += [entity.span in spans for entity in guess.entities]
    return np.array(scores, np.float64), np.array(correct, bool)


def calibration_error(scores: np.ndarray, correct: np.ndarray, bins: int = 10) -> float:
    """The expected gap between score and accuracy, over bins of equal width."""
    which = np.minimum(scores * bins, bins - 1).astype(np.int64)
    return float(np.abs(np.bincount(which, scores - correct)).sum() / max(len(scores), 1))


def _log_odds(probabilities: np.ndarray) -> np.ndarray:
    clipped = np.clip(probabilities.astype(np.float64), _NEAREST, 1 - _NEAREST)
    return np.log(clipped / (1 - clipped))


@either
def _sigmoid(x: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(x / 2)
