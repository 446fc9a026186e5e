"""From the cells that a workbook stores to the rows that its user sees."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from latticener.files.tables import Row

MOST_EMPTY_ROWS = 1000  # More in a row are no blanks in the data, but the way to a stray cell.

Place = tuple[int, int]  # A row and a column, from 0


class StoredSheet(NamedTuple):
    """Rows and columns count from 0.

    Attributes:
        filled: the number of each row that holds something, and its cells by their columns.
        merges: the last row of each merged cell.
    """

    name: str
    filled: Iterator[tuple[int, dict[int, Any]]]
    merges: dict[Place, int]

    def rows(self) -> Iterator[Row]:
        """From column A, and with a merged cell in each of its rows."""
        merged, bottoms, following = dict[int, tuple[int, Any]](), self.merges, 0
        for last, stored in self.filled:
            for row in range(following if last - following < MOST_EMPTY_ROWS else last, last + 1):
                cells = {at: _value(cell) for at, cell in stored.items()} if row == last else {}
                merged = {at: above for at, above in merged.items() if row <= above[0]}
                merged |= {
                    at: (bottoms[row, at], cells[at]) for at in cells if (row, at) in bottoms
                }
                cells |= {at: cell for at, (_, cell) in merged.items()}
                yield Row(row + 1, [cells.get(at, "") for at in range(max(cells, default=0) + 1)])
            following = last + 1


def code_width(number_format: str) -> int:
    """6 for the format that shows 1 as 000001, and 0 for any of another kind."""
    return len(number_format) if re.fullmatch("00+", number_format) else 0


def padded(cell: Any, digits: int | None) -> Any:
    is_code = digits and isinstance(cell, float) and cell.is_integer()
    return f"{int(cell):0{digits}}" if is_code else cell


def _value(cell: Any) -> Any:
    """As JSON can hold it. Excel keeps whole numbers as floats, and an error has a `value`."""
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return cell if isinstance(cell, str | int | float) else str(getattr(cell, "value", cell))
