"""A sentence, and the taggings that stand for its teachers' distribution."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from latticener.document import Document, Entity
from latticener.nn.tags import Spans, TagSet

# Taggings that each teacher draws for a sentence.
DRAWS = 16


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelLabelled(Document):
    """Its `entities` are those of the first tagging.

    Attributes:
        draws: how many taggings there are.
        spans: [spans, 4], each one's tagging, start, end and place in `labels`.
    """

    draws: int
    spans: np.ndarray = field(compare=False)
    labels: Sequence[str]

    @classmethod
    def pooling(cls, text: str, drawn: Sequence[np.ndarray], labels: Sequence[str]) -> Self:
        """Join each teacher's `spans`. Together they are drawn from the mean of the teachers."""
        spans = np.concatenate(drawn)
        spans[:, 0] += DRAWS * np.arange(len(drawn)).repeat([len(own) for own in drawn])
        first = spans[spans[:, 0] == 0, 1:].tolist()
        entities = tuple(Entity(a, b, labels[label], text[a:b]) for a, b, label in first)
        return cls(text, entities, draws=DRAWS * len(drawn), spans=spans, labels=labels)

    def tags(self, tag_set: TagSet, label_numbers: Mapping[str, int]) -> np.ndarray:
        """[draws, characters]"""
        draws, starts, ends, labels = self.spans.T
        numbers = np.array([label_numbers[label] for label in self.labels])
        shifts = draws * len(self.text)  # The taggings are encoded end to end.
        spans = Spans(starts + shifts, ends + shifts, numbers[labels])
        return tag_set.encode(spans, self.draws * len(self.text)).reshape(self.draws, -1)
