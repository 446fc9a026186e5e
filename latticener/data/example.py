"""All that training sees of its data, wherever the labels came from."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from latticener.document import Document, Span
from latticener.text.split import learnable, split_document

logger = logging.getLogger("latticener")

Draws = tuple[tuple[Span, ...], ...]


@dataclass(frozen=True, slots=True)
class Example:
    """A sentence to learn from.

    Attributes:
        draws: equally likely answers, each with its spans in order. They are apart, or lie inside
            one other. Gold has one.
        labelled: the types for which they are complete, or None for all. Of any other type, the
            text may hold more entities, and then there is one draw.
        weight: how many times an epoch takes it.
        source: `dev` is gold that a run learns only once it has been scored.
    """

    text: str
    draws: Draws
    labelled: frozenset[str] | None = None
    weight: int = 1
    source: Literal["gold", "dev", "teacher"] = "gold"

    @classmethod
    def of(cls, document: Document) -> Self:
        spans = tuple(entity.span for entity in document.entities)
        return cls(
            document.text, (spans,), frozenset(document.labelled) if document.partial else None
        )

    @property
    def spans(self) -> tuple[Span, ...]:
        return self.draws[0]


def labels_of(examples: Sequence[Example]) -> tuple[str, ...]:
    return tuple(sorted({s[2] for example in examples for draw in example.draws for s in draw}))


def training_examples(
    documents: Iterable[Document], max_length: int, nested: bool = False
) -> list[Example]:
    """Keep the entities that the head can learn, and split long documents. No text is dropped."""
    examples: list[Example] = []
    dropped = inner = 0
    for document in documents:
        by_span = {entity.span: entity for entity in document.entities}
        if len(kept := learnable([*by_span], nested)) < len(by_span):
            dropped += len(by_span) - len(kept)
            inner += len(learnable([*by_span], nested=True)) - len(kept)
            document = replace(document, entities=tuple(map(by_span.__getitem__, kept)))
        if document.text:
            examples += map(Example.of, split_document(document, max_length))
    if dropped:
        logger.warning(
            f"overlapping entities left out of training: {dropped}. The longest of each overlap is "
            "kept, and scores still count them all."
            + f" Set model.nested to true to learn the {inner} that lie inside another."
            * bool(inner)
        )
    return examples
