"""Reads a word list as people save it: one entry a line, with an optional frequency and tag."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import islice

from latticener.config.lexicon import Column, LexiconSource
from latticener.errors import InputError
from latticener.files import display_name, read_text, tables
from latticener.files.flaws import Flaws
from latticener.lexicon.entries import MAX_WORD_LENGTH, Entries
from latticener.lexicon.fields import (
    PARTS_OF_SPEECH,
    Fields,
    IsTag,
    Question,
    column_headed,
    frequency_of,
    is_number,
    known_tags,
)
from latticener.lexicon.spaced import as_told, line_reader, peel

_SAMPLE_SIZE = 2000
_SPACES = " \u3000\u200b\ufeff"
_COMMENT = re.compile(rf"(?:#+|//)(?:\s.*)?|{tables.NO_ROW.pattern}")
_JSON = re.compile(r'[\[{]\s*(?:["\[{].*)?')
_PROSE = re.compile(r" |(?:Inc|Ltd|LLC)\b", re.IGNORECASE)
_TOTALS = "total", "合计", "总计"


def read_word_list(
    source: LexiconSource, entity_types: Collection[str], flaws: Flaws, ask: Question
) -> Entries:
    """The source's `columns` say what is where, or else the header. Else the word is first."""
    is_tag, lines = known_tags(entity_types), _entry_lines(source, flaws)
    delimiter = _delimiter(_sample(lines), source.columns, is_tag)
    header = _take_header(lines, delimiter, is_tag, flaws)
    sample = _sample(lines)
    rows = [cells for _, cells in _rows(sample, delimiter)]
    columns = source.columns or _headed(header, ask) or _unheaded(rows, is_tag, ask)
    plain = [line for line in sample if delimiter not in line and not line.startswith('"')]
    read_row = partial(_by_column, columns, is_tag) if columns else partial(_by_shape, is_tag, ask)
    read_line: Callable[[str], Fields]
    if len(plain) < len(sample) / (1 if header else 2):  # In a table, a blank parts no count.
        read_line = partial(peel, is_tag=is_tag)
    elif columns:
        read_line = partial(as_told, columns)
    else:
        read_line = line_reader(plain, is_tag, ask, has_label=bool(source.label))

    entries = Entries()
    tags: dict[str, str | None] = {"": None}  # One string for each tag, not one for each line.
    for number, cells in islice(_rows(lines, delimiter), source.limit):
        if cells[1:]:
            word, count, tag = read_row(cells)
        else:  # A line in quotes is a word as it stands.
            is_quoted = cells[0] != lines[number - 1]
            word, count, tag = Fields(cells[0]) if is_quoted else read_line(cells[0])
        frequency = frequency_of(count) if count else 0
        if not word:
            flaws.add("skipped for having no word", number)
        elif len(word) > MAX_WORD_LENGTH:
            flaws.add(f"skipped for having over {MAX_WORD_LENGTH} characters", number)
        else:
            flaws.add("kept without a malformed frequency", number, times=frequency is None)
            entries.append(word, frequency or 0, tags.setdefault(tag, tag))
    return entries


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


def _delimiter(sample: list[str], columns: Sequence[Column] | None, is_tag: IsTag) -> str:
    """The mark that parts the header or most lines, or else the tab, which no word holds."""
    readings: list[tuple[tables.Test, str]] = [
        (partial(_has_field, is_tag), tables.DELIMITERS + ":：/" * (len(sample) > 1)),
        # Whatever follows is then a tag of the user's own, but `Apple, Inc.` is prose.
        (lambda cells: not _PROSE.match(cells[-1]), tables.DELIMITERS if columns else "\t,;|"),
    ]
    for fits, marks in readings if columns != ("word",) else ():
        delimiter, count = tables.choose_delimiter(sample, fits, marks)
        rows = [cells for _, cells in _rows(sample, delimiter)]
        if 2 * count > len(rows) or any(_is_header(is_tag, row) for row in rows[: tables.TOP_ROWS]):
            return delimiter
    return "\t"


def _take_header(lines: list[str], delimiter: str, is_tag: IsTag, flaws: Flaws) -> list[str]:
    """Return the header's cells, and blank it in `lines` with its titles and its total."""
    top = list(islice(_rows(lines, delimiter), 2 * tables.TOP_ROWS))
    rows = [cells if cells[1:] else cells[0].split() for _, cells in top]
    fielded = [_has_field(is_tag, row) for row in rows]
    at = tables.find_header(rows, partial(_is_header, is_tag), partial(_has_field, is_tag))
    if at is not None:
        skipped, header = at + 1, rows[at]
        last = max(index for index, line in enumerate(lines) if line)
        if lines[last].lower().split(delimiter)[0] in _TOTALS:
            flaws.add("skipped as a total", last + 1)
            lines[last] = ""
    else:
        # A lone heading, or titles that a gap parts from an unbroken run of full rows.
        skipped, header = fielded.index(True) if any(fielded) else 0, []
        has_gap = skipped and top[skipped].line > top[skipped - 1].line + 1
        if not (has_gap and all(fielded[skipped:])):
            is_heading = rows[1:] and [*map(column_headed, rows[0])] == ["word"]
            skipped = 1 if is_heading and not any(fielded[:2]) else 0
    for line, _ in top[:skipped]:
        flaws.add("skipped as a title or header", line)
        lines[line - 1] = ""
    return header


def _headed(header: Sequence[str], ask: Question) -> list[Column | None]:
    """None is a heading of the user's own. With none for the word, the first of those heads it."""
    columns = [column_headed(cell) if cell else "skip" for cell in header]
    if None in columns and "word" not in columns:
        columns[columns.index(None)] = "word"
    if columns and columns.count("word") != 1:
        words = [at for at, column in enumerate(columns) if column == "word"] or [0, 1]
        others = ["skip" if column in ("word", None) else column for column in columns]
        first, second = (",".join([*others[:at], "word", *others[at + 1 :]]) for at in words[:2])
        raise ask(" ".join(header), first, second)
    return columns


def _unheaded(rows: list[list[str]], is_tag: IsTag, ask: Question) -> list[Column | None]:
    """No columns, unless every row opens with what is no word."""
    rows = [cells if cells[1:] else cells[0].split() for cells in rows]
    if len(rows) < 2 or not all(row[1:] for row in rows) or all(is_tag(row[1]) for row in rows):
        return []
    if all(is_number(row[0]) for row in rows):  # A count, or the number of the row.
        tag = ",tag" * is_tag(rows[0][-1])
        rest = ",frequency" * any(map(is_number, rows[0][2:])) + tag
        raise ask(" ".join(rows[0]), f"frequency,word{tag}", f"skip,word{rest}")
    return ["tag", "word", "frequency"] if all(is_tag(row[0]) for row in rows) else []


def _by_column(columns: Sequence[Column | None], is_tag: IsTag, cells: list[str]) -> Fields:
    word, count, tag = "", "", ""
    for column, cell in zip(columns, cells, strict=False):
        if column == "word":
            word = cell
        elif column == "frequency" or (column is None and is_number(cell)):
            count = count or cell
        # Of a part of speech and an entity type, the type says more.
        elif (column == "tag" or (column is None and is_tag(cell))) and cell:
            tag = cell if not tag or tag in PARTS_OF_SPEECH else tag
    # A row may leave its count out, with no empty cell in its place.
    return Fields(word, "", count) if not tag and is_tag(count) else Fields(word, count, tag)


def _by_shape(is_tag: IsTag, ask: Question, cells: list[str]) -> Fields:
    """The word, and then a count and a tag in either order. Either may be left out."""
    word, others = cells[0], [*filter(None, cells[1:])]
    if not word and others[1:]:  # A spreadsheet's first column may be empty.
        word = others.pop(0)
    counts = [cell for cell in others if cell[0].isdigit()]
    tags = [cell for cell in others if cell not in counts]
    if tags[1:] and (own := [tag for tag in tags if tag not in PARTS_OF_SPEECH]):
        if len(types := [*filter(is_tag, own)]) != 1:
            raise ask(" ".join(cells), *(_with_tag(cells, word, tag) for tag in tags[:2]))
        tags = types
    return Fields(word, counts[0] if counts else "", tags[0] if tags else "")


def _with_tag(cells: list[str], word: str, tag: str) -> str:
    """The `columns` under which this cell is the row's tag."""
    roles = {next(filter(is_number, cells), None): "frequency", word: "word", tag: "tag"}
    return ",".join(roles.pop(cell, "skip") for cell in cells)


def _has_field(is_tag: IsTag, cells: Sequence[str]) -> bool:
    return any(is_number(cell) or is_tag(cell) for cell in map(str.strip, cells[1:]))


def _is_header(is_tag: IsTag, cells: Sequence[str]) -> bool:
    headings = [column_headed(cell) for cell in cells if cell]
    if len(set(headings)) > 1 and all(headings):
        return True
    is_named = sum(map(bool, headings)) > 1 or bool({"frequency", "tag"} & set(headings[1:]))
    return is_named and not _has_field(is_tag, cells)


def _rows(lines: list[str], delimiter: str) -> Iterator[tables.Row]:
    for row in tables.read_rows((f"{line}\n" for line in lines), delimiter, padded=True):
        row.cells[:] = [cell.strip(_SPACES + "\t").replace("\n", " ") for cell in row.cells]
        if any(row.cells):
            yield row


def _sample(lines: list[str]) -> list[str]:
    """From all through the file, so that a sorted or merged list is judged as a whole."""
    filled = [*filter(None, lines)]
    return filled[:: len(filled) // _SAMPLE_SIZE + 1]
