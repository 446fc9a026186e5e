"""The lines of a PDF's page, which says only where each character is drawn."""

import math
import re
import unicodedata
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median_low, mode
from typing import Any, NamedTuple

from pypdfium2 import raw

from latticener.files.paragraphs import WIDE, Box, Line

# Browsers and macOS name a character by the radical that shares its glyph.
_RADICALS = "⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻫⻬⻭⻮⻯⻰⻲"
_SAME_GLYPHS = "民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄斉齐歯齿竜龙亀"
_CHARACTERS = {
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2E80, 0x2FD6)},
    **dict(zip(map(ord, _RADICALS), _SAME_GLYPHS, strict=True)),
    2: "-",  # PDFium's mark for a hyphen at the end of a line
}
_IS_WIDE = re.compile(f"[{WIDE}]").match

Wall = tuple[float, float, float]  # Where it stands, its bottom and its top


class _Character(NamedTuple):
    """`guess` is the space or the line end that PDFium would put before it."""

    text: str
    box: Box
    em: float
    is_level: bool
    guess: str


def page_lines(page: Any, text: Any, number: int) -> Iterator[Line]:
    """In the order of drawing, which is that of reading. Each cell of a table has its own."""
    sample = [_turns(_matrix(text, at)) for at in range(0, text.count_chars(), 10)]
    turns = mode([own for own in sample if own is not None] or [0])
    paper, walls = Box(*page.get_bbox()).turned(turns), _walls(page, turns)
    for row in _rows(_characters(text, turns)):
        for cell in _cells(_in_order(row), walls) if row[0].is_level else [row]:
            if inked := [own for own in cell if not own.text.isspace()]:
                middle, last = inked[len(inked) // 2], inked[-1].box
                box = middle.box._replace(left=inked[0].box.left, right=last.right)
                wall = _wall_after(last, walls)
                yield Line(_words(cell), number, paper, box, middle.em, wall, not middle.is_level)


def _characters(text: Any, turns: int) -> Iterator[_Character]:
    place, guess, handle = raw.FS_RECTF(), "", text.raw
    for at in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, at)
        if code in (10, 13, 32) and raw.FPDFText_IsGenerated(handle, at):
            guess += chr(code)
        elif 0 < code < 0x110000 and raw.FPDFText_GetLooseCharBox(handle, at, place):
            box = Box(place.left, place.bottom, place.right, place.top).turned(turns)
            matrix, size = _matrix(handle, at), abs(raw.FPDFText_GetFontSize(handle, at))
            em, is_level = max(1, size * math.hypot(matrix.a, matrix.b)), _turns(matrix) == turns
            yield _Character(_CHARACTERS.get(code, chr(code)), box, em, is_level, guess)
            guess = ""


def _matrix(text: Any, at: int) -> Any:
    raw.FPDFText_GetMatrix(text, at, matrix := raw.FS_MATRIX())
    return matrix


def _turns(matrix: Any) -> int | None:
    """The quarter turns to the left at which a character is drawn. A watermark lies between."""
    turns = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
    return round(turns) % 4 if abs(turns - round(turns)) < 0.05 else None


def _walls(page: Any, turns: int) -> list[Wall]:
    """The sides of whatever is drawn, among which are the rules and the shades of tables."""
    paths = page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1)
    boxes = (Box(*path.get_bounds()).turned(turns) for path in paths)
    return sorted((x, b.bottom, b.top) for b in boxes if b.height > 6 for x in (b.left, b.right))


def _wall_after(box: Box, walls: Sequence[Wall]) -> float:
    height, first = box.bottom + box.height / 2, bisect(walls, (box.left + box.width / 2,))
    return next(
        (x for x, low, high in walls[first : first + 1000] if low < height < high), math.inf
    )


def _rows(characters: Iterator[_Character]) -> Iterator[list[_Character]]:
    row: list[_Character] = []
    for own in characters:
        if row and (
            own.is_level != row[-1].is_level
            or (not own.box.is_beside(row[-1].box) if own.is_level else "\n" in own.guess)
        ):
            yield row
            row = []
        row.append(own)
    yield from [row] if row else ()


def _in_order(row: list[_Character]) -> list[_Character]:
    """Quotation marks in another font may be drawn apart. Texts that overlap are not mixed."""
    ordered = sorted(row, key=lambda own: own.box.left)
    inked = (own.box for own in ordered if not own.text.isspace())
    clashes = sum(b.left - a.left < a.width / 4 and a != b for a, b in pairwise(inked))
    return row if clashes else ordered


def _cells(row: list[_Character], walls: Sequence[Wall]) -> list[list[_Character]]:
    cells = [row[:1]]
    for before, own in pairwise(row):
        gap = _gap(before, own)
        is_walled = gap > 0.1 and _wall_after(before.box, walls) < own.box.left + own.box.width / 2
        if is_walled or not -3 < gap < 1.5:
            cells.append([])
        cells[-1].append(own)
    return cells


def _gap(before: _Character, own: _Character) -> float:
    return (own.box.left - before.box.right) / max(before.em, own.em)


def _words(cell: list[_Character]) -> str:
    """Chinese may be spread out evenly, and parted a little from Latin. Neither is a space."""

    def is_han(own: _Character) -> bool:
        return own.text.isalpha() and bool(_IS_WIDE(own.text))

    spread = median_low([_gap(a, b) for a, b in pairwise(cell) if is_han(a) and is_han(b)] or [0])
    pieces = [cell[0].text]
    for before, own in pairwise(cell):
        if own.is_level and (_IS_WIDE(before.text) or _IS_WIDE(own.text)):
            is_parted = _gap(before, own) - spread > (
                0.18 if is_han(before) and is_han(own) else 0.6
            )
        else:
            is_parted = " " in own.guess or (own.is_level and _gap(before, own) - spread > 0.2)
        pieces += [" " * (is_parted and " " not in (before.text, own.text)), own.text]
    return "".join(pieces).lstrip().encode("utf-16", "surrogatepass").decode("utf-16", "replace")
