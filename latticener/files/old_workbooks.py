"""Excel's old .xls. calamine would set aside a gigabyte for a sheet with one stray cell."""

import io
import struct
from collections.abc import Iterator
from typing import Any

import xlrd

from latticener.errors import InputError
from latticener.files.stored_sheets import StoredSheet, code_width, padded


def stored_sheets(content: bytes, name: str) -> Iterator[StoredSheet]:
    try:
        book = xlrd.open_workbook(
            file_contents=content,
            logfile=io.StringIO(),
            formatting_info=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,  # What many exporters write, and Excel opens
        )
    except (
        xlrd.XLRDError,
        xlrd.compdoc.CompDocError,
        struct.error,
        LookupError,
        ValueError,
        AssertionError,
    ) as error:
        cause = f"the workbook cannot be read ({error})"
        raise InputError(cause, "Save it again, with no password", path=name) from error
    for sheet in (own for own in book.sheets() if own.nrows and not own.visibility):
        merges = {(top, left): below - 1 for top, below, left, _ in sheet.merged_cells}
        rows = ((row, _cells(book, sheet, row)) for row in range(sheet.nrows))
        yield StoredSheet(sheet.name, (own for own in rows if own[1]), merges)


def _cells(book: Any, sheet: Any, row: int) -> dict[int, Any]:
    filled = (at for at, value in enumerate(sheet.row_values(row)) if value != "")
    return {at: _value(book, sheet.cell(row, at)) for at in filled}


def _value(book: Any, cell: Any) -> Any:
    value = cell.value
    match cell.ctype:
        case xlrd.XL_CELL_DATE if 0 <= value < 2_958_466:  # Up to the year 9999
            moment = xlrd.xldate_as_datetime(value, book.datemode)
            return moment.time() if value < 1 else moment if value % 1 else moment.date()
        case xlrd.XL_CELL_BOOLEAN:
            return bool(value)
        case xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code.get(value, "#N/A")
        case xlrd.XL_CELL_NUMBER if value.is_integer():
            shown = book.format_map.get(book.xf_list[cell.xf_index].format_key)
            return padded(value, shown and code_width(shown.format_str or ""))
    return value
