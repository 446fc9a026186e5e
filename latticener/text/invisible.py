"""Reading past characters that take no room, while offsets stay those of the user's string."""

import re
from bisect import bisect_left
from dataclasses import replace

from latticener.document import Document, Entity

# They choose a glyph for the character before them, and so belong to it.
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
# The soft hyphen, joiners, zero-width spaces and marks of direction. Saved models rely on the list.
_INVISIBLE = re.compile(
    f"[\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufeff{_SELECTORS}]"
)
_SOME_SELECTORS = re.compile(f"[{_SELECTORS}]+")


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def visible_document(document: Document) -> Document:
    """The same document without its invisible characters, or entities made of them alone."""
    hidden = [found.start() for found in _INVISIBLE.finditer(document.text)]
    if not hidden:
        return document
    text, entities = visible(document.text), []
    for entity in document.entities:
        start, end = (at - bisect_left(hidden, at) for at in (entity.start, entity.end))
        if start < end:
            entities.append(replace(entity, start=start, end=end, text=text[start:end]))
    return replace(document, text=text, entities=tuple(entities))


class Original:
    """Moves spans back into `text` from what was `shown` of it: itself, or its visible part."""

    def __init__(self, text: str, shown: str) -> None:
        self._text = text
        hidden = _INVISIBLE.finditer(text) if len(shown) < len(text) else ()
        # For each hidden character, how many visible ones come before it.
        self._gaps = [found.start() - number for number, found in enumerate(hidden)]

    def span(self, start: int, end: int) -> tuple[int, int]:
        start, end = start + bisect_left(self._gaps, start + 1), end + bisect_left(self._gaps, end)
        selectors = _SOME_SELECTORS.match(self._text, end) if self._gaps else None
        return start, selectors.end() if selectors else end

    def entities(self, found: list[Entity]) -> list[Entity]:
        if not self._gaps:
            return found
        moved = ((entity, *self.span(entity.start, entity.end)) for entity in found)
        return [replace(entity, start=a, end=b, text=self._text[a:b]) for entity, a, b in moved]
