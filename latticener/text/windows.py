"""Reading text of any length a window at a time, without losing an entity at a cut."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple, Self
from unicodedata import normalize

from latticener.document import Entity
from latticener.text.sentences import SURE_MARKS, sentence

_FEW, _RARELY = 3, 0.02
_SIZE = 1024


def often(cases: Sequence[bool]) -> bool:
    """Whether enough of a type's entities are so to be more than slips."""
    return sum(cases) >= max(_FEW, _RARELY * len(cases))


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
        cuts_lines, sentence_marks: where it cuts, unless entities often hold the mark.
        size, margin: what is still too long is read in windows, each seeing into its neighbours.
    """

    whole_length: int
    cuts_lines: bool
    sentence_marks: str
    size: int = _SIZE
    margin: int = 128

    @classmethod
    def learned_from(cls, entities: Iterable[tuple[str, str]], whole_length: int) -> Self:
        """From the text and the type of each entity in training."""
        names = defaultdict(list)
        for name, label in entities:
            names[label].append(name[:-1])  # A cut may follow the last character.

        def often_inside(mark: str) -> bool:
            return any(often([mark in name for name in own]) for own in names.values())

        marks = "".join(mark for mark in SURE_MARKS if not often_inside(mark))
        return cls(whole_length, not any(map(often_inside, "\r\n")), marks)

    def sparing(self, other: Self) -> Self:
        """Cut only where `other` would too."""
        marks = "".join(mark for mark in self.sentence_marks if mark in other.sentence_marks)
        return replace(self, cuts_lines=self.cuts_lines and other.cuts_lines, sentence_marks=marks)

    def keeping_whole(self, names: Iterable[str]) -> Self:
        """Never cut at a mark that one of these holds, in either width."""
        inside = set(normalize("NFKC", "".join(name[:-1] for name in names)))
        marks = "".join(m for m in self.sentence_marks if normalize("NFKC", m) not in inside)
        return replace(self, sentence_marks=marks)

    def __call__(self, text: str) -> Iterator[Window]:
        """Windows in order. They cover all but the white space around lines and sentences."""
        for line in self._lines.finditer(text):
            whole = line.end() - line.start() <= self.whole_length or not self.sentence_marks
            for piece in (
                [line] if whole else sentence(self.sentence_marks).finditer(text, *line.span())
            ):
                yield from overlapping(*piece.span(1), self.size, self.margin)

    @cached_property
    def _lines(self) -> re.Pattern[str]:
        inside = r"[^\r\n]" if self.cuts_lines else r"[\s\S]"
        return re.compile(rf"([^\s\ufeff](?:{inside}*\S)?)")


def overlapping(start: int, end: int, limit: int, margin: int) -> Iterator[Window]:
    """Windows of up to `limit`, whose own parts cover `start` to `end` once."""
    first = own_start = start
    while (own_end := own_start + limit - 2 * margin) + margin < end:
        yield Window(first, own_end + margin, own_start, own_end)
        first, own_start = max(start, own_end - margin), own_end
    if own_start < end:
        yield Window(first, end, own_start, end)


def merge_window(kept: list[Entity], window: Window, found: Iterable[Entity]) -> None:
    """Add a window's entities to those of the windows before it.

    Both neighbours may claim an entity that lies across a cut, so that neither leaves it to the
    other. The first claim stands.
    """
    if (window.start, window.end) == (window.own_start, window.own_end):
        kept += found
        return
    # Entities are in order of their starts, and none is longer than its window.
    near = takewhile(lambda entity: entity.start > window.start - _SIZE, reversed(kept))
    free_from = max((entity.end for entity in near), default=0)
    claimed, is_claimed, reach = [], False, 0
    for entity in sorted(found, key=lambda entity: (entity.start, -entity.end)):
        if entity.start >= reach:  # Otherwise it goes with the entity around it.
            is_claimed = (
                free_from <= entity.start < window.own_end and entity.end > window.own_start
            )
            reach = entity.end
        claimed += [entity] * is_claimed
    kept += sorted(claimed, key=lambda entity: entity.span)
