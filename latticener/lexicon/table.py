"""Word-list lines whose columns are split by tabs, commas or the like."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from typing import Self

from latticener.config.lexicon import Column
from latticener.lexicon.fields import KnownTags, column_headed, frequency_of, is_number

DELIMITERS = "\t,;|，；"
PADDING = " \t\xa0\u3000\u200b\ufeff"

_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_QUOTED = re.compile(r'"[^"]*"')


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
    for delimiter in DELIMITERS:
        rows = [split_cells(line, delimiter) for line in lines if delimiter in line]
        rows = [row for row in rows if row[1:]]
        with_fields = sum(
            any(is_number(cell) or cell in known for cell in row[1:]) or not any(row[1:])
            for row in rows
        )
        everywhere = len(rows) > 1 and len(rows) >= 0.8 * len(sample)
        # Chinese sayings hold a full-width comma too, but their second halves do not repeat.
        tabular = everywhere and (delimiter.isascii() or _repeats([row[-1] for row in rows]))
        if rows and (delimiter == "\t" or tabular or 2 * with_fields >= len(rows)):
            found += delimiter
            lines = [line for line in lines if delimiter not in _QUOTED.sub("", line)]
    return found


@dataclass(frozen=True)
class TableLayout:
    """Which cell of a row holds what."""

    word: int
    frequency: int | None
    tag: int | None

    @classmethod
    def told(cls, columns: Sequence[Column | None]) -> Self:
        def find(column: Column) -> int | None:
            return columns.index(column) if column in columns else None

        return cls(columns.index("word"), find("frequency"), find("tag"))

    @classmethod
    def infer(cls, rows: Sequence[list[str]], header: Sequence[str], known: KnownTags) -> Self:
        """Take the columns that the header names, and tell the others by what they hold."""
        cells = [[cell for cell in column if cell] for column in zip_longest(*rows)]
        named = [column_headed(heading) for heading in header]
        free = [i for i, column in enumerate(cells) if column and not any(named[i : i + 1])]

        def share(index: int, test: str) -> float:
            passes = map(is_number if test == "number" else known.__contains__, cells[index])
            return sum(passes) / len(cells[index])

        texts = [index for index in free if share(index, "number") <= 0.5]
        if "word" in named:
            word = named.index("word")
        else:
            word = next((i for i in texts if share(i, "tag") <= 0.5), (texts or free or [0])[0])
        counts = [
            index
            for index in free
            if index != word
            and (index not in texts or (index > word and share(index, "number") > 0.2))
            and not (index < word and _counts_up(cells[index]))
        ]
        tags = [index for index in texts if index != word]
        tags.sort(key=lambda index: (-share(index, "tag"), len(set(cells[index]))))
        tags = [i for i in tags if share(i, "tag") or len(cells[i]) < 50 or _repeats(cells[i])]
        # Of a part of speech and an entity type, the type says more.
        named_tags = [i for i, column in enumerate(named[: len(cells)]) if column == "tag"]
        tags = sorted(named_tags + tags, key=lambda i: not any(map(known.is_type, cells[i])))
        frequency = named.index("frequency") if "frequency" in named else next(iter(counts), None)
        return cls(word, frequency, next(iter(tags), None))

    def parse(self, cells: list[str]) -> tuple[str, int | None, str | None]:
        """Return the word, its frequency (None if that is malformed) and its tag."""
        word, count, tag = (
            cells[index] if index is not None and index < len(cells) else ""
            for index in (self.word, self.frequency, self.tag)
        )
        frequency = frequency_of(count) if count else 0
        # A row may leave out its frequency, or give it after the tag.
        if frequency is None and count[0].isalpha() and (tag in ("", count) or is_number(tag)):
            return word, frequency_of(tag) or 0, count
        if tag and tag[0].isdigit() and is_number(tag):
            return word, frequency or frequency_of(tag), None
        return word, frequency, tag or None


def _repeats(cells: list[str]) -> bool:
    return 2 * len(set(cells)) <= len(cells)


def _counts_up(cells: list[str]) -> bool:
    numbers = [frequency_of(cell) or 0 for cell in cells]
    return numbers[0] <= 1 and all(first < second for first, second in pairwise(numbers))
