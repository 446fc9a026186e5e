"""Where a model that never saw a text disagrees with its labels, and how sure it is."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from latticener.data.example import Example
from latticener.data.scoring.breakdown import Kind, Mistake
from latticener.document import Document, Span, line_of
from latticener.model.array_network import Loaded
from latticener.ops.packing import Spans
from latticener.tagging.pieces import batch_limit, similar_lengths

_NEVER = 1e-15


class Opinion(NamedTuple):
    """A model's log-odds for each entity that it finds, and against each one that is given."""

    found: dict[Span, float]
    against: dict[Span, float]


class Finding(NamedTuple):
    """A mistake of the model's, unless the label is the one at fault."""

    mistake: Mistake
    labelled: Document
    predicted: Document
    score: float

    @property
    def kind(self) -> Kind:
        """Of the label's error."""
        number, given, suggested = self.mistake
        return Mistake(number, suggested, given).kind

    def to_json(self) -> dict[str, Any]:
        (_, given, suggested), document = self.mistake, self.labelled
        return {
            "path": document.path,
            "line": line_of(document, self.mistake.sides[0]),
            "text": document.text,
            "given": given and replace(given, score=None).to_json(),
            "suggested": suggested and suggested.to_json(),
            "score": self.score,
        } | ({"meta": document.meta} if document.meta else {})


def opinions(model: Loaded, examples: Sequence[Example]) -> Iterator[tuple[int, Opinion]]:
    """Each with the index of its example."""
    numbers = {label: number for number, label in enumerate(model.labels)}
    lengths = [len(example.text) for example in examples]
    for indices in similar_lengths(lengths, batch_limit(model.network.trunk.on_cpu)):
        decoder = model.network.decoder(model.collate([examples[index].text for index in indices]))
        offsets, own = decoder.offsets, [Opinion({}, {}) for _ in indices]
        given = Spans.of(
            [
                (first + start, first + end, numbers[label])
                for first, index in zip(offsets.tolist(), indices, strict=False)
                for start, end, label in examples[index].spans
            ]
        )
        # To doubt a label is not enough: the model must be sure of what stands there instead.
        doubts = decoder.outlook(model.wanted).doubts.clip(_NEVER, 1 - _NEVER)
        worst = np.array([doubts[start:end].max() for start, end, _ in np.transpose(given)])
        against = np.minimum(-decoder.log_odds(given), np.log((1 - worst) / worst))
        for side, (spans, log_odds) in enumerate([decoder.best(), (given, against)]):
            owners = offsets.searchsorted(spans.starts, side="right") - 1
            columns = owners, *(spans[:2] - offsets[owners]), spans.labels, log_odds
            for owner, start, end, label, value in zip(*(c.tolist() for c in columns), strict=True):
                own[owner][side][start, end, model.labels[label]] = value
        yield from zip(indices, own, strict=True)
