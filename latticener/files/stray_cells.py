"""calamine sets aside 32 bytes for each cell of a sheet's whole rectangle, empty or not.

One stray cell far away makes that gigabytes, so such a sheet is drawn together before it is read.
"""

import io
import re
import zipfile
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from latticener.errors import InputError

# A rectangle is read as it is up to the first size, or while one cell in so many holds something.
FREE_CELLS, SPARSENESS = 2**22, 8
MAX_CELLS = 2**25  # For one that is still that sparse with no empty row or column

_CELL = re.compile(rb"""(<(?:\w+:)?c\s(?:[^<>]*?\s)?r=["'])([A-Z]{1,3})(\d{1,9})([^<>]*+)>""")
_EMPTY_CELL = rb"<table:table-cell\b[^<>]*/>\s*"
_ODS_ROWS = re.compile(
    rb'(rows-repeated=")\d{4,}(?="[^<>]*>\s*(?:%b)*+</table:table-row>)' % _EMPTY_CELL
)
_ODS_COLUMNS = re.compile(rb'(columns-repeated=")\d{3,}(?="[^<>]*/>\s*<table:table-cell)')


class Layout(NamedTuple):
    """Where the rows and the columns of a sheet that was drawn together stood, from 0."""

    rows: list[int]
    columns: list[int]


def drawn_together(
    archive: zipfile.ZipFile, sheets: Mapping[str, str], name: str
) -> tuple[bytes | None, dict[str, Layout]]:
    """A copy of the workbook if it needs one, and the layouts. `sheets` gives each one's part."""
    parts, layouts = {}, {}
    for sheet, part in sheets.items():
        if layout := _layout(xml := archive.read(part), name):
            parts[part], layouts[sheet] = _moved(xml, layout), layout
    if "content.xml" in archive.namelist():  # ODS counts its empty cells, so the counts are cut.
        xml = archive.read("content.xml")
        cut = _ODS_COLUMNS.sub(rb"\g<1>100", _ODS_ROWS.sub(rb"\g<1>1000", xml))
        parts |= {"content.xml": cut} if cut != xml else {}
    if not parts:
        return None, {}
    with zipfile.ZipFile(content := io.BytesIO(), "w") as copy:
        for part in dict.fromkeys(archive.namelist()):
            copy.writestr(part, parts.get(part) or archive.read(part))
    return content.getvalue(), layouts


@cache
def column_number(letters: bytes) -> int:
    """0 for A."""
    return sum(26**n * (letter - ord("@")) for n, letter in enumerate(reversed(letters))) - 1


def _letters(number: int) -> bytes:
    return (_letters(number // 26 - 1) if number > 25 else b"") + bytes([ord("A") + number % 26])


def _layout(xml: bytes, name: str) -> Layout | None:
    rows, columns, count = set(), set(), 0
    for cell in _CELL.finditer(xml):
        if not cell[4].endswith(b"/"):  # It holds more than a style.
            rows.add(int(cell[3]) - 1)
            columns.add(column_number(cell[2]))
            count += 1
    if not count or (max(rows) + 1) * (max(columns) + 1) <= max(FREE_CELLS, SPARSENESS * count):
        return None
    if len(rows) * len(columns) > max(MAX_CELLS, SPARSENESS * count):
        cause = f"a sheet's few cells are scattered over more than the limit of {MAX_CELLS:,}"
        raise InputError(cause, "Copy the text to a new workbook", path=name)
    return Layout(sorted(rows), sorted(columns))


def _moved(xml: bytes, layout: Layout) -> bytes:
    rows = {row: n for n, row in enumerate(layout.rows)}
    columns = {column: _letters(n) for n, column in enumerate(layout.columns)}

    def moved(cell: re.Match[bytes]) -> bytes:
        if cell[4].endswith(b"/"):
            return b""
        place = columns[column_number(cell[2])], rows[int(cell[3]) - 1] + 1
        return b"%b%b%d%b>" % (cell[1], *place, cell[4])

    return _CELL.sub(moved, xml)
