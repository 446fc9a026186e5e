"""Excel's workbooks, as rows."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from latticener.errors import InputError
from latticener.files.tables import Row

SUFFIXES = ".xlsx", ".xlsm", ".xls", ".ods"
MAX_UNPACKED_BYTES = 2**31

_FORMATS = "xl/styles.xml", "{*}numFmts/*"
_STYLES = "xl/styles.xml", "{*}cellXfs/*"
_SHEETS = "xl/workbook.xml", "{*}sheets/*"
_TARGETS = "xl/_rels/workbook.xml.rels", "*"

Place = tuple[int, int]  # A row and a column, from 0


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
        archive = zipfile.ZipFile(content) if zipfile.is_zipfile(content) else None
        if archive and sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            cause = f"the workbook unpacks to over the limit of {MAX_UNPACKED_BYTES:,} bytes"
            raise InputError(cause, "Save it as CSV UTF-8", path=name)
        parts = archive.namelist() if archive else []
        digits = _padded_cells(archive) if archive and "xl/styles.xml" in parts else {}
        content.seek(0)
        workbook = CalamineWorkbook.from_filelike(content)
        has_merges = "content.xml" not in parts  # calamine does not read those of ODS.
        for about in workbook.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=has_merges)
                if sheet.start:
                    merges = sheet.merged_cell_ranges if has_merges else []
                    yield about.name, _rows(sheet, merges, digits.get(about.name, {}))
    except (CalamineError, zipfile.BadZipFile, ElementTree.ParseError, KeyError) as error:
        cause = f"the workbook cannot be read ({error})"
        raise InputError(cause, "Save it again, with no password", path=name) from error


def _rows(sheet: Any, merges: list[tuple[Place, Place]], digits: dict[Place, int]) -> Iterator[Row]:
    """Cells as the user sees them: from column A, and with a merged one in each of its rows."""
    bottoms = {first: last[0] for first, last in merges}
    merged: dict[int, tuple[int, Any]] = {}
    for row, stored in enumerate(sheet.iter_rows(preserve_errors=True)):
        cells = [""] * sheet.start[1] + stored if row >= sheet.start[0] else []
        for column, cell in enumerate(cells):
            bottom, above = merged.get(column, (-1, ""))
            cells[column] = above if row <= bottom else _value(cell, digits.get((row, column)))
            if (row, column) in bottoms:
                merged[column] = bottoms[row, column], cells[column]
        yield Row(row + 1, cells)


def _value(cell: Any, digits: int | None) -> Any:
    """As JSON can hold it. Excel keeps whole numbers as floats, and an error has a `value`."""
    if isinstance(cell, float) and cell.is_integer():
        return f"{int(cell):0{digits}}" if digits else int(cell)
    return cell if isinstance(cell, str | int | float) else str(getattr(cell, "value", cell))


def _padded_cells(archive: zipfile.ZipFile) -> dict[str, dict[Place, int]]:
    """By sheet, the width of each code that is stored as 1 and shown as 000001.

    calamine does not give the formats of numbers.
    """

    def elements(part: str, path: str) -> list[ElementTree.Element]:
        return ElementTree.fromstring(archive.read(part)).findall(path)

    codes = {own.get("numFmtId"): own.get("formatCode", "") for own in elements(*_FORMATS)}
    styles = [codes.get(own.get("numFmtId"), "") for own in elements(*_STYLES)]
    widths = {str(n): len(code) for n, code in enumerate(styles) if re.fullmatch("00+", code)}
    targets = {own.get("Id"): own.get("Target", "") for own in elements(*_TARGETS)}
    found: dict[str, dict[Place, int]] = {}
    for sheet in elements(*_SHEETS) if widths else ():
        [target] = (targets[value] for key, value in sheet.items() if key.endswith("}id"))
        part = target[1:] if target.startswith("/") else f"xl/{target}"
        cells = elements(part, ".//{*}c[@r][@s]")
        found[sheet.attrib["name"]] = {
            _place(cell.attrib["r"]): width
            for cell in cells
            if (width := widths.get(cell.attrib["s"]))
        }
    return found


def _place(reference: str) -> Place:
    letters = reference.rstrip("0123456789")
    column = sum(26**n * (ord(letter) - ord("@")) for n, letter in enumerate(reversed(letters)))
    return int(reference[len(letters) :]) - 1, column - 1
