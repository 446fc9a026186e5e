"""Excel's workbooks, as rows."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

from latticener.errors import InputError
from latticener.files.tables import Row

SUFFIXES = ".xlsx", ".xlsm", ".xls", ".ods"
MAX_UNPACKED_BYTES = 2**31


def is_workbook(stream: io.BufferedReader, suffix: str) -> bool:
    """Many a program saves CSV under the name of a workbook."""
    head = stream.peek()
    is_container = head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
    return is_container and (suffix in SUFFIXES or b"xl/workbook" in head)


def read_sheets(stream: io.BufferedReader, name: str) -> Iterator[tuple[str, Iterator[Row]]]:
    """The name and the rows of each sheet that is visible and not empty."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    content = io.BytesIO(stream.read())
    try:
        parts = zipfile.ZipFile(content).infolist() if zipfile.is_zipfile(content) else []
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            cause = f"the workbook unpacks to over the limit of {MAX_UNPACKED_BYTES:,} bytes"
            raise InputError(cause, "Save it as CSV UTF-8", path=name)
        content.seek(0)
        workbook = CalamineWorkbook.from_filelike(content)
        for about in workbook.sheets_metadata:
            shown = about.visible == SheetVisibleEnum.Visible
            if shown and (sheet := workbook.get_sheet_by_name(about.name)).start:
                rows = enumerate(sheet.iter_rows(), 1)
                yield about.name, (Row(line, list(map(_value, cells))) for line, cells in rows)
    except (CalamineError, zipfile.BadZipFile) as error:
        cause = f"the workbook cannot be read ({error})"
        raise InputError(cause, "Save it again, with no password", path=name) from error


def _value(cell: Any) -> Any:
    """As JSON can hold it. Excel keeps whole numbers as floats."""
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else cell
    return cell if isinstance(cell, str | int) else str(cell)
