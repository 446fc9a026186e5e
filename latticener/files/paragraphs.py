"""From the lines that pages show to the paragraphs that their author typed.

Chinese wraps anywhere, even inside a name, and no mark says that it did. So a line goes on in the
next where it is full. Distances are in ems, the width of one Chinese character.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

PARAGRAPH = "\n\n"
WIDE = "‘’“”—…\u2e80-\u9fff\ud800-\udfff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"

_MARGIN = 0.13  # The share of a page's height, at each end, in which running heads stand
_LONGEST_NUMBER = 19  # A bank card's

_AROUND_NUMBER = r"(?:[-–—－·/,，第共页頁\s]|page|of)*+"
_PAGE_NUMBER = re.compile(rf"{_AROUND_NUMBER}(?:\d{{1,4}}(?!\d){_AROUND_NUMBER}){{1,2}}", re.I)
_PROSE = re.compile(r"[，。；]|[^\0-\x7f][,;]|[a-z][,.] [a-zA-Z]")
_ENDS_SENTENCE = re.compile(r"[。！？；：][”’」』）)]*\s*\Z")
_ITEM = re.compile("[•▪◦●■◆\ue000-\uf8ff]|（[一二三四五六七八九十]+）|[一二三四五六七八九十]+、")
_FIELD = re.compile(r"[^\s，。]{1,8}[：:]")
# What wraps as one: a Latin word or a character, with the punctuation that clings to it
_UNIT = re.compile(r"[“‘（《【「]*(?:[!-~]+|.)(?:[，。、；：！？”’）》】」,.;:)]+[!-~]*)?")
_LAST_WORD = re.compile(r"(?<![!-~])[!-~]++\Z")


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def turned(self, turns: int) -> "Box":
        """After so many quarter turns of the page to the right."""
        if not turns:
            return self
        return Box(self.bottom, -self.right, self.top, -self.left).turned(turns - 1)

    def is_beside(self, other: "Box") -> bool:
        shared = min(self.top, other.top) - max(self.bottom, other.bottom)
        return shared >= 0.4 * min(self.height, other.height)


@dataclass(slots=True, eq=False)
class Line:
    """A line of a page, or of one cell.

    Attributes:
        wall: where the right side of its cell stands, or infinity.
        is_aside: it is no part of the page's flow, as a running head or a watermark is not.
        edge: where the longest line of its column ends.
        is_prose: its column has commas and full stops.
    """

    text: str
    page: int
    paper: Box
    box: Box
    em: float
    wall: float
    is_aside: bool
    edge: float = 0
    is_prose: bool = False


Paragraph = list[tuple[str, Line]]  # Each line with what joins it to the one before


def joined(lines: Sequence[Line]) -> tuple[str, list[tuple[int, int]]]:
    """The text, and the offset and the page of each stretch of it.

    What interrupts a paragraph, such as a running head or a footnote, comes after it.
    """
    _set_repeats_aside(lines)
    pages = ([*page] for _, page in groupby(lines, lambda line: line.page))
    lines = [line for page in pages for line in _without_number(page)]
    _measure_columns(lines)
    pieces, starts, offset, last = list[str](), list[tuple[int, int]](), 0, None
    for paragraph in _paragraphs(lines):
        for at, (inner, line) in enumerate(paragraph):
            glue = inner if at or not last else _gap(last, line)
            if not last or last.page != line.page:
                starts.append((offset + len(glue), line.page))
            pieces.append(glue + line.text.rstrip())
            offset, last = offset + len(pieces[-1]), line
    return "".join(pieces), starts


def _set_repeats_aside(lines: Sequence[Line]) -> None:
    alike = defaultdict(list)
    for line in filter(_is_in_margin, lines):
        alike[re.sub(r"\d{1,4}", "0", line.text), round(line.box.top)].append(line)
    for own in alike.values():
        for line in own if own[0].page != own[-1].page else ():
            line.is_aside = True


def _without_number(page: list[Line]) -> list[Line]:
    """Also sets aside the rest of its head and its foot, which may change with each chapter."""
    outer = [line for row in _outer_rows(page) for line in row if _is_in_margin(line)]
    for line in outer:
        line.is_aside = line.is_aside or not _PROSE.search(line.text)
    numbers = {line for line in outer if _PAGE_NUMBER.fullmatch(line.text)}
    return [line for line in page if line not in numbers]


def _is_in_margin(line: Line) -> bool:
    height = (line.box.bottom + line.em / 2 - line.paper.bottom) / line.paper.height
    return not _MARGIN < height < 1 - _MARGIN


def _outer_rows(page: list[Line]) -> Iterator[list[Line]]:
    """The first row and the last, where a blank line or so parts them from the rest."""
    for end in max, min:
        outer = end(page, key=lambda line: line.box.top)
        others = (line.box for line in page if not line.box.is_beside(outer.box))
        gaps = (max(outer.box.bottom - box.top, box.bottom - outer.box.top) for box in others)
        if min(gaps, default=math.inf) > outer.em:
            yield [line for line in page if line.box.is_beside(outer.box)]


def _measure_columns(lines: Sequence[Line]) -> None:
    """A column is a stack of lines. In a table with no rules, the next one stands for a wall."""
    columns: list[list[Line]] = []
    for line in lines:
        if not (columns and _is_below(columns[-1][-1], line)):
            columns.append([])
        columns[-1].append(line)
    for before, column, after in zip([None, *columns], columns, [*columns[1:], None], strict=False):
        edge, wall = max(line.box.right for line in column), math.inf
        if after and _is_to_the_right(column[-1], after[0]):
            wall = after[0].box.left - column[0].em
        elif before and _is_to_the_right(before[-1], column[0]):
            wall = max(edge, _right_margin(column[0]))
        is_prose = any(_PROSE.search(line.text) for line in column)
        is_ruled = any(line.wall < math.inf for line in column)
        for line in column:
            line.edge, line.is_prose = edge, is_prose
            if edge - line.box.left > 3.5 * line.em and (line.wall < math.inf or not is_ruled):
                line.wall = min(line.wall, wall)


def _paragraphs(lines: Sequence[Line]) -> list[Paragraph]:
    """A line goes on from the last in the same print, whatever lies between them."""
    paragraphs: list[Paragraph] = []
    latest: dict[tuple[bool, int], Paragraph] = {}
    for line in lines:
        own = latest.get(kind := (line.is_aside, round(line.em)))
        if own and _runs_on(own[-1][1], line):
            own.append((_glue(own[-1][1], line.text), line))
        else:
            latest[kind] = [("", line)]
            paragraphs.append(latest[kind])
    return paragraphs


def _right_margin(line: Line) -> float:
    """Where a page's text usually ends."""
    return line.paper.right - line.paper.width / 7


def _is_below(line: Line, after: Line) -> bool:
    """Next in the same column, with up to double spacing."""
    is_in_column = after.box.left < line.box.right and line.box.left < after.box.right + 4 * line.em
    is_alike = line.page == after.page and abs(line.em - after.em) < 0.15 * line.em
    return is_in_column and is_alike and 0.5 < (line.box.top - after.box.top) / line.em < 3.2


def _is_to_the_right(line: Line, after: Line) -> bool:
    is_no_lower = after.box.top > line.box.bottom
    return line.page == after.page and after.box.left > line.box.right and is_no_lower


def _runs_on(line: Line, after: Line) -> bool:
    em, is_below = line.em, _is_below(line, after)
    if _ITEM.match(after.text) or (_FIELD.match(line.text) and _FIELD.match(after.text)):
        return False
    if _ENDS_SENTENCE.search(line.text) and (after.box.left > line.box.left + em or not is_below):
        return False
    if is_below and len(line.text) == len(after.text) == 1 and not line.text.isascii():
        return True  # It is written from top to bottom.
    unit = _UNIT.match(after.text)
    needed = em * sum(0.6 if own.isascii() else 1 for own in (unit[0] if unit else ""))
    if is_below and line.wall - line.box.right < needed + em and abs(line.wall - after.wall) < em:
        return after.box.right - line.box.right < needed - em / 10
    is_next_column = _is_to_the_right(line, after) and after.box.top > line.box.top + 10 * em
    is_turn = not line.is_aside and (after.page == line.page + 1 or is_next_column)
    # A comma may hang past the edge, and a long address may run far into the margin.
    is_full = min(line.edge, _right_margin(line)) - line.box.right < needed + 1.5 * em
    is_wide = line.box.width > (8 * em if line.is_prose or after.is_prose else line.paper.width / 2)
    return (is_below or is_turn) and is_full and is_wide


def _glue(line: Line, after: str) -> str:
    """Latin words wrap at a space. Numbers, addresses and words too long for a line do not."""
    word, rest = _LAST_WORD.search(line.text), re.match("[!-~]+", after)
    if not (word and rest):
        return " " if line.text[-1].isspace() else ""
    is_packed = line.edge - line.box.right < line.em
    if (line.text[-1] + after[0]).isdigit():
        is_cut = is_packed and len(re.findall(r"\d", word[0] + rest[0])) <= _LONGEST_NUMBER
    else:
        is_cut = (is_packed and word[0] == line.text) or bool(re.search("[/@]|-$", word[0]))
    return "" if is_cut else " "


def _gap(line: Line, after: Line) -> str:
    """After a plain line end, the model decides whether a name goes on."""
    if _is_to_the_right(line, after):
        return "\t"
    is_near_edge = line.edge - line.box.right < 4 * line.em
    return "\n" if is_near_edge and _is_below(line, after) else PARAGRAPH
