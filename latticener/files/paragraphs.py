"""From the lines that pages show to the paragraphs that their author typed.

Chinese wraps anywhere, even inside a name, and no mark says that it did. So a line goes on in the
next where it is full. Distances are in ems, the width of one Chinese character.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

PARAGRAPH = "\n\n"
WIDE = "‘’“”—…\u2e80-\u9fff\ud800-\udfff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"

_MARGIN = 0.13  # The share of a page's height, at each end, in which running heads stand
_PAGE_NUMBER = re.compile(
    r"(?:[-–—－·/,，第共页頁\s]|page|of)*(?:\d{1,4}(?!\d)(?:[-–—－·/,，第共页頁\s]|of)*){1,2}", re.I
)
_PROSE = re.compile(r"[，。；]|[a-z][,.] [a-zA-Z]")
_ENDS_SENTENCE = re.compile(r"[。！？；：][”’」』）)]*\s*\Z")
_FIELD = re.compile(r"[^\s，。]{1,8}[：:]")
_FIRST_WORD, _LAST_WORD = re.compile(r"[!-~]*"), re.compile(r"(?<![!-~])[!-~]++\Z")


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
        return (
            Box(self.bottom, -self.right, self.top, -self.left).turned(turns - 1) if turns else self
        )

    def is_beside(self, other: "Box") -> bool:
        shared = min(self.top, other.top) - max(self.bottom, other.bottom)
        return shared >= 0.4 * min(self.height, other.height)


@dataclass(slots=True, eq=False)
class Line:
    """`wall` is the side of the cell that holds it, or infinity. `block` is its stack of lines."""

    text: str
    page: int
    paper: Box
    box: Box
    em: float
    wall: float
    is_level: bool
    is_aside: bool = False
    block: "_Block | None" = None


@dataclass(slots=True)
class _Block:
    right: float
    is_prose: bool = False


def joined(lines: Sequence[Line]) -> tuple[str, list[tuple[int, int]]]:
    """The text, and the offset and the page of each stretch of it.

    What interrupts a paragraph, such as a running head or a footnote, comes after it.
    """
    pieces, pages, offset, last = list[str](), list[tuple[int, int]](), 0, None
    for paragraph in _paragraphs(_without_page_numbers(lines)):
        for at, (glue, line) in enumerate(paragraph):
            glue = glue if at or not last else _gap(last, line)
            if not pages or pages[-1][1] != line.page:
                pages.append((offset + len(glue), line.page))
            pieces.append(glue + line.text.rstrip())
            offset, last = offset + len(pieces[-1]), line
    return "".join(pieces), pages


def _without_page_numbers(lines: Sequence[Line]) -> list[Line]:
    """Also marks as aside what else stands in a margin: it repeats, or it is set apart."""

    def place(line: Line) -> tuple[str, int]:
        return re.sub(r"[\d\s]+", "", line.text), round(line.box.top - line.paper.bottom)

    pages_of, kept = defaultdict(set), []
    for line in filter(_is_in_margin, lines):
        pages_of[place(line)].add(line.page)
    for _, page in groupby(lines, lambda line: line.page):
        own = list(page)
        level = [line for line in own if line.is_level]
        numbers = set()
        for row in _outer_rows(level):
            for line in filter(_is_in_margin, row):
                line.is_aside = not _PROSE.search(line.text)
                numbers |= {line} if _PAGE_NUMBER.fullmatch(line.text) else set()
        for line in own:
            repeats = _is_in_margin(line) and len(pages_of[place(line)]) > 1
            line.is_aside = line.is_aside or repeats or not line.is_level
        kept += [line for line in own if line not in numbers]
    return kept


def _is_in_margin(line: Line) -> bool:
    return (
        not _MARGIN
        < (line.box.bottom + line.em / 2 - line.paper.bottom) / line.paper.height
        < 1 - _MARGIN
    )


def _outer_rows(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """A page's first row and its last, where a blank line or so parts them from the rest."""
    for end in (max, min) if lines else ():
        outer = end(lines, key=lambda line: line.box.top).box
        row = [line for line in lines if line.box.is_beside(outer)]
        others = (line.box for line in lines if not line.box.is_beside(outer))
        if all(max(outer.bottom - box.top, box.bottom - outer.top) > row[0].em for box in others):
            yield row


def _paragraphs(lines: Sequence[Line]) -> list[list[tuple[str, Line]]]:
    """Each line comes with what joins it to the one before."""
    for before, line in pairwise([None, *lines]):
        block = before.block if before and _is_below(before, line) else None
        line.block = block = block or _Block(line.box.right)
        block.right = max(block.right, line.box.right)
        block.is_prose = block.is_prose or bool(_PROSE.search(line.text))
    paragraphs: list[list[tuple[str, Line]]] = []
    latest: dict[tuple[bool, int], list[tuple[str, Line]]] = {}  # Of each kind of print
    for line in lines:
        own = latest.get(kind := (line.is_aside, round(line.em)))
        if paragraphs and _is_below(paragraphs[-1][-1][1], line):
            own = paragraphs[-1]
        if own and _runs_on(own[-1][1], line):
            own.append((_glue(own[-1][1].text, line.text), line))
        else:
            paragraphs.append(own := [("", line)])
        latest[kind] = own
    return paragraphs


def _is_below(line: Line, after: Line) -> bool:
    """Next in the same column, with up to double spacing."""
    is_in_column = after.box.left < line.box.right and line.box.left < after.box.right + 4 * line.em
    is_alike = line.page == after.page and abs(line.em - after.em) < 0.15 * line.em
    return is_in_column and is_alike and 0.5 < (line.box.top - after.box.top) / line.em < 3.2


def _runs_on(line: Line, after: Line) -> bool:
    if _ENDS_SENTENCE.search(line.text) or (_FIELD.match(line.text) and _FIELD.match(after.text)):
        return False
    # What would not fit: a character and its punctuation, or a Latin word.
    room = line.em * (2.1 + 0.6 * _FIRST_WORD.match(after.text).end())
    is_below = _is_below(line, after)
    if is_below and line.wall - line.box.right < room + line.em / 2:
        return abs(line.wall - after.wall) < line.em
    if is_below and len(line.text) == len(after.text) == 1 and not line.text.isascii():
        return True  # It is written from top to bottom.
    is_next_column = (
        after.page == line.page
        and after.box.left > line.box.right
        and after.box.top > line.box.top + 3 * line.em
    )
    is_turn = not line.is_aside and (after.page == line.page + 1 or is_next_column)
    if not (is_below or is_turn) or line.block.right - line.box.right > room:
        return False
    spans_page = line.box.width > line.paper.width / 2
    return spans_page or (
        (line.block.is_prose or after.block.is_prose) and line.box.width > 8 * line.em
    )


def _glue(text: str, after: str) -> str:
    """Latin words wrap at a space. Numbers, addresses and words too long for a line do not."""
    word = _LAST_WORD.search(text)
    if word and after[0].isascii():
        is_cut = word[0] == text or re.search("[/@]|-$", word[0]) or (text[-1] + after[0]).isdigit()
        return "" if is_cut else " "
    return " " if text[-1].isspace() else ""


def _gap(line: Line, after: Line) -> str:
    """After a plain line end, the model decides whether a name goes on."""
    if (
        line.page == after.page
        and after.box.left > line.box.right
        and after.box.top > line.box.bottom
    ):
        return "\t"
    return (
        "\n"
        if _is_below(line, after) and line.block.right - line.box.right < 4 * line.em
        else PARAGRAPH
    )
