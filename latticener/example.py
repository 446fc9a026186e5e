"""All that training sees of its data, wherever the labels came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

from latticener.document import Document, Span

Draws = tuple[tuple[Span, ...], ...]


@dataclass(frozen=True, slots=True)
class Example:
    """A sentence to learn from.

    Attributes:
        draws: equally likely answers, each with its spans in order. They are apart, or lie inside
            one other. Gold has one.
        partial: whether the text may hold entities besides these. Then there is one draw.
        weight: how many times an epoch takes it.
        source: `dev` is gold that a run learns only once it has been scored.
    """

    text: str
    draws: Draws
    partial: bool = False
    weight: int = 1
    source: Literal["gold", "dev", "teacher"] = "gold"

    @classmethod
    def of(cls, document: Document) -> Self:
        spans = tuple(entity.span for entity in document.entities)
        return cls(document.text, (spans,), document.partial)

    @property
    def spans(self) -> tuple[Span, ...]:
        return self.draws[0]


def labels_of(examples: Sequence[Example]) -> tuple[str, ...]:
    return tuple(sorted({s[2] for example in examples for draw in example.draws for s in draw}))
