"""Excel's workbooks, as rows."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from latticener.errors import InputError
from latticener.files.office import MAX_UNPACKED_BYTES, OLD_CONTAINER
from latticener.files.stored_sheets import Place, StoredSheet, code_width, padded
from latticener.files.stray_cells import Layout, column_number, drawn_together
from latticener.files.tables import Row

SUFFIXES = ".xlsx", ".xlsm", ".xls", ".ods"

_FORMATS = "xl/styles.xml", "{*}numFmts/*"
_STYLES = "xl/styles.xml", "{*}cellXfs/*"
_SHEETS = "xl/workbook.xml", "{*}sheets/*"
_TARGETS = "xl/_rels/workbook.xml.rels", "*"


def is_workbook(stream: io.BufferedReader, suffix: str) -> bool:
    """Many a program saves CSV under the name of a workbook."""
    head = stream.peek()
    is_container = head.startswith((b"PK\x03\x04", OLD_CONTAINER))
    return is_container and (suffix in SUFFIXES or b"xl/workbook" in head)


def read_sheets(stream: io.BufferedReader, name: str) -> Iterator[tuple[str, Iterator[Row]]]:
    """The name and the rows of each sheet that is visible and not empty."""
    content = stream.read()
    if content.startswith(OLD_CONTAINER):
        from latticener.files.old_workbooks import stored_sheets
    else:
        stored_sheets = _stored_sheets
    return ((sheet.name, sheet.rows()) for sheet in stored_sheets(content, name))


def _stored_sheets(content: bytes, name: str) -> Iterator[StoredSheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            cause = f"the workbook unpacks to over the limit of {MAX_UNPACKED_BYTES:,} bytes"
            raise InputError(cause, "Save it as CSV UTF-8", path=name)
        parts = archive.namelist()
        sheets = _sheet_parts(archive) if _SHEETS[0] in parts else {}
        digits = _padded_cells(archive, sheets) if _STYLES[0] in parts else {}
        copy, layouts = drawn_together(archive, sheets, name)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(copy or content))
        has_merges = "content.xml" not in parts  # calamine does not read those of ODS.
        for about in workbook.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=has_merges)
                if sheet.start:
                    merges = sheet.merged_cell_ranges if has_merges else []
                    filled = _filled_rows(
                        sheet, layouts.get(about.name), digits.get(about.name, {})
                    )
                    yield StoredSheet(
                        about.name, filled, {first: last[0] for first, last in merges}
                    )
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        ElementTree.ParseError,
        KeyError,
    ) as error:
        cause = f"the workbook cannot be read ({error})"
        raise InputError(cause, "Save it again, with no password", path=name) from error


def _filled_rows(
    sheet: Any, layout: Layout | None, digits: dict[Place, int]
) -> Iterator[tuple[int, dict[int, Any]]]:
    rows, columns = layout or (range(sheet.end[0] + 1), range(sheet.end[1] + 1))
    columns = columns[sheet.start[1] :]
    for row, stored in zip(rows, sheet.iter_rows(preserve_errors=True), strict=False):
        if stored.count("") < len(stored):
            cells = ((at, cell) for at, cell in zip(columns, stored, strict=False) if cell != "")
            yield row, {at: padded(cell, digits.get((row, at))) for at, cell in cells}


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
    widths = {str(n): code_width(code) for n, code in enumerate(styles) if code_width(code)}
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
