"""Writing rows for a spreadsheet, as CSV or as a workbook. Text stays text."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO, TextIO

from latticener.errors import InputError, import_extra

# Excel's own limits
MAX_ROWS, MAX_COLUMNS, MAX_CELL, MAX_WHOLE_NUMBER = 2**20, 2**14, 2**15 - 1, 10**15

_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@－＝＋＠](?![0-9.]*\Z)")
# What XML cannot hold is written as _x000B_, and so is the start of any text that looks so.
_ESCAPED = re.compile(r"[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")

Rows = Iterable[Sequence[Any]]


def write_delimited(header: Sequence[str], rows: Rows, file: TextIO, delimiter: str = ",") -> None:
    file.write("\ufeff")  # Without it, Excel reads the file in the system's encoding.
    writer = csv.writer(
        file, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n"
    )
    writer.writerow(map(_harmless, header))
    writer.writerows(map(_harmless, row) for row in rows)


def write_workbook(header: Sequence[str], rows: Rows, file: BinaryIO) -> None:
    """Rows that one sheet cannot hold go on in the next, and a long cell at its row's end."""
    if len(header) > MAX_COLUMNS:
        raise InputError(f"a sheet holds only {MAX_COLUMNS:,} columns", "Write .jsonl instead")
    openpyxl = import_extra("openpyxl", "office")
    workbook = openpyxl.Workbook(write_only=True)

    def append(sheet: Any, row: Sequence[Any]) -> None:
        pieces = list(map(_pieces, row))
        values = [own[0] for own in pieces] + [piece for own in pieces for piece in own[1:]]
        cells = [openpyxl.cell.WriteOnlyCell(sheet, value) for value in values]
        for cell in (own for own in cells if isinstance(own.value, str)):
            cell.data_type = "s"  # Or =1+1 would be a formula, and #N/A an error.
        sheet.append(cells)

    def new_sheet() -> Any:
        sheet = workbook.create_sheet(f"Sheet{len(workbook.worksheets) + 1}")
        sheet.freeze_panes = "A2"
        append(sheet, header)
        return sheet

    sheet, content = new_sheet(), io.BytesIO()
    try:
        for number, row in enumerate(rows):
            if number and number % (MAX_ROWS - 1) == 0:
                sheet = new_sheet()
            append(sheet, row)
    finally:
        workbook.save(content)  # Only this removes openpyxl's temporary files.
    file.write(content.getbuffer())


def _pieces(value: Any) -> list[Any]:
    """What a cell can hold as it is, or else its text in as many pieces as it needs."""
    if value is None or (isinstance(value, int | float) and _is_exact(value)):
        return [value]
    text = str(_flat(value)).encode(errors="backslashreplace").decode()
    escaped = _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if len(escaped.encode("utf-16-le")) <= 2 * MAX_CELL:
        return [escaped]
    return _pieces(text[: len(text) // 2]) + _pieces(text[len(text) // 2 :])


def _is_exact(number: float) -> bool:
    """Excel would round the 18 digits of an identity number."""
    return abs(number) < MAX_WHOLE_NUMBER if isinstance(number, int) else math.isfinite(number)


def _flat(value: Any) -> Any:
    is_nested = isinstance(value, list | tuple | dict)
    return json.dumps(value, ensure_ascii=False) if is_nested else value


def _harmless(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else _flat(value)
