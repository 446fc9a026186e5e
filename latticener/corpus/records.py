"""A table as records: for raw text, and for labels that stand in one cell beside their text."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from latticener.corpus import keys
from latticener.corpus.json_values import JsonRecord
from latticener.corpus.source import Source
from latticener.files.tables import (
    SEPARATOR_LINE,
    TOP_ROWS,
    Row,
    choose_delimiter,
    find_header,
    read_rows,
)
from latticener.text.schemes import parse_tag

TAG_GAP = re.compile(r"[\x02 ]+")  # PaddleNLP parts tokens and tags with U+0002.
SAMPLE_ROWS = 100

_OTHER_HEADINGS = re.compile(
    r"id|title|date|tokens|labels?|(?:ner_)?tags|序号|编号|标题|日期|时间", re.IGNORECASE
)


def table_records(
    rows: Iterator[Row], source: Source
) -> tuple[list[str] | None, Iterator[JsonRecord]]:
    """The header if there is one, and the rows below it. Unnamed columns go by their number."""
    top = list(islice(rows, 2 * TOP_ROWS))
    shown = [[str(cell).strip() for cell in cells] for _, cells in top]
    at = find_header(shown, lambda cells: _is_header(cells, source), _holds_number)
    if at is not None and any(map(any, shown[:at])):
        source.warn(top[0].line, "skipped what stands above the header")
    names: list[str] = []
    for number, name in enumerate(() if at is None else shown[at], 1):
        names.append(name if name and name not in names else f"{name} {number}".strip())
    below = chain(top[0 if at is None else at + 1 :], rows)
    return names or None, ((line, _named(cells, names, line, source)) for line, cells in below)


def delimited_rows(lines: Iterator[str], source: Source, usual: str = ",") -> Iterator[Row]:
    """The header shows the delimiter. With none, it is the one that most lines hold."""
    top = [*islice(lines, SAMPLE_ROWS)]
    top = ["\n" if SEPARATOR_LINE.fullmatch(line) or line[:3] == "```" else line for line in top]
    filled, among = [line for line in top if line.strip()], f"{usual}\t,;|"
    delimiter, count = choose_delimiter(filled[:TOP_ROWS], lambda c: _is_header(c, source), among)
    if not count:
        delimiter, count = choose_delimiter(filled, any, among)
        is_lone = any(_is_header([line.strip('" \n')], source) for line in filled[:TOP_ROWS])
        if is_lone or count == 0:
            return read_rows(chain(top, lines), "\0")  # One column, whose commas are text.
    return (row for row in read_rows(chain(top, lines), delimiter) if row.cells != [""])


def labelled_records(text: str, source: Source) -> list[JsonRecord]:
    """The rows of a table that has a column of span lists or of tag sequences, if it is one."""
    scratch = Source(source.path, source.options)
    _, records = table_records(delimited_rows(iter(text.splitlines(True)), scratch), scratch)
    top = [(line, _parsed(record)) for line, record in islice(records, SAMPLE_ROWS)]
    listed = [key for _, record in top for key, cell in record.items() if _holds_labels(cell)]
    if not listed or len(top[0][1]) < 2:
        return []
    source.flaws += scratch.flaws
    parsed = chain(top, ((line, _parsed(record)) for line, record in records))
    if not listed[0].isdecimal():
        return [(line, record) for line, record in parsed if any(record.values())]
    text_key = str(int(listed[0]) - 1 or 2)
    return [(line, {"text": r.get(text_key), "labels": r.get(listed[0])}) for line, r in parsed]


def _is_header(cells: list[str], source: Source) -> bool:
    names = [cell.strip() for cell in cells]
    has_text = keys.find(
        {name: name for name in names if not name.isdecimal()}, "text", str, source
    )
    return bool(
        has_text or (sum(map(bool, names)) > 1 and any(map(_OTHER_HEADINGS.fullmatch, names)))
    )


def _holds_number(cells: list[str]) -> bool:
    return any(map(str.isdecimal, cells))


def _named(cells: list[Any], names: list[str], line: int, source: Source) -> dict[str, Any]:
    if names and any(cells[len(names) :]):
        source.warn(
            line, "a row has more cells than the header. Put quotes around text with commas"
        )
    record = dict.fromkeys(names, "")
    for number, cell in enumerate(cells, 1):
        if cell != "" or number <= len(names) or not names:
            record[names[number - 1] if number <= len(names) else str(number)] = cell
    return record


def _parsed(record: dict[str, str]) -> dict[str, Any]:
    """Label Studio writes a list as JSON, and pandas as Python does."""
    parsed: dict[str, Any] = dict(record)
    for key, cell in record.items():
        for parse in (json.loads, ast.literal_eval) if re.match(r"""\[[\[({'"\]]""", cell) else ():
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                parsed[key] = json.loads(json.dumps(parse(cell)))
                break
    return parsed


def _holds_labels(cell: Any) -> bool:
    items = TAG_GAP.split(cell.strip()) if isinstance(cell, str) else cell
    if items and all(isinstance(item, list | dict) for item in items):
        return True
    return len(items) > 1 and all(isinstance(item, str) and parse_tag(item) for item in items)
