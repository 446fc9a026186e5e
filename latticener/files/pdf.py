"""A PDF's text, or the reason why it cannot be had."""

import logging
import math
import re
import zlib
from contextlib import closing, suppress
from threading import Lock
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from latticener.errors import InputError
from latticener.files.paragraphs import Box, Line, joined
from latticener.files.pdf_lines import page_lines

logger = logging.getLogger("latticener")

MAX_PAGES, MAX_CHARACTERS = 10_000, 20_000_000
MAX_ON_A_PAGE = 200_000  # Characters, or things drawn
# Unpacked. A page's drawing takes up to 100 times its size in memory.
MAX_DRAWING_BYTES, MAX_FONT_BYTES, MAX_UNPACKED_BYTES = 2**24, 2**27, 2**31

_STREAM = re.compile(rb">>\s*stream\r?\n")
_NEVER_UNPACKED = re.compile(rb"/Subtype\s*/Image|/Type\s*/EmbeddedFile")
_FONT_OR_INDEX = re.compile(rb"/Length1|/Subtype\s*/(?:CIDFontType0C|Type1C|OpenType)|/XRef")
_OCR = "Run it through OCR first, such as ocrmypdf --force-ocr -l chi_sim"
_STAMP = 40  # The characters that a scanner's mark and a page number may add to a picture
_one_at_a_time = Lock()  # PDFium is not safe for threads.


def read_pdf(content: bytes, name: str) -> tuple[str, list[tuple[int, int]], list[int]]:
    """The text, the offset and the page of each stretch of it, and the pages that are scans."""
    _check_unpacked_size(content, name)
    try:
        with _one_at_a_time, closing(pdfium.PdfDocument(content)) as document:
            lines, unread = _all_lines(document, name)
        return *joined(lines), unread
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            cause, remedy = "the file has a password", "Save a copy without it"
        else:
            cause, remedy = "the file is damaged, or is no PDF", "Copy or download it again"
        raise InputError(cause, remedy, path=name) from error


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


def _all_lines(document: Any, name: str) -> tuple[list[Line], list[int]]:
    _check(len(document), MAX_PAGES, "pages", name)
    lines, unread, characters = list[Line](), list[int](), 0
    for number in range(1, len(document) + 1):
        with closing(document[number - 1]) as page:  # What was typed into a form joins the page.
            _check(raw.FPDFPage_CountObjects(page), MAX_ON_A_PAGE, "things on one page", name)
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
        with closing(document[number - 1]) as page:
            text = page.get_textpage()
            _check(text.count_chars(), MAX_ON_A_PAGE, "characters on one page", name)
            characters += text.count_chars()
            _check(characters, MAX_CHARACTERS, "characters", name)
            if (is_garbled := _is_garbled(text)) or _is_scan(page, text):
                unread.append(number)
            lines += [] if is_garbled else page_lines(page, text, number)
    listed = ", ".join(map(str, unread[:10])) + " and more" * bool(unread[10:])
    if not lines or 2 * len(unread) > len(document):
        where = f" on the pages {listed}" * bool(lines)
        cause = f"it has no text that can be copied{where}, as a scan has none"
        raise InputError(cause, _OCR, path=name)
    if unread:
        logger.warning(f"{name}: these pages have no text that can be copied: {listed}. {_OCR}.")
    return lines, unread


def _is_scan(page: Any, text: Any) -> bool:
    if text.count_chars() > _STAMP:
        return False
    pictures = [Box(*own.get_bounds()) for own in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    return bool(2 * sum(box.width * box.height for box in pictures) > math.prod(page.get_size()))


def _is_garbled(text: Any) -> bool:
    """A font need not say which characters its shapes stand for."""
    sample = range(0, text.count_chars(), 10)
    return 2 * sum(raw.FPDFText_HasUnicodeMapError(text, at) == 1 for at in sample) > len(sample)
