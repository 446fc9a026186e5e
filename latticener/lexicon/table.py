"""Word-list lines whose columns are split by tabs, commas or the like."""

import csv
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from typing import Self

from latticener.config.lexicon import Column
from latticener.lexicon.fields import KnownTags, column_headed, frequency_of, is_number

DELIMITERS = "\t;,|；，:：/"
PADDING = " \t\xa0\u3000\u200b\ufeff"

_ABSENT = sys.maxsize  # The index of a column that no row is wide enough to have.
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")


def split_cells(line: str, delimiter: str) -> list[str]:
    cells = line.split(delimiter)
    if '"' in line:
        with suppress(csv.Error):  # A quote that CSV does not allow is part of the entry.
            cells = next(
                csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True)
            )
    return [cell.strip(PADDING) for cell in cells]


def find_delimiters(sample: Sequence[str], known: KnownTags) -> str:
    """The delimiters that a file uses, leaving out those that only stand inside its entries."""
    found = ""
    lines = [_THOUSANDS.sub("", line) if line.count(",") == 1 else line for line in sample]
    while True:
        # Lines that no delimiter has claimed yet may have come from another list.
        scores = {mark: _evidence(mark, lines, len(sample), known) for mark in DELIMITERS}
        best = max(scores, key=scores.__getitem__)
        if not scores[best]:
            return found
        found += best
        lines = [line for line in lines if not split_cells(line, best)[1:]]


def _evidence(delimiter: str, lines: list[str], total: int, known: KnownTags) -> int:
    """How many lines speak for `delimiter`, or 0 if it is no delimiter here."""
    rows = [split_cells(line, delimiter) for line in lines if delimiter in line]
    rows = [row for row in rows if row[1:]]
    if not rows or delimiter == "\t":  # No entry holds a tab, so it needs no other evidence.
        return len(rows)
    convincing = sum(
        not any(row[1:]) or any(is_number(cell) or cell in known for cell in row[1:])
        for row in rows
    )
    everywhere = len(rows) > 1 and len(rows) >= 0.8 * total
    if delimiter in ":：/" and not everywhere:  # As in 12:30 and 24/7.
        return 0
    # Chinese sayings hold a full-width comma too, but their second halves do not repeat.
    tabular = everywhere and (delimiter in ";,|" or _repeats([row[-1] for row in rows]))
    return max(convincing, 1) if tabular or 2 * convincing >= len(rows) else 0


@dataclass(frozen=True)
class TableLayout:
    """Which cell of a row holds what."""

    word: int
    frequency: int = _ABSENT
    tag: int = _ABSENT

    @classmethod
    def told(cls, columns: Sequence[Column]) -> Self:
        return cls(**{column: i for i, column in enumerate(columns) if column != "skip"})

    @classmethod
    def infer(cls, rows: Sequence[list[str]], header: Sequence[str], known: KnownTags) -> Self:
        """Take the columns that the header names, and tell the others by what they hold."""
        headings = dict(enumerate(map(column_headed, header)))
        columns = [
            _Profile.of(index, cells, known, headings.get(index))
            for index, cells in enumerate(zip_longest(*rows, fillvalue=""))
        ]
        spare = [c.index for c in columns if not c.cells and c.heading != "skip"] + [len(columns)]
        columns = [column for column in columns if column.cells and column.heading != "skip"]
        word = min(
            columns,
            key=lambda c: (c.heading != "word", bool(c.heading), c.numbers > 0.5, c.tags > 0.5),
            default=None,
        )
        if "word" in headings.values() and (word is None or word.heading != "word"):
            return cls(list(headings.values()).index("word"))  # The column is there, but empty.
        if word is None:
            return cls(0)
        if word.types > 0.5 and not word.heading:
            return cls(_ABSENT)  # Entity types, with no words beside them.
        others = [column for column in columns if column is not word]
        counts = [c for c in others if c.holds_frequencies(before_word=c.index < word.index)]
        counts.sort(key=lambda c: c.heading is None)
        # Of a part of speech and an entity type, the type says more.
        tags = [column for column in others if column.holds_tags()]
        tags.sort(key=lambda c: (-c.types, c.heading is None, -c.tags, len(set(c.cells))))
        used = [column.index for column in [word, *counts[:1]]]
        # A few typed entries in a long list may all lie outside the sample.
        tag = tags[0].index if tags else next(index for index in spare if index > max(used))
        return cls(word.index, counts[0].index if counts else _ABSENT, tag)

    def parse(self, cells: list[str]) -> tuple[str, int | None, str | None]:
        """Return the word, its frequency (None if that is malformed) and its tag."""
        width = len(cells)
        word = cells[self.word] if self.word < width else ""
        count = cells[self.frequency] if self.frequency < width else ""
        tag = cells[self.tag] if self.tag < width else ""
        frequency = frequency_of(count) if count else 0
        # A row may leave out its frequency, or give it after the tag.
        if frequency is None and count[0].isalpha() and (tag in ("", count) or is_number(tag)):
            return word, frequency_of(tag) or 0, count
        if tag and tag[0].isdigit() and is_number(tag):
            return word, frequency or frequency_of(tag), None
        return word, frequency, tag or None


@dataclass(frozen=True)
class _Profile:
    """A column's filled cells, and the shares of them that are numbers, known tags and types."""

    index: int
    heading: Column | None
    cells: list[str]
    numbers: float
    tags: float
    types: float

    @classmethod
    def of(cls, index: int, cells: Sequence[str], known: KnownTags, heading: Column | None) -> Self:
        filled = list(filter(None, cells))
        tests = is_number, known.__contains__, known.is_type
        shares = (sum(map(test, filled)) / max(len(filled), 1) for test in tests)
        return cls(index, heading, filled, *shares)

    def holds_frequencies(self, before_word: bool) -> bool:
        if self.heading:
            return self.heading == "frequency"
        if before_word:
            return self.numbers > 0.5 and not _counts_up(self.cells)
        return self.numbers > 0.2

    def holds_tags(self) -> bool:
        if self.heading:
            return self.heading == "tag"
        # Notes hardly ever repeat, but it takes some rows to see that.
        plausible = self.tags > 0 or len(self.cells) < 50 or _repeats(self.cells)
        return plausible and self.numbers <= 0.5


def _repeats(cells: list[str]) -> bool:
    return 2 * len(set(cells)) <= len(cells)


def _counts_up(cells: list[str]) -> bool:
    numbers = [frequency_of(cell) or 0 for cell in cells]
    return numbers[0] <= 1 and all(first < second for first, second in pairwise(numbers))
