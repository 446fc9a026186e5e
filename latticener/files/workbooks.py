"""Excel's workbooks, as rows."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from latticener.errors import InputError
from latticener.files.stray_cells import Layout, column_number, drawn_together
from latticener.files.tables import Row

SUFFIXES = ".xlsx", ".xlsm", ".xls", ".ods"
MAX_UNPACKED_BYTES = 2**31
MOST_EMPTY_ROWS = 1000  # More in a row are no blanks in the data, but the way to a stray cell.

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
        sheets = _sheet_parts(archive) if archive and _SHEETS[0] in parts else {}
        digits = _padded_cells(archive, sheets) if archive and _STYLES[0] in parts else {}
        copy, layouts = drawn_together(archive, sheets, name) if archive else (None, {})
        (content := copy or content).seek(0)
        workbook = CalamineWorkbook.from_filelike(content)
        has_merges = "content.xml" not in parts  # calamine does not read those of ODS.
        for about in workbook.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=has_merges)
                if sheet.start:
                    merges = sheet.merged_cell_ranges if has_merges else []
                    cells = _filled_rows(sheet, layouts.get(about.name))
                    yield about.name, _rows(cells, merges, digits.get(about.name, {}))
    except (CalamineError, zipfile.BadZipFile, ElementTree.ParseError, KeyError) as error:
        cause = f"the workbook cannot be read ({error})"
        raise InputError(cause, "Save it again, with no password", path=name) from error


def _filled_rows(sheet: Any, layout: Layout | None) -> Iterator[tuple[int, dict[int, Any]]]:
    """The number of each row that holds something, and its cells by their columns, from 0."""
    rows, columns = layout or (range(sheet.end[0] + 1), range(sheet.end[1] + 1))
    columns = columns[sheet.start[1] :]
    for row, stored in zip(rows, sheet.iter_rows(preserve_errors=True), strict=False):
        if stored.count("") < len(stored):
            yield row, {at: cell for at, cell in zip(columns, stored, strict=False) if cell != ""}


def _rows(
    filled: Iterator[tuple[int, dict[int, Any]]],
    merges: list[tuple[Place, Place]],
    digits: dict[Place, int],
) -> Iterator[Row]:
    """Cells as the user sees them: from column A, and with a merged one in each of its rows."""
    bottoms, following = {first: last[0] for first, last in merges}, 0
    merged: dict[int, tuple[int, Any]] = {}
    for last, stored in filled:
        for row in range(following if last - following < MOST_EMPTY_ROWS else last, last + 1):
            own = stored if row == last else {}
            cells = {at: _value(cell, digits.get((row, at))) for at, cell in own.items()}
            merged = {at: above for at, above in merged.items() if row <= above[0]}
            merged |= {at: (bottoms[row, at], cells[at]) for at in own if (row, at) in bottoms}
            cells |= {at: cell for at, (_, cell) in merged.items()}
            yield Row(row + 1, [cells.get(at, "") for at in range(max(cells, default=0) + 1)])
        following = last + 1


def _value(cell: Any, digits: int | None) -> Any:
    """As JSON can hold it. Excel keeps whole numbers as floats, and an error has a `value`."""
    if isinstance(cell, float) and cell.is_integer():
        return f"{int(cell):0{digits}}" if digits else int(cell)
    return cell if isinstance(cell, str | int | float) else str(getattr(cell, "value", cell))


def _elements(archive: zipfile.ZipFile, part: str, path: str) -> list[ElementTree.Element]:
    return ElementTree.fromstring(archive.read(part)).findall(path)


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Where in the archive each sheet lies."""
    targets = {own.get("Id"): own.get("Target", "") for own in _elements(archive, *_TARGETS)}
    spelt, parts = {part.lower(): part for part in archive.namelist()}, {}
    for sheet in _elements(archive, *_SHEETS):
        for target in (targets.get(own, "") for key, own in sheet.items() if key.endswith("}id")):
            if part := spelt.get(posixpath.join("/xl", target)[1:].lower()):
                parts[sheet.attrib["name"]] = part
    return parts


def _padded_cells(archive: zipfile.ZipFile, sheets: dict[str, str]) -> dict[str, dict[Place, int]]:
    """By sheet, the width of each code that is stored as 1 and shown as 000001.

    calamine does not give the formats of numbers.
    """
    codes = {
        own.get("numFmtId"): own.get("formatCode", "") for own in _elements(archive, *_FORMATS)
    }
    styles = [codes.get(own.get("numFmtId"), "") for own in _elements(archive, *_STYLES)]
    widths = {str(n): len(code) for n, code in enumerate(styles) if re.fullmatch("00+", code)}
    return {
        sheet: {
            place_of(cell.attrib["r"]): width
            for cell in _elements(archive, part, ".//{*}c[@r][@s]")
            if (width := widths.get(cell.attrib["s"]))
        }
        for sheet, part in (sheets.items() if widths else ())
    }


def place_of(reference: str) -> Place:
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :]) - 1, column_number(letters.encode())
