"""A PDF's text. The file says only where each character is drawn, from which come its lines."""

import ctypes
import logging
import math
import re
import unicodedata
import zlib
from bisect import bisect
from collections.abc import Iterator
from contextlib import closing, suppress
from statistics import mode
from threading import Lock
from typing import Any, NamedTuple

from latticener.errors import InputError, import_extra
from latticener.files.paragraphs import WIDE, Box, Line, joined

pdfium = import_extra("pypdfium2", "office")
raw = pdfium.raw
logger = logging.getLogger("latticener")

MAX_PAGES, MAX_CHARACTERS = 10_000, 20_000_000
# Unpacked. A page's drawing takes up to 100 times its size in memory.
MAX_DRAWING_BYTES, MAX_FONT_BYTES, MAX_UNPACKED_BYTES = 2**24, 2**27, 2**31

_STREAM = re.compile(rb">>\s*stream\r?\n")
_NEVER_UNPACKED = re.compile(rb"/Subtype\s*/Image|/Type\s*/EmbeddedFile")
_FONT_OR_INDEX = re.compile(rb"/Length1|/Subtype\s*/(?:CIDFontType0C|Type1C|OpenType)|/XRef")
_OCR = "Run it through OCR first, such as ocrmypdf --force-ocr -l chi_sim"
_STAMP = 40  # The characters that a scanner's mark and a page number may add to a picture
_IS_WIDE = re.compile(f"[{WIDE}]").match
# Browsers and macOS name a character by the radical that shares its glyph. 2 is PDFium's hyphen.
_CHARACTERS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2E80, 0x2FD6)}
_CHARACTERS |= {2: "-"} | {
    ord(radical): own
    for radical, own in zip(
        "⺠⻁⻄⻅⻆⻉⻋⻑⻒⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻫⻬⻭⻮⻯⻰⻲",
        "民虎西见角贝车長镸长门青韦页风飞食马骨鬼鱼鸟卤麦黄斉齐歯齿竜龙亀",
        strict=True,
    )
}
_one_at_a_time = Lock()  # PDFium is not safe for threads.


class _Character(NamedTuple):
    """`guess` is the space or the line end that PDFium would put before it."""

    text: str
    box: Box
    is_level: bool
    guess: str
    number: int


def read_pdf(content: bytes, name: str) -> tuple[str, list[tuple[int, int]]]:
    """The text, and the offset and the page of each stretch of it."""
    _check_unpacked_size(content, name)
    try:
        with _one_at_a_time, closing(pdfium.PdfDocument(content)) as document:
            return joined(_all_lines(document, name))
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError(
                "the file has a password", "Save a copy without it", path=name
            ) from error
        cause = "the file is damaged, or is no PDF"
        raise InputError(cause, "Copy or download it again", path=name) from error


def _check_unpacked_size(content: bytes, name: str) -> None:
    """PDFium has no limit of its own, and ends the process when memory runs out."""
    total, after = 0, 0
    for found in _STREAM.finditer(content):
        about = content[max(after, found.start() - 4096) : found.start()].rpartition(b" obj")[2]
        limit = MAX_FONT_BYTES if _FONT_OR_INDEX.search(about) else MAX_DRAWING_BYTES
        after, size, unpacker = found.end(), 0, zlib.decompressobj()
        with suppress(zlib.error):
            for at in () if _NEVER_UNPACKED.search(about) else range(after, len(content), 4096):
                size += len(unpacker.decompress(content[at : at + 4096]))
                if unpacker.eof or size > limit:
                    break
        _check(size, limit, "bytes in one page or font when unpacked", name)
        _check(total := total + size, MAX_UNPACKED_BYTES, "bytes when unpacked", name)


def _check(amount: int, limit: int, unit: str, name: str) -> None:
    if amount > limit:
        cause = f"it is over the limit of {limit:,} {unit}"
        raise InputError(cause, "Split it, or save its text with pdftotext", path=name)


def _all_lines(document: Any, name: str) -> list[Line]:
    _check(len(document), MAX_PAGES, "pages", name)
    lines, unread, characters = list[Line](), list[int](), 0
    for number in range(1, len(document) + 1):
        with closing(document[number - 1]) as page:  # What was typed into a form joins the page.
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
        with closing(document[number - 1]) as page:
            text = page.get_textpage()
            _check(
                characters := characters + text.count_chars(), MAX_CHARACTERS, "characters", name
            )
            lines += _lines(page, text, number)
            unread += [number] * (_is_scan(page, text) or _is_garbled(text))
    if not lines or len(unread) == len(document):
        raise InputError("it has no text that can be copied, as a scan has none", _OCR, path=name)
    if unread:
        listed = ", ".join(map(str, unread[:10])) + " and more" * bool(unread[10:])
        logger.warning(f"{name}: these pages have no text that can be copied: {listed}. {_OCR}.")
    return lines


def _is_scan(page: Any, text: Any) -> bool:
    if text.count_chars() > _STAMP:
        return False
    pictures = [Box(*own.get_bounds()) for own in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    return bool(2 * sum(box.width * box.height for box in pictures) > math.prod(page.get_size()))


def _is_garbled(text: Any) -> bool:
    """A font need not say which characters its shapes stand for."""
    sample = range(0, text.count_chars(), 10)
    return 2 * sum(raw.FPDFText_HasUnicodeMapError(text, at) == 1 for at in sample) > len(sample)


def _lines(page: Any, text: Any, number: int) -> Iterator[Line]:
    """In the order of drawing, which is that of reading. Each cell of a table has its own."""
    sample = range(0, text.count_chars(), 10)
    turns = mode([_turns(text, at) for at in sample] or [0]) or 0
    paper = Box(*page.get_bbox()).turned(turns)
    paths = page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1)
    boxes = (Box(*path.get_bounds()).turned(turns) for path in paths)
    walls = sorted(
        (x, box.bottom, box.top) for box in boxes for x in (box.left, box.right) if box.height > 6
    )

    def wall_after(box: Box) -> float:
        """Where the nearest side of a table's cell stands, to the right of this character."""
        middle, first = (box.bottom + box.top) / 2, bisect(walls, (box.right - box.width / 2,))
        return next(
            (x for x, low, high in walls[first : first + 1000] if low < middle < high), math.inf
        )

    def gap_between(before: _Character, after: _Character) -> str | None:
        """None ends the line. A narrow gap beside Chinese is the typesetter's, and no space."""
        if not (before.is_level and after.is_level):
            return None if before.is_level or after.is_level or "\n" in after.guess else after.guess
        gap = (after.box.left - before.box.right) / max(before.box.height, after.box.height, 1)
        if not before.box.is_beside(after.box) or not -2 < gap < 1.5:
            return None
        if gap > 0.1 and wall_after(before.box) < after.box.left + after.box.width / 2:
            return None
        is_chinese = _IS_WIDE(before.text) or _IS_WIDE(after.text)
        return " " if gap > 0.45 or (after.guess == " " and not is_chinese) else ""

    def line_of(characters: list[_Character], words: str) -> Iterator[Line]:
        if inked := [own for own in characters if not own.text.isspace()]:
            middle, last = inked[len(inked) // 2], inked[-1].box
            box = middle.box._replace(left=inked[0].box.left, right=last.right)
            words = words.lstrip().encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            size = _size(text, middle.number)
            yield Line(words, number, paper, box, size, wall_after(last), middle.is_level)

    characters, words = list[_Character](), ""
    for character in _characters(text, turns):
        gap = gap_between(characters[-1], character) if characters else ""
        if gap is None:
            yield from line_of(characters, words)
            characters, words, gap = [], "", ""
        characters.append(character)
        words += (
            character.text if words.endswith(" ") or character.text == " " else gap + character.text
        )
    yield from line_of(characters, words)


def _characters(text: Any, turns: int) -> Iterator[_Character]:
    place, guess, handle = raw.FS_RECTF(), "", text.raw
    for at in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, at)
        if code in (10, 13, 32) and raw.FPDFText_IsGenerated(handle, at):
            guess += chr(code)
        elif 0 < code < 0x110000 and raw.FPDFText_GetLooseCharBox(handle, at, place):
            box = Box(place.left, place.bottom, place.right, place.top).turned(turns)
            is_level = _turns(handle, at) == turns
            yield _Character(_CHARACTERS.get(code, chr(code)), box, is_level, guess, at)
            guess = ""


def _matrix(text: Any, at: int) -> Any:
    raw.FPDFText_GetMatrix(text, at, ctypes.byref(matrix := raw.FS_MATRIX()))
    return matrix


def _turns(text: Any, at: int) -> int | None:
    """The quarter turns to the left at which a character is drawn. A watermark lies between."""
    matrix = _matrix(text, at)
    turns = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
    return round(turns) % 4 if abs(turns - round(turns)) < 0.05 else None


def _size(text: Any, at: int) -> float:
    matrix = _matrix(text, at)
    return max(1, abs(float(raw.FPDFText_GetFontSize(text, at))) * math.hypot(matrix.a, matrix.b))
