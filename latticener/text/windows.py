"""Reading text of any length a window at a time, without losing an entity at a cut."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from latticener.document import Document, Entity

# Where there is no full stop to cut at, each window sees this far into its neighbours.
MARGIN = 128
CORE = 768

_CLOSERS = "”’」』）)"


class Window(NamedTuple):
    """The network reads `text[start:end]`, and answers for `text[own_start:own_end]`."""

    start: int
    end: int
    own_start: int
    own_end: int

    @property
    def length(self) -> int:
        return self.end - self.start


@dataclass(frozen=True)
class Windowing:
    """Where a model may cut a text.

    Attributes:
        whole_length: a line up to this long is read in one piece, as it was in training.
        cuts_lines, cuts_sentences: false if a training entity held a line break, or a full stop.
    """

    whole_length: int
    cuts_lines: bool
    cuts_sentences: bool

    @classmethod
    def learned_from(cls, documents: Iterable[Document], whole_length: int) -> Self:
        inside = {char for d in documents for entity in d.entities for char in entity.text}
        return cls(whole_length, inside.isdisjoint("\r\n"), "。" not in inside)

    def __call__(self, text: str) -> Iterator[Window]:
        """Windows in order. They cover all but the white space around lines and sentences."""
        for line in self._lines.finditer(text):
            short = line.end() - line.start() <= self.whole_length or not self.cuts_sentences
            for piece in [line] if short else _SENTENCES.finditer(text, *line.span()):
                yield from overlapping(*piece.span(), CORE + 2 * MARGIN, MARGIN)

    @cached_property
    def _lines(self) -> re.Pattern[str]:
        inside = r"[^\r\n]" if self.cuts_lines else r"[\s\S]"
        return re.compile(rf"[^\s\ufeff](?:{inside}*\S)?")


_SENTENCES = re.compile(rf"\S[^。]*。*[{_CLOSERS}]*")


def overlapping(start: int, end: int, limit: int, margin: int) -> Iterator[Window]:
    """Windows of up to `limit`, whose own parts cover `start` to `end` once."""
    own_start, core = start, limit - 2 * margin
    while own_start < end:
        own_end = own_start + core if own_start + core + margin < end else end
        yield Window(max(start, own_start - margin), min(end, own_end + margin), own_start, own_end)
        own_start = own_end


def take_over(kept: list[Entity], window: Window, found: Iterable[Entity]) -> None:
    """Add a window's entities to those of the windows before it.

    Both neighbours may claim an entity that lies across a cut, so that neither leaves it to the
    other. The first claim stands.
    """
    free_from = kept[-1].end if kept else 0
    kept += [
        entity
        for entity in found
        if free_from <= entity.start < window.own_end and entity.end > window.own_start
    ]
