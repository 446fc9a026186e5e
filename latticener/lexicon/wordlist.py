"""Reads a word list as people save it: one entry a line, with an optional frequency and tag."""

import logging
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import compress, count, islice

from latticener.config.lexicon import Column, LexiconSource
from latticener.errors import InputError
from latticener.files import display_name, read_text
from latticener.flaws import Flaws
from latticener.lexicon.entries import MAX_WORD_LENGTH, Entries
from latticener.lexicon.fields import KnownTags, column_headed
from latticener.lexicon.preamble import find_preamble
from latticener.lexicon.spaced import SpacedLayout
from latticener.lexicon.table import DELIMITERS, PADDING, TableLayout, find_delimiters, split_cells

logger = logging.getLogger("latticener")

_SAMPLE_LINES = 2000
_PREAMBLE_LINES = 10
_MAX_LINES_IN_CELL = 20
_NOT_AN_ENTRY = re.compile(rf'(?:#+|//)(?:\s.*)?|```\w*|"?sep=."?|[\s"{DELIMITERS}]*')
_JSON = re.compile(r'[\[{]\s*(?:["\[{].*)?')
_OPEN_QUOTE = re.compile(r'(?:^|[\t,;])"(?:[^"]|"")*+$')
_CLOSING_QUOTE = re.compile(r'(?:[^"]|"")*+"(?:[\t,;]|$)')


def read_word_list(source: LexiconSource, entity_types: Collection[str], flaws: Flaws) -> Entries:
    path = display_name(source.path)
    known = KnownTags(entity_types)
    lines = _entry_lines(source, flaws)
    sample = _sample(lines)
    rare = _rare_lines(lines, sample)
    delimiters = find_delimiters(sample + rare, known)
    header = _take_header(lines, delimiters, known, flaws)
    parser = _Parser(_sample(lines) + rare, delimiters, header, known, source.columns)

    entries = Entries()
    tags: dict[str | None, str | None] = {}  # One string for each tag, not one for each line.
    for number, line in enumerate(lines, start=1):
        if not line:
            continue
        if len(entries) == source.limit:
            break
        word, frequency, tag = parser.parse(line)
        if not word:
            flaws.add("skipped for having no word", number)
        elif len(word) > MAX_WORD_LENGTH:
            flaws.add(f"skipped for having over {MAX_WORD_LENGTH} characters", number)
        else:
            if frequency is None:
                flaws.add("kept without a malformed frequency", number)
            entries.append(word, frequency or 0, tags.setdefault(tag, tag))

    if doubts := parser.spaced.doubts:
        example = doubts[0]
        number = next(n for n, line in enumerate(lines, start=1) if example in line)
        others = f", and {len(doubts) - 1:,} more lines are as unclear" if doubts[1:] else ""
        logger.warning(
            f"{path}, line {number}: the end of {example!r} may be a column or part of the word. "
            f"The word was read as {parser.parse(example)[0]!r}{others}. To settle it, put tabs "
            "between the columns, or give the source `columns: [word]` or "
            "`columns: [word, frequency, tag]`."
        )
    return entries


class _Parser:
    """Splits each line by the file's delimiters if it holds one, or else at its spaces."""

    def __init__(
        self,
        sample: list[str],
        delimiters: str,
        header: list[str],
        known: KnownTags,
        columns: Sequence[Column] | None,
    ) -> None:
        self._delimiters = "\t" if columns == ("word",) else delimiters
        rows = [_cells(line, self._delimiters) for line in sample]
        delimited = [row for row in rows if row[1:]]
        undelimited = [row[0] for row in rows if not row[1:]]
        self.table = (
            TableLayout.told(columns) if columns else TableLayout.infer(delimited, header, known)
        )
        named = [column_headed(heading) or "skip" for heading in header]
        if not columns and not delimiters and "word" in named:
            columns = named
        in_a_table = len(delimited) > len(undelimited) or bool(delimiters and header)
        self.spaced = SpacedLayout(undelimited, known, columns, in_a_table)

    def parse(self, line: str) -> tuple[str, int | None, str | None]:
        cells = _cells(line, self._delimiters)
        if len(cells) > 1:
            return self.table.parse(cells)
        quoted = cells[0] != line.strip(PADDING)
        return (cells[0], 0, None) if quoted or not cells[0] else self.spaced.parse(cells[0])


def _cells(line: str, delimiters: str) -> list[str]:
    for delimiter in delimiters:
        if delimiter in line and len(cells := split_cells(line, delimiter)) > 1:
            return cells
    return split_cells(line, "\t") if line[0] == '"' else [line.strip(PADDING)]


def _entry_lines(source: LexiconSource, flaws: Flaws) -> list[str]:
    """The file's lines in their places, with "" for each that holds no entry."""
    path = display_name(source.path)
    text = read_text(source.path, source.encoding)
    if "\0" in text:
        raise InputError(
            "this is not text: it holds NUL",
            "If it is UTF-16, give the source `encoding: utf-16-le`",
            path=path,
            line=text.count("\n", 0, text.index("\0")) + 1,
        )
    lines = [line.strip(" \xa0\u3000\u200b\ufeff") for line in _whole_rows(text.split("\n"))]
    for index in compress(count(), map(_NOT_AN_ENTRY.fullmatch, lines)):
        if lines[index].startswith(("#", "/")):
            flaws.add("skipped as comments", index + 1)
        lines[index] = ""
    if _JSON.fullmatch(next(filter(None, lines), "")):
        raise InputError(
            "this is JSON, not a word list",
            "Write one word on each line, followed if you like by a frequency and an entity type",
            path=path,
        )
    return lines


def _whole_rows(lines: list[str]) -> Iterator[str]:
    """Join the lines of a CSV row whose quoted cell holds line breaks, keeping the line count."""
    held: list[str] = []
    for line in lines:
        if held:
            held.append(line)
            if _CLOSING_QUOTE.match(line):
                yield from [" ".join(held)] + [""] * (len(held) - 1)
                held = []
            elif len(held) > _MAX_LINES_IN_CELL:
                yield from held
                held = []
        elif '"' in line and line.count('"') % 2 and _OPEN_QUOTE.search(line):
            held = [line]
        else:
            yield line
    yield from held


def _sample(lines: list[str]) -> list[str]:
    """Lines from all through the file, so that a sorted or merged list is judged as a whole."""
    filled = list(filter(None, lines))
    return filled[:: len(filled) // _SAMPLE_LINES + 1]


def _rare_lines(lines: list[str], sample: list[str]) -> list[str]:
    """Some lines with delimiters that the sample missed, such as entries added by hand."""
    missed = "".join(set(DELIMITERS).difference(*sample))
    if not missed:
        return []
    return list(islice(filter(re.compile(f"[{missed}]").search, lines), _SAMPLE_LINES // 20))


def _take_header(lines: list[str], delimiters: str, known: KnownTags, flaws: Flaws) -> list[str]:
    """Blank the header and the titles above it, and return the header's cells."""
    top = list(islice((index for index, line in enumerate(lines) if line), _PREAMBLE_LINES))
    rows = [_cells(lines[index], delimiters or ",") for index in top]
    if not delimiters:
        rows = [row if row[1:] else row[0].split() for row in rows]
    after_gap = [not index or not lines[index - 1] for index in top]
    preamble, header = find_preamble(rows, after_gap, known)
    for index in top[:preamble]:
        flaws.add("skipped as a title or header", index + 1)
        lines[index] = ""
    return header
