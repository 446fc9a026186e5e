"""The report's tables."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from latticener.data.scoring.breakdown import Kind, Mistake, score_by
from latticener.data.scoring.spans import Counts, Scores
from latticener.document import Document
from latticener.model.model import Model

MAX_TYPES = 100
SCORE_BINS = 10

_LENGTHS = {"1": 1, "2": 2, "3": 3, "4": 4, "5–6": 6, "7–9": 9, "10 or more": float("inf")}


class Confusion(NamedTuple):
    """What became of the gold entities of one type.

    Attributes:
        taken_for: how many were found at the right place, for each type that they were given.
    """

    taken_for: Counter[str]
    wrong_boundary: int
    missed: int


class ScoreBin(NamedTuple):
    low: float
    high: float
    entities: int
    mean_score: float
    accuracy: float


def commonest_types(scores: Scores) -> list[str]:
    """At most `MAX_TYPES`, in alphabetical order."""
    sizes = Counter({label: own.gold + own.predicted for label, own in scores.labels.items()})
    return sorted(label for label, _ in sizes.most_common(MAX_TYPES))


def by_length(gold: Sequence[Document], predicted: Sequence[Document]) -> dict[str, Counts]:
    def name_of(length: int) -> str:
        return next(name for name, longest in _LENGTHS.items() if length <= longest)

    groups = score_by(lambda entity: name_of(entity.end - entity.start), gold, predicted)
    return {name: groups[name] for name in _LENGTHS if name in groups}


def by_novelty(
    model: Model, gold: Sequence[Document], predicted: Sequence[Document]
) -> dict[str, Counts]:
    names = list({entity.text for document in (*gold, *predicted) for entity in document.entities})
    seen = dict(zip(names, model.has_seen(names), strict=True))
    groups = score_by(lambda entity: "seen" if seen[entity.text] else "unseen", gold, predicted)
    return {name: groups.get(name, Counts(0, 0, 0)) for name in ("seen", "unseen")}


def confusions(scores: Scores, mistakes: Sequence[Mistake]) -> dict[str, Confusion]:
    """A row for each type, which adds up to its number of gold entities."""
    taken_for = {label: Counter({label: own.correct}) for label, own in scores.labels.items()}
    kinds = Counter((mistake.gold.label, mistake.kind) for mistake in mistakes if mistake.gold)
    for mistake in mistakes:
        if mistake.gold and mistake.predicted and mistake.kind is Kind.WRONG_TYPE:
            taken_for[mistake.gold.label][mistake.predicted.label] += 1
    return {
        label: Confusion(own, kinds[label, Kind.WRONG_BOUNDARY], kinds[label, Kind.MISSED])
        for label, own in taken_for.items()
    }


def spurious_by_type(mistakes: Sequence[Mistake]) -> Counter[str]:
    return Counter(guess.label for _, truth, guess in mistakes if guess and not truth)


def score_bins(scores: np.ndarray, correct: np.ndarray) -> list[ScoreBin]:
    """The bins behind the expected calibration error, less the empty ones."""
    which = np.minimum(scores * SCORE_BINS, SCORE_BINS - 1).astype(np.int64)
    bins = []
    for number in np.unique(which).tolist():
        own = which == number
        bounds = number / SCORE_BINS, (number + 1) / SCORE_BINS
        bins.append(ScoreBin(*bounds, int(own.sum()), scores[own].mean(), correct[own].mean()))
    return bins
