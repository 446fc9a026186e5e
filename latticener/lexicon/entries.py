"""What a source of words gives."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from latticener.text.schemes import fold_label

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
    folded = {fold_label(name): name for name in sorted(entity_types)}
    return {
        tag: tag if tag in entity_types else folded[fold_label(tag)]
        for tag in set(tags)
        if tag and fold_label(tag) in folded
    }
