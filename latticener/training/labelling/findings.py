"""What an audit finds, and the records in which `correct` gets it back."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from latticener.data.places import Place, entities_within, extent_of
from latticener.data.scoring.breakdown import Kind, find_mistakes
from latticener.document import Document, Entity, line_of
from latticener.model.calibration import Calibration

# Models that find less than this share of the labels dispute them at random.
_LEARNED = 0.4
# The models are about twice as sure as they should be, in log-odds.
_TEMPERED = Calibration(slope=0.5)


class Finding(NamedTuple):
    """One correction: overlapping entities to take out of a record, and to put in their place.

    Attributes:
        repeat: which of the records with this text it is, from 1, and how many there are.
    """

    place: Place
    given: tuple[Entity, ...]
    suggested: tuple[Entity, ...]
    log_odds: float
    repeat: tuple[int, int] = (1, 1)

    @property
    def score(self) -> float:
        return _TEMPERED(np.array([self.log_odds])).item()

    @property
    def kind(self) -> Kind:
        """Of the label's error."""
        if not (self.given and self.suggested):
            return Kind.SPURIOUS if self.given else Kind.MISSED
        given, suggested = ([e.span[:2] for e in side] for side in (self.given, self.suggested))
        return Kind.WRONG_TYPE if given == suggested else Kind.WRONG_BOUNDARY

    def to_json(self) -> dict[str, Any]:
        document, both = self.place.document, self.given + self.suggested
        mistakes = find_mistakes([Document("", self.given)], [Document("", self.suggested)])
        first, *also = (
            {"given": _record(own.gold), "suggested": _record(own.predicted)}
            for own in sorted(mistakes, key=lambda own: -len(own.sides))
        )
        kept = [e for e in entities_within(document, extent_of(both)) if e not in self.given]
        rare = {
            "also": also,
            "kept": list(map(_record, kept)),
            "repeat": self.repeat[1] > 1 and list(self.repeat),
            "meta": document.meta,
        }
        return {
            "path": document.path,
            "line": line_of(document, both[0]),
            "record": self.place.record,
            "text": document.text,
            **first,
            "score": self.score,
        } | {key: value for key, value in rare.items() if value}


class Audit(NamedTuple):
    """The result of an audit.

    Attributes:
        findings: the likeliest to be right first.
        recall: the share of the labels that the models found in texts that they had not seen.
        labels: the types that were renamed or dropped as the data was read.
    """

    findings: list[Finding]
    recall: float
    labels: Mapping[str, str | None] = {}

    @property
    def warning(self) -> str | None:
        if self.recall >= _LEARNED:
            return None
        return (
            f"The models learned too little to judge the labels: they found only {self.recall:.0%} "
            "of them, so most findings are their own mistakes. Label more text, or raise "
            "data.limit or train.epochs."
        )

    def record(self, finding: Finding) -> dict[str, Any]:
        return finding.to_json() | ({"labels": dict(self.labels)} if self.labels else {})


def repeats(documents: Sequence[Document]) -> dict[str, list[int]]:
    """The indices of each text's records, in an order that does not turn on that of the files."""
    paths = {own.path: os.path.abspath(own.path or "") for own in documents}  # noqa: PTH100
    indices = defaultdict(list)
    for index, document in sorted(enumerate(documents), key=lambda own: paths[own[1].path]):
        indices[document.text].append(index)
    return indices


def _record(entity: Entity | None) -> dict[str, Any] | None:
    return replace(entity, score=None).to_json() if entity else None
