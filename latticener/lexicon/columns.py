"""Word lists that are tables: their delimiter, their header, and what each column holds."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest

from latticener.config.lexicon import Column
from latticener.files.tables import (
    DELIMITERS,
    MOST_TITLES,
    TOP_ROWS,
    Row,
    Test,
    choose_delimiter,
    find_header,
    read_rows,
)
from latticener.lexicon.fields import Fields, KnownTags, column_headed, is_number

_PROSE = re.compile(r" |(?:Inc|Ltd|LLC)\b", re.IGNORECASE)
_MOST_TAGS = 50  # A column with more values than this, and few repeats, holds notes.


def delimiter_of(sample: list[str], is_told: bool, known: KnownTags) -> str:
    """The mark that parts most lines into fields, or else the tab, which no word holds."""
    readings: list[tuple[Test, str]] = [
        (lambda cells: _has_field(cells, known), DELIMITERS + ":：/" * (len(sample) > 1)),
        # Whatever follows is then a tag of the user's own, but `Apple, Inc.` is prose.
        (
            lambda cells: is_told or not _PROSE.match(cells[-1]),
            DELIMITERS if is_told else "\t,;|",
        ),
    ]
    for fits, marks in readings:
        delimiter, count = choose_delimiter(sample, fits, marks)
        rows = [cells for _, cells in read_rows(sample, delimiter)]
        if 2 * count > len(rows) or any(_is_header(cells, known) for cells in rows[:TOP_ROWS]):
            return delimiter
    return "\t"


def find_preamble(rows: Sequence[Row], known: KnownTags) -> tuple[int, list[str]]:
    """How many rows are titles or the header, and the header's cells."""
    top = [cells if cells[1:] else cells[0].split() for _, cells in rows[: 2 * TOP_ROWS]]
    fielded = [_has_field(cells, known) for cells in top]
    gaps = [not at or rows[at].line > rows[at - 1].line + 1 for at in range(len(top))]
    tests = partial(_is_header, known=known), partial(_has_field, known=known)
    if (header := find_header(top, *tests)) is not None:
        return header + 1, top[header]
    for at, cells in enumerate(top[:-1][:MOST_TITLES]):
        is_lone_heading = [*map(column_headed, filter(None, cells))] == ["word"]
        if is_lone_heading and gaps[at] and not any(fielded[: at + 2]):
            return at + 1, cells
    # With no header, titles show by the gap between them and an unbroken run of full rows.
    titles = fielded.index(True) if any(fielded) else 0
    return titles if titles and gaps[titles] and all(fielded[titles:]) else 0, []


def roles_of(rows: list[list[str]], header: list[str], known: KnownTags) -> list[Column]:
    """What each column holds: as its heading says, or else as most of its cells do."""
    table = list(zip_longest(header, *rows, fillvalue=""))
    roles = [column_headed(column[0]) for column in table]
    filled = {
        at: cells for at, column in enumerate(table) if (cells := [*filter(None, column[1:])])
    }

    def share(test: Callable[[str], bool], at: int) -> float:
        return sum(map(test, filled[at])) / len(filled[at])

    def assign(role: Column, candidates: Sequence[int]) -> None:
        if free := [at for at in candidates if roles[at] is None and role not in roles]:
            roles[free[0]] = role

    numeric, tagged, typed = (partial(share, t) for t in (is_number, known.is_tag, known.is_type))
    texts = [at for at in filled if numeric(at) <= 0.5]
    assign(
        "word", sorted((at for at in texts if typed(at) <= 0.5), key=lambda at: tagged(at) > 0.5)
    )
    assign("word", [at for at in filled if numeric(at) > 0.5 and numeric(min(filled)) < 1])
    row_numbers = [at for at in [*filled][:1] if filled[at][0] in ("0", "1")]
    assign("frequency", [at for at in filled if numeric(at) > 0.2 and at not in row_numbers])
    tags = [at for at in texts if len(set(filled[at])) < max(_MOST_TAGS, len(filled[at]) / 2)]
    # Of a part of speech and an entity type, the type says more.
    assign("tag", sorted(tags, key=lambda at: (-typed(at), -tagged(at))))
    # A few typed entries in a long list may all lie outside the sample.
    roles.append(None)
    assign("tag", range(max(filled, default=0) + 1, len(roles)))
    return [role or "skip" for role in roles]


def read_row(cells: list[str], roles: Sequence[Column]) -> Fields:
    found = dict(reversed([*zip(roles, cells, strict=False)]))
    count, tag = found.get("frequency", ""), found.get("tag", "")
    if is_number(tag) or (count[:1].isalpha() and not tag):  # The count is last, or left out.
        count, tag = tag if is_number(tag) else "", "" if is_number(count) else count
    return Fields(found.get("word", ""), count, tag)


def _has_field(cells: Sequence[str], known: KnownTags) -> bool:
    return any(is_number(cell) or known.is_tag(cell) for cell in map(str.strip, cells[1:]))


def _is_header(cells: Sequence[str], known: KnownTags) -> bool:
    headings = [column_headed(cell) for cell in cells if cell]
    if len(set(headings)) > 1 and all(headings):
        return True
    is_named = sum(map(bool, headings)) > 1 or bool({"frequency", "tag"} & set(headings[1:]))
    return is_named and not _has_field(cells, known)
