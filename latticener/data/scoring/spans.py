"""Precision, recall and F1 over exact spans, as in seqeval's strict mode."""

import logging
import math
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from latticener.document import Document

logger = logging.getLogger("latticener")

_TYPES_TO_NAME = 10
INTERVAL_HEADING = "95% interval of F1"
_Z = 1.959964


@dataclass(frozen=True)
class Counts:
    """Numbers of entities, and the scores that follow. A score with nothing to count is 0."""

    gold: int
    predicted: int
    correct: int

    @property
    def precision(self) -> float:
        return self.correct / self.predicted if self.correct else 0.0

    @property
    def recall(self) -> float:
        return self.correct / self.gold if self.correct else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.gold + self.predicted) if self.correct else 0.0

    @property
    def f1_interval(self) -> list[float]:
        """Wilson's 95% interval, as F1 is the correct share of the mean of the two counts."""
        size = (self.gold + self.predicted) / 2
        spread = _Z * math.sqrt(size * self.f1 * (1 - self.f1) + _Z**2 / 4)
        bounds = ((self.correct + _Z**2 / 2 + s * spread) / (size + _Z**2) for s in (-1, 1))
        return [round(bound, 6) + 0.0 for bound in bounds]

    def to_json(self) -> dict[str, Any]:
        names = ("precision", "recall", "f1", "gold", "predicted", "correct", "f1_interval")
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True)
class Scores(Counts):
    """The micro average over every entity, and the counts for each type."""

    labels: Mapping[str, Counts]

    def to_json(self) -> dict[str, Any]:
        labels = {label: counts.to_json() for label, counts in self.labels.items()}
        return {**super().to_json(), "labels": labels}

    def table(self) -> str:
        """The scores in percent, one type a row."""
        rows: list[Sequence[object]] = [
            ("type", "precision", "recall", "F1", "gold", "predicted", "correct", INTERVAL_HEADING)
        ]
        for name, row in [*self.labels.items(), ("overall", self)]:
            percents = (f"{100 * share:.2f}" for share in (row.precision, row.recall, row.f1))
            rows.append(
                (
                    name,
                    *percents,
                    row.gold,
                    row.predicted,
                    row.correct,
                    shown_interval(row.f1_interval),
                )
            )
        return aligned(rows)


def score(gold: Sequence[Document], predicted: Sequence[Document]) -> Scores:
    """Score documents that pair up in order. An entity is correct if its span and type are."""
    in_gold, in_predicted, in_both = Counter[str](), Counter[str](), Counter[str]()
    for truth, guess in zip(gold, predicted, strict=True):
        wanted = {entity.span for entity in truth.entities}
        found = {entity.span for entity in guess.entities}
        for counter, spans in (in_gold, wanted), (in_predicted, found), (in_both, wanted & found):
            counter.update(label for _, _, label in spans)
    labels = {
        label: Counts(in_gold[label], in_predicted[label], in_both[label])
        for label in sorted(in_gold | in_predicted)
    }
    return Scores(in_gold.total(), in_predicted.total(), in_both.total(), labels)


def warn_of_unknown_types(scores: Scores, known: Sequence[str]) -> None:
    if unknown := [label for label in scores.labels if label not in known]:
        logger.warning(
            f"the data has entity types that the model lacks, so they count as errors: "
            f"{_listed(unknown)}. The model's types are {_listed(known)}. Rename one with "
            f"--labels {unknown[0]}=TYPE, or drop it with --labels {unknown[0]}=null."
        )
    if absent := [label for label, own in scores.labels.items() if not own.gold]:
        shared = [label for label in known if label in scores.labels and label not in absent]
        logger.warning(
            f"the data never labels {_listed(absent)}, so those predictions count as errors."
            + f" To score only the others, give --types {','.join(shared)} (types= in Python)."
            * bool(shared)
        )


def _listed(labels: Sequence[str]) -> str:
    more = len(labels) - _TYPES_TO_NAME
    return ", ".join(labels[:_TYPES_TO_NAME]) + (f" and {more:,} more" if more > 0 else "")


def shown_interval(bounds: Sequence[float]) -> str:
    return " to ".join(f"{100 * bound:.1f}" for bound in bounds)


def aligned(rows: Sequence[Sequence[object]]) -> str:
    """Lay out a table for a terminal: names to the left, numbers to the right."""
    table = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*table, strict=True)]
    lines = []
    for row in table:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        numbers = (gap + cell for gap, cell in zip(gaps[1:], row[1:], strict=True))
        lines.append("  ".join([row[0] + gaps[0], *numbers]))
    return "\n".join(lines)


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)
