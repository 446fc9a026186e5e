"""The one reader of tables, for word lists, annotated columns and raw text alike."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from latticener.files import MAX_LINE_LENGTH

DELIMITERS = "\t,;|，；"
NO_ROW = re.compile(r'(?:"?sep=."?|```\w*)\s*')  # A hint for Excel, or a chat's code fence
TOP_ROWS, MOST_TITLES = 20, 6
MAX_LINES_IN_CELL = 100_000  # So that a quote that never closes does not take the file with it

# A number, a date or a link: what a column may hold, but neither a heading nor a text.
_VALUE = re.compile(r"[-+]?\d[\d\s.,:/+%TZ年月日万-]*|(?:https?://|www\.)[!-~]+")

Cells = list[str]
Test = Callable[[Cells], bool]

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))


class Row(NamedTuple):
    line: int
    cells: list[Any]


def choose_delimiter(sample: Sequence[str], fits: Test, among: str = DELIMITERS) -> tuple[str, int]:
    """The first delimiter that cuts the most lines into cells that fit, and how many those are."""

    def count(delimiter: str) -> int:
        rows = (cells_of(line, delimiter) for line in sample if delimiter in line)
        return sum(len(cells) > 1 and fits(cells) for cells in rows)

    return max(((delimiter, count(delimiter)) for delimiter in among), key=lambda pair: pair[1])


def cells_of(line: str, delimiter: str) -> list[str]:
    """Split one line. A quotation mark that CSV does not allow there is text."""
    if '"' in line:
        with suppress(csv.Error):
            return _parse([line], delimiter)
    return line.rstrip("\r\n").split(delimiter)


def read_rows(lines: Iterable[str], delimiter: str, padded: bool = False) -> Iterator[Row]:
    """As `cells_of`, but a quoted cell may run over lines, which come with their ends.

    If the table is `padded`, the spaces after a delimiter are no part of a cell.
    """
    unread, waiting = enumerate(lines, 1), deque[tuple[int, str]]()

    def next_line() -> tuple[int, str] | None:
        return waiting.popleft() if waiting else next(unread, None)

    def continued(line: str, taken: list[tuple[int, str]]) -> Iterator[str]:
        yield line
        while len(taken) < MAX_LINES_IN_CELL and (following := next_line()):
            taken.append(following)
            yield following[1]

    while current := next_line():
        (number, line), cells = current, []
        if '"' in line or (padded and f"{delimiter} " in line):
            taken: list[tuple[int, str]] = []
            try:
                cells = _parse(continued(line, taken), delimiter, padded)
            except csv.Error:
                waiting.extendleft(reversed(taken))
        yield Row(number, cells or line.rstrip("\r\n").split(delimiter))


def is_value(cell: str) -> bool:
    return bool(_VALUE.fullmatch(cell))


def find_header(rows: Sequence[Cells], is_header: Test, is_data: Test) -> int | None:
    """The first of the top rows that `is_header`, or that has a word above a column of values."""
    data_above = 0
    for at, row in [(at, row) for at, row in enumerate(rows) if any(row)][: MOST_TITLES + 1]:
        if data_above < 2 and is_header(row):  # A title may look like data, if it ends in a year.
            return at
        data_above += is_data(row)
        if not data_above and sum(map(bool, row)) > 1:
            for column, cell in enumerate(row):
                below = [r[column] for r in rows[at + 1 : at + TOP_ROWS] if any(r[column:][:1])]
                if (
                    cell[:1].isalpha()
                    and not cell.isupper()
                    and below[1:]
                    and all(map(is_value, below))
                ):
                    return at
    return None


def _parse(lines: Iterable[str], delimiter: str, padded: bool = False) -> list[str]:
    return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=padded, strict=True))
