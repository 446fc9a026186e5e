"""Working out how a column file is laid out, from its first rows."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from latticener.config.data import option
from latticener.data.formats.tagged import is_tag_number
from latticener.data.source import Source
from latticener.files.tables import cells_of, choose_delimiter
from latticener.text.schemes import OUTSIDE, parse_tag

TOKEN_HEADINGS = frozenset(
    "token tokens word words char chars character text form 字 词 字符 词语 汉字 单词 文本".split()  # noqa: SIM905
)
TAG_HEADINGS = frozenset(
    "tag tags label labels ner ne ner_tag ner_tags bio entity 标签 标注 标记 类别 实体".split()  # noqa: SIM905
)

# Of separators that fit equally well the first wins, so that `我, O` is not read as `我,` and `O`.
_SEPARATORS = "\t,;|，\u3000 "
_BLANKS = re.compile(r"[ \t]+")
_IDENTIFIER = re.compile(r"(?:[A-Za-z_:# .-]*+\d[\dA-Za-z_.+-]*+)?")
_PHRASE_TYPES = frozenset({"NP", "VP", "PP", "ADJP", "ADVP"})

Column = Sequence[str]


@dataclass(frozen=True)
class ColumnRoles:
    """Columns are counted from 0.

    Files from spreadsheets often have no blank rows. A sentence then starts where a column of
    `sentence_ids` changes, or where the `counter` column goes back.
    """

    separator: str = "\t"
    width: int = 2
    token: int = 0
    tag: int = 1
    sentence_ids: tuple[int, ...] = ()
    counter: int | None = None

    def cells(self, line: str) -> list[str]:
        """Split a line, where the token may be the separator itself."""
        cells = split_cells(line, self.separator)
        at = self.token
        if self.separator == " " or (self.separator == "\t" and not _has_tabs(line)):
            has_gap = "   " in line or "\t \t" in line if at else line.startswith(" ")
            if has_gap and len(cells) == self.width - 1:
                cells.insert(at, " ")
        elif len(cells) == self.width + 1 and cells[at : at + 2] == ["", ""]:
            cells[at : at + 2] = [self.separator]
        return cells


def split_cells(line: str, separator: str) -> list[str]:
    """Split a line into cells with no padding or quotes, leaving out empty ones at the end."""
    if separator == " " or (separator == "\t" and not _has_tabs(line)):
        line, separator = _BLANKS.sub(" ", line.strip(" \t")), " "
    cells = cells_of(line, separator)
    while cells and not cells[-1].strip(" \t"):
        cells.pop()
    return [cell.strip(" ") or cell[:1] for cell in cells]


def _has_tabs(line: str) -> bool:
    return "\t" in line.rstrip(" \t")


def find_roles(lines: Sequence[str], source: Source, choice: int | None) -> ColumnRoles | None:
    """Return the columns' roles in the sample lines, or None if they are not tokens and tags.

    `choice` is the index of the column to read, among two or more that hold tags.
    """
    separator, tagged, headings = _tagged_rows(lines, _is_tag)
    if 2 * len(tagged) < len(lines):
        # Indexes and offsets are numbers too, so numbers are the tags only if names are rare.
        _, numbered, _ = found = _tagged_rows(lines, is_tag_number)
        are_tokens = _mostly(lambda row: not is_tag_number(row[0]) or row[2:], numbered)
        if len(numbered) > 5 * len(tagged) and are_tokens:
            separator, tagged, headings = found
    if not tagged:
        return None
    # A type may hold spaces, and O never does.
    outside = [row for row in tagged if row[-1] == "O"]
    width = Counter(map(len, outside or tagged)).most_common(1)[0][0]
    rows = [row[:width] for row in tagged if len(row) == width or (row[width:] and outside)]
    columns = list(zip(*rows, strict=True))
    if source.options.columns:
        token, tag = (number - 1 for number in source.options.columns)
        if token == tag or max(token, tag) >= width:
            cause = f"the file has {width} columns, so {token + 1},{tag + 1} is not a pair of them"
            raise source.error(None, cause, f"Correct {option('columns')}")
    else:
        headings = headings if len(headings) == width else []
        tag = _tag_column(columns, headings, source, choice)
        token = _token_column(columns, headings, tag)
    leading = [index for index in range(token) if index != tag and _are_ids(columns[index])]
    counters = [index for index in leading if _counts_up(columns[index])]
    sentence_ids = tuple(index for index in leading if _mostly_repeats(columns[index]))
    return ColumnRoles(separator, width, token, tag, sentence_ids, next(reversed(counters), None))


def _tagged_rows(
    lines: Sequence[str], is_tag: Callable[[str], bool]
) -> tuple[str, list[list[str]], list[str]]:
    """The separator, the rows that hold a tag, and the row above the first of them."""

    def fits(cells: list[str]) -> bool:
        return sum(map(bool, cells)) > 1 and any(is_tag(cell.strip()) for cell in cells)

    separator, _ = choose_delimiter(lines, fits, _SEPARATORS)
    if separator in " \t" and any(map(_has_tabs, lines)):
        # Tabs and spaces may be mixed, or pad the columns.
        separator = max("\t ", key=lambda own: _agreement([split_cells(x, own) for x in lines]))
    rows = [split_cells(line, separator) for line in lines]
    tagged = [at for at, row in enumerate(rows) if fits(row)]
    headings = [cell.lower() for cell in rows[tagged[0] - 1]] if tagged and tagged[0] else []
    return separator, [rows[at] for at in tagged], headings


def _agreement(rows: Sequence[list[str]]) -> int:
    """How many rows have the commonest width."""
    return max(Counter(map(len, rows)).values())


def _tag_column(
    columns: Sequence[Column], headings: Sequence[str], source: Source, choice: int | None
) -> int:
    found = [index for index, column in enumerate(columns) if _mostly(_is_tag, column)]
    tags = {index: {parse_tag(cell) or OUTSIDE for cell in columns[index]} for index in found}
    signs: list[Callable[[int], bool]] = [
        lambda index: bool(headings) and headings[index] in TAG_HEADINGS,
        lambda index: index > 0,
        lambda index: not any(tag.label in _PHRASE_TYPES for tag in tags[index]),
        lambda index: OUTSIDE in tags[index],  # Word boundaries and parts of speech have no O.
        lambda index: tags[index] != {OUTSIDE},
    ]
    if choice is not None:
        if len(found := [index for index in found if index]) < 2:
            cause = "it does not have a column of gold tags and then one of predicted tags"
            raise source.error(None, cause, "Give the predictions as a second file")
        return found[choice]
    for sign in signs:
        found = [index for index in found if sign(index)] or found
    if len({columns[index] for index in found}) > 1:
        numbers = " and ".join(str(index + 1) for index in found)
        example = f"{_token_column(columns, headings, found[-1]) + 1},{found[-1] + 1}"
        raise source.error(
            None,
            f"columns {numbers} each hold tags",
            f"Name the token's column and the tag's with {option('columns', example)}",
        )
    return found[-1] if found else len(columns) - 1


def _token_column(columns: Sequence[Column], headings: Sequence[str], tag: int) -> int:
    others = [index for index in range(len(columns)) if index != tag]
    named = [index for index in others if headings and headings[index] in TOKEN_HEADINGS]
    unnamed = [index for index in others if not _are_ids(columns[index])]
    return (named or unnamed or others[-1:])[0]


def _is_tag(cell: str) -> bool:
    return parse_tag(cell.rstrip()) is not None


def _mostly(test: Callable[[Any], object], items: Sequence[Any]) -> bool:
    return 2 * sum(map(bool, map(test, items))) > len(items)


def _are_ids(column: Column) -> bool:
    """Whether a column holds the likes of `7`, `s12` or `Sentence: 3`, or repeats a file's name."""
    if all(map(_IDENTIFIER.fullmatch, column)) or _counts_up(column):
        return True
    return _mostly_repeats(column) and all(len(cell) > 2 for cell in column)


def _mostly_repeats(column: Column) -> bool:
    return 2 * sum(below in (above, "") for above, below in pairwise(column)) >= len(column)


def _counts_up(column: Column) -> bool:
    numbers = [int(cell) for cell in column if is_tag_number(cell)]
    return 2 * sum(below == above + 1 for above, below in pairwise(numbers)) >= len(column)
