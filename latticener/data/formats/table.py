"""A table as records: for raw text, and for labels that stand in one cell beside their text."""

import ast
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

from latticener.data.formats import keys
from latticener.data.formats.json_values import JsonRecord
from latticener.data.source import Source, quoted
from latticener.files import tables
from latticener.text.schemes import parse_tag

TAG_GAP = re.compile(r"[\x02 ]+")  # PaddleNLP parts tokens and tags with U+0002.
SAMPLE_ROWS = 100

_OTHER_HEADINGS = re.compile(
    "id|url|title|date|tokens|labels?|(?:ner_)?tags|序号|编号|标题|日期|时间"
)
_NO_HEADING = re.compile(r"[，。！]|.{30}")
_SWALLOWED_ROW = re.compile(r"\n(?:[^\n\t]*+\t|\d+[,;])")
_LIST = re.compile(r"""\s*\[\s*(?:[\[({'"\]]|\d+,)""")
_DICT = re.compile(r"""\s*\{\s*['"}]""")


class Table(NamedTuple):
    """`top` is the first of the `records`. A column with no heading goes by its number."""

    header: list[str]
    top: list[JsonRecord]
    records: Iterator[JsonRecord]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(chain(*(record for _, record in self.top)))) or self.header


def as_table(rows: Iterator[tables.Row], source: Source) -> Table:
    """An empty row is a record only in a single column, where it is an empty cell."""
    above = list(islice(rows, SAMPLE_ROWS))
    shown = [[str(cell).strip() for cell in cells] for _, cells in above]
    at = _find_header(shown, source)
    if at and any(map(any, shown[:at])):
        source.warn(above[0].line, "skipped what stands above the header")
    header: list[str] = []
    for number, name in enumerate(() if at is None else shown[at], 1):
        header.append(name if name and name not in header else f"{name} {number}".strip())
    is_wide = len(header) > 1 or (not header and any(row[1:] for row in shown))
    # A stray cell far to the right must not give each record thousands of empty fields.
    used = {n for row in shown[at or 0 :] for n, cell in enumerate(row) if cell}
    headings = {n: name for n, name in enumerate(header) if n in used}
    records = (
        (line, _named(cells, headings, len(header), line, source))
        for line, cells in chain(above[0 if at is None else at + 1 :], rows)
        if not is_wide or any(str(cell).strip() for cell in cells)
    )
    top = list(islice(records, SAMPLE_ROWS))
    return Table(header, top, chain(top, records))


def delimited_rows(lines: Iterator[str], source: Source, usual: str = ",") -> Iterator[tables.Row]:
    """The header shows the delimiter. With none, it is the one that most lines hold."""
    top = ["\n" if tables.NO_ROW.fullmatch(line) else line for line in islice(lines, SAMPLE_ROWS)]
    filled, among = [line for line in top if line.strip()], usual + "\t,;|"
    titles, is_header = filled[: tables.MOST_TITLES + 1], partial(_is_header, source)
    delimiter, count = tables.choose_delimiter(titles, is_header, among)
    if not count:
        delimiter, count = tables.choose_delimiter(filled, any, among)
        is_lone = any(is_header([line.strip('" \n')]) for line in titles)
        if is_lone or 2 * count < len([*tables.read_rows(filled, delimiter)]):
            delimiter = "\uffff"  # There is one column, and its commas are text.
    header = next((row for line in titles if is_header(row := line.split(delimiter))), [])
    is_padded = bool(header[1:]) and all(cell.startswith(" ") for cell in header[1:])
    return tables.read_rows(chain(top, lines), delimiter, is_padded)


def labelled_records(text: str, source: Source) -> list[JsonRecord]:
    """The rows of a table that has a column of span lists or of tag sequences, if it is one."""
    scratch = Source(source.path, source.options)
    table = as_table(delimited_rows(io.StringIO(text), scratch), scratch)
    cells = (item for _, record in table.top for item in record.items() if len(record) > 1)
    column = next((key for key, cell in cells if _holds_labels(parsed_cell(cell))), None)
    records = []
    for line, written in table.records if column else ():
        record = {key: parsed_cell(cell) for key, cell in written.items()}
        if isinstance(labels := record.get(column or ""), str) and _LIST.search(labels):
            cause = f"{quoted(labels)} is not a valid list"
            source.faults.append(source.error(line, cause, "Write it as JSON"))
        elif table.header:
            records.append((line, record))
        else:
            content = written.get(str(int(column or 0) - 1 or 2))
            records.append((line, {"text": content, "labels": labels}))
    source.flaws += scratch.flaws if column else ()
    return records


def _find_header(rows: list[list[str]], source: Source) -> int | None:
    """It holds the name that the user gave, or else lies no lower than the first full row."""
    named, top = set(keys.text_keys(source)), rows[: tables.TOP_ROWS]
    for at, row in enumerate(top):
        if any(cell in named and not cell.isdecimal() for cell in row):
            return at
    width = max((sum(map(bool, row)) for row in top), default=0)
    full = (
        at for at, row in enumerate(top) if sum(map(bool, row)) == width and not _holds_value(row)
    )
    first_full = next(full, len(top))
    possible = top[: first_full + 1]
    found = tables.find_header(
        rows, lambda row: row in possible and _is_header(source, row), _holds_value
    )
    is_unsure = found is None or found > first_full
    if is_unsure and named == {"*"} and top[first_full + 1 :] and _may_head(possible, width):
        remedy = "If there is none, give the columns' numbers, as in text=1,2"
        source.warn(None, f"{quoted(possible[-1])} was read as the header. {remedy}")
        return first_full
    return found


def _may_head(rows: list[list[str]], width: int) -> bool:
    """The last is a row of short words, and any above it are titles."""
    *above, last = rows
    are_titles = all(sum(map(bool, row)) < min(2, width) for row in above)
    return are_titles and not any(map(_NO_HEADING.search, last))


def _is_header(source: Source, cells: list[str]) -> bool:
    names = [name.lower() for cell in cells if (name := cell.strip()) and not name.isdecimal()]
    has_text = keys.find(dict.fromkeys(names, "text"), "text", str, source)
    has_other = names[1:] and any(map(_OTHER_HEADINGS.fullmatch, names))
    return bool(has_text or (has_other and not _holds_value(names)))


def _holds_value(cells: list[str]) -> bool:
    return any(map(tables.is_value, cells))


def _named(
    cells: list[Any], headings: dict[int, str], width: int, line: int, source: Source
) -> dict[str, Any]:
    if width and source.format != "xlsx" and any(cell != "" for cell in cells[width:]):
        source.warn(line, "a row has more cells than the header. Quote any text that holds commas")
    if any(isinstance(cell, str) and _SWALLOWED_ROW.search(cell) for cell in cells):
        source.warn(line, "a cell in quotes holds what look like more rows. Look for a stray quote")
    beyond = {str(n + 1): cell for n, cell in enumerate(cells) if n not in headings and cell != ""}
    return {name: cells[n] if n < len(cells) else "" for n, name in headings.items()} | beyond


def parsed_cell(cell: str) -> Any:
    """Label Studio writes a list as JSON, and pandas as Python does."""
    for parse in (json.loads, ast.literal_eval) if _LIST.match(cell) or _DICT.match(cell) else ():
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return json.loads(json.dumps(parse(cell.strip())))
    return cell


def _holds_labels(cell: Any) -> bool:
    if isinstance(cell, dict):  # Names by their types, as a language model gives them
        return bool(cell) and all(isinstance(names, list) for names in cell.values())
    items = TAG_GAP.split(cell.strip()) if isinstance(cell, str) else cell
    if items and all(isinstance(item, list | dict) for item in items):
        return True
    return len(items) > 1 and all(type(item) is int or parse_tag(str(item)) for item in items)
