"""What a source of words gives: entries, and a count of what it had to leave out."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from latticener.text.schemes import fold_tag

logger = logging.getLogger("latticener")

MAX_WORD_LENGTH = 255


class Entry(NamedTuple):
    """A word, its frequency (0 if unknown), and its part of speech or entity type, if any."""

    word: str
    frequency: int = 0
    tag: str | None = None


@dataclass
class Entries:
    """Entries column by column, since millions of small objects are slow to make and to hold."""

    words: list[str] = field(default_factory=list)
    frequencies: list[int] = field(default_factory=list)
    tags: list[str | None] = field(default_factory=list)

    @classmethod
    def of_words(cls, words: list[str]) -> "Entries":
        return cls(words, [0] * len(words), [None] * len(words))

    def append(self, word: str, frequency: int = 0, tag: str | None = None) -> None:
        self.words.append(word)
        self.frequencies.append(frequency)
        self.tags.append(tag)

    def extend(self, other: "Entries") -> None:
        self.words += other.words
        self.frequencies += other.frequencies
        self.tags += other.tags

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[Entry]:
        return map(Entry, self.words, self.frequencies, self.tags)


def entity_types_of(tags: Iterable[str | None], entity_types: Collection[str]) -> dict[str, str]:
    """Map each of `tags` that names an entity type, in any letter case, to that type."""
    folded = {fold_tag(name): name for name in sorted(entity_types)}
    return {
        tag: tag if tag in entity_types else folded[fold_tag(tag)]
        for tag in set(tags)
        if tag and fold_tag(tag) in folded
    }


class Tally:
    """Counts what a reader skipped or mended, and remembers where each kind first came."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._first_lines: dict[str, int | None] = {}

    def add(self, what: str, line: int | None = None, count: int = 1) -> None:
        if count:
            self.counts[what] += count
            self._first_lines.setdefault(what, line)

    def log(self, summary: str) -> None:
        notes = [summary]
        for what, count in self.counts.items():
            line = self._first_lines[what]
            place = f" ({'first on ' if count > 1 else ''}line {line})" if line else ""
            notes.append(f"{count:,} {what}{place}")
        logger.info("; ".join(notes))
