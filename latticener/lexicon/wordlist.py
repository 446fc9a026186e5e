"""Reads a word list as people save it: one entry a line, with an optional frequency and tag."""

import re
from collections.abc import Collection, Iterator
from itertools import compress, count, islice
from typing import NamedTuple

from latticener.config.lexicon import LexiconSource
from latticener.errors import InputError
from latticener.files import display_name, read_text
from latticener.files.flaws import Flaws
from latticener.files.tables import NO_ROW, Row, read_rows
from latticener.lexicon.columns import delimiter_of, find_preamble, read_row, roles_of
from latticener.lexicon.entries import MAX_WORD_LENGTH, Entries
from latticener.lexicon.fields import Fields, KnownTags, frequency_of
from latticener.lexicon.spaced import line_reader

_SAMPLE_SIZE = 2000
_SPACES = " \u3000\u200b\ufeff"
_PADDING = _SPACES + "\t"
_COMMENT = re.compile(rf"(?:#+|//)(?:\s.*)?|{NO_ROW.pattern}")
_JSON = re.compile(r'[\[{]\s*(?:["\[{].*)?')
_TOTALS = "total", "合计", "总计"


class Doubt(NamedTuple):
    """A line that can be read in two ways, and the word that was taken from it."""

    line: int
    written: str
    word: str


def read_word_list(
    source: LexiconSource, entity_types: Collection[str], flaws: Flaws
) -> tuple[Entries, list[Doubt]]:
    known, lines = KnownTags(entity_types), _entry_lines(source, flaws)
    delimiter = "\t"
    if source.columns != ("word",):
        delimiter = delimiter_of(_sample([*filter(None, lines)]), bool(source.columns), known)
    top = list(islice(_rows(lines, delimiter), _SAMPLE_SIZE))
    preamble, header = find_preamble(top, known)
    for row in top[:preamble]:
        flaws.add("skipped as a title or header", row.line)
        lines[row.line - 1] = ""
    last = max(compress(count(), lines), default=0)
    if header and lines[last].lower().split(delimiter)[0] in _TOTALS:
        flaws.add("skipped as a total", last + 1)
        lines[last] = ""
    delimited = _rows(_sample([line for line in lines if delimiter in line]), delimiter)
    roles = source.columns or roles_of([cells for _, cells in delimited], header, known)
    sample = list(_rows(_sample([*filter(None, lines)]), delimiter))
    read_line = line_reader(sample, source.columns, header, known)

    entries, doubts = Entries(), []
    tags: dict[str, str | None] = {"": None}  # One string for each tag, not one for each line.
    for number, cells in islice(_rows(lines, delimiter), source.limit):
        if cells[1:]:
            fields = read_row(cells, roles)
        else:  # A line in quotes is a word as it stands.
            fields = read_line(cells[0]) if cells[0] == lines[number - 1] else Fields(cells[0])
        frequency = frequency_of(fields.frequency) if fields.frequency else 0
        if not fields.word:
            flaws.add("skipped for having no word", number)
        elif len(fields.word) > MAX_WORD_LENGTH:
            flaws.add(f"skipped for having over {MAX_WORD_LENGTH} characters", number)
        else:
            if frequency is None:
                flaws.add("kept without a malformed frequency", number)
            entries.append(fields.word, frequency or 0, tags.setdefault(fields.tag, fields.tag))
            if fields.doubtful:
                doubts.append(Doubt(number, cells[0], fields.word))
    return entries, doubts


def _rows(lines: list[str], delimiter: str) -> Iterator[Row]:
    for row in read_rows((f"{line}\n" for line in lines), delimiter, padded=True):
        row.cells[:] = [cell.strip(_PADDING).replace("\n", " ") for cell in row.cells]
        if any(row.cells):
            yield row


def _entry_lines(source: LexiconSource, flaws: Flaws) -> list[str]:
    """The file's lines in their places, with "" for each comment."""
    text = read_text(source.path, source.encoding).replace("\xa0", " ")
    lines = [line.strip(_SPACES) for line in text.split("\n")]
    for index, line in enumerate(lines):
        if _COMMENT.fullmatch(line):
            flaws.add("skipped as comments", index + 1)
            lines[index] = ""
    if _JSON.fullmatch(next(filter(None, lines), "")):
        remedy = "Write one word on each line, followed if you like by a frequency and a type"
        raise InputError("this is JSON, not a word list", remedy, path=display_name(source.path))
    return lines


def _sample(lines: list[str]) -> list[str]:
    """From all through the file, so that a sorted or merged list is judged as a whole."""
    return lines[:: len(lines) // _SAMPLE_SIZE + 1]
