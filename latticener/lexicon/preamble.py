"""Finds the titles and the header that stand above the entries of a word list."""

from latticener.lexicon.fields import KnownTags, column_headed, is_number

Row = list[str]


def find_preamble(rows: list[Row], after_gap: list[bool], known: KnownTags) -> tuple[int, Row]:
    """Return how many of a file's first `rows` are not entries, and the header if there is one.

    after_gap: for each row, whether it opens the file or follows an empty line.
    """
    has_fields = [any(is_number(cell) or cell in known for cell in row[1:]) for row in rows]
    for place, row in enumerate(rows):
        # A title may end in a year, so one row with a field does not rule out a plain header.
        fields_above, below = sum(has_fields[:place]), rows[place + 1 :]
        if (fields_above <= 1 and _is_plain_header(row)) or (
            not fields_above and not has_fields[place] and _is_header(row, below, after_gap[place])
        ):
            return place + 1, row

    # With no header, a title shows by the gap between it and an unbroken run of full rows.
    titles = has_fields.index(True) if any(has_fields) else 0
    if titles and after_gap[titles] and not after_gap[-1] and all(has_fields[titles:]):
        return titles, []
    return 0, []


def _is_plain_header(row: Row) -> bool:
    headings = {column_headed(cell) for cell in row if cell}
    return len(headings) > 1 and None not in headings


def _is_header(row: Row, below: list[Row], after_gap: bool) -> bool:
    headings = [column_headed(cell) for cell in row if cell]
    if not below:
        return False
    if len(headings) == 1:
        return after_gap and headings == ["word"] and not any(below[0][1:])
    if "frequency" in headings[1:] or "tag" in headings[1:] or sum(map(bool, headings)) > 1:
        return True
    # Headings of the user's own show by standing, as text, above a column of numbers.
    return len(below) > 1 and any(
        cell[:1].isalpha()
        and not cell.isupper()
        and all(len(other) == len(row) and is_number(other[index]) for other in below)
        for index, cell in enumerate(row)
    )
