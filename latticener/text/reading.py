"""The text that a model reads in place of the user's, and the way between their offsets."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import regex

from latticener.document import Document, Entity

# They choose a glyph for the character before them, and so belong to it.
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
# The soft hyphen, joiners, zero-width spaces and marks of direction. Saved models rely on the list.
_INVISIBLE = re.compile(
    f"[\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufeff{_SELECTORS}]"
)
_WITH_SELECTORS = re.compile(f".[{_SELECTORS}]+", re.DOTALL)


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text)


@dataclass(frozen=True, eq=False)
class Reading:
    """Each character of `text` stands for a stretch of `original`.

    Attributes:
        stretches: [2, len(text)], the start and the end of each. None while no offset has moved.
    """

    original: str
    text: str
    stretches: np.ndarray | None = None

    def visible(self) -> Self:
        if not _INVISIBLE.search(self.text):
            return self
        reading = self.replacing(_WITH_SELECTORS, lambda found: found[0][0])
        return reading.replacing(_INVISIBLE, lambda found: "")

    def replacing(self, pattern: re.Pattern[str] | regex.Pattern[str], read: Callable) -> Self:
        """Have `read` turn each match into one character or none, or leave it as it is."""
        return self.edited((*found.span(), read(found)) for found in pattern.finditer(self.text))

    def edited(self, edits: Iterable[tuple[int, int, str]]) -> Self:
        """Put one character or none in the place of each of these spans, which are in order."""
        changes = [(start, end, new) for start, end, new in edits if new != self.text[start:end]]
        if not changes:
            return self
        rows = np.arange(len(self.text))
        stretches = np.stack([rows, rows + 1]) if self.stretches is None else self.stretches.copy()
        kept, parts, done = np.ones(len(rows), bool), list[str](), 0
        for start, end, new in changes:
            stretches[1, start], kept[start + len(new) : end] = stretches[1, end - 1], False
            parts += self.text[done:start], new
            done = end
        return replace(self, text="".join(parts) + self.text[done:], stretches=stretches[:, kept])

    def then(self, further: "Reading") -> Self:
        """Go on to a reading of this one's text."""
        stretches = self.stretches if further.stretches is None else further.stretches
        if self.stretches is not None and further.stretches is not None:
            starts, ends = further.stretches
            stretches = np.stack([self.stretches[0, starts], self.stretches[1, ends - 1]])
        return replace(self, text=further.text, stretches=stretches)

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        if self.stretches is None:
            return start, end
        return int(self.stretches[0, start]), int(self.stretches[1, end - 1])

    def span(self, start: int, end: int) -> tuple[int, int]:
        """What is read of a span of the original. It may be empty."""
        if self.stretches is None:
            return start, end
        starts, ends = self.stretches
        return int(ends.searchsorted(start, side="right")), int(starts.searchsorted(end))

    def original_entities(self, found: list[Entity]) -> list[Entity]:
        if self.stretches is None:
            return found
        spans = (self.original_span(entity.start, entity.end) for entity in found)
        return [_moved(e, self.original, *span) for e, span in zip(found, spans, strict=True)]

    def document(self, original: Document, trimmed: bool = False) -> Document:
        """As it is read, without the entities of which nothing is left.

        Args:
            trimmed: whether entities lose the blanks at their edges.
        """
        entities = []
        for entity in original.entities:
            start, end = self.span(entity.start, entity.end)
            if trimmed:
                name = self.text[start:end]
                start, end = end - len(name.lstrip()), start + len(name.rstrip())
            if start < end:
                entities.append(_moved(entity, self.text, start, end))
        entities.sort(key=lambda entity: entity.start)
        return replace(original, text=self.text, entities=tuple(entities))


def _moved(entity: Entity, text: str, start: int, end: int) -> Entity:
    if (start, end, text[start:end]) == (entity.start, entity.end, entity.text):
        return entity
    return replace(entity, start=start, end=end, text=text[start:end])
