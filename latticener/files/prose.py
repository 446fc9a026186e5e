"""The files that are one text each: Word, PDF, web pages and Markdown."""

import io
import re
from collections.abc import Sequence
from typing import NamedTuple

from latticener.errors import InputError, import_extra
from latticener.files import AnyPath, decoded, display_name, open_bytes, suffix_of, workbooks

# The kinds by their suffixes. What is sent to the reader of .docx may be sent to be refused.
KINDS = {
    **dict.fromkeys([".docx", ".docm", ".doc", ".wps"], "docx"),
    ".pdf": "pdf",
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".md", ".markdown"], "md"),
}
MAX_BYTES = {"docx": 2**31, "pdf": 2**31, "html": 2**26, "md": 2**28}

_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", re.I)
# A blank line keeps a name from running on. Text from a PDF has a paragraph for each full line.
_PARAGRAPH_END = re.compile(r"^(?:[^\t\n]{1,24}|[^\t\n]{61,})\n(?!\n)", re.MULTILINE)
# Of Markdown's marks, only these touch a name. CommonMark would leave them in **甲方：**张伟.
_EMPHASIS = re.compile(
    r"(?<![*`0-9A-Za-z])(\*{1,3}|__|~~|`)(?![\s*`、，。；])(.{1,500}?)(?<![\s*`])\1(?![*`])"
)
_HIDDEN = re.compile(r"^<(script|style)\b(?:(?!<\1).)*?</\1>", re.MULTILINE | re.DOTALL | re.I)
_TEXT_SUFFIXES = ".txt", ".csv", ".tsv", ".md", ".markdown"


class Prose(NamedTuple):
    """`pages` has the offset at which each stretch of a PDF's text starts, and its page.

    `unread` has the pages that are scans.
    """

    text: str
    pages: Sequence[tuple[int, int]] = ()
    unread: Sequence[int] = ()


def prose_kind(stream: io.BufferedReader, suffix: str) -> str | None:
    """The first bytes come before the name, since many a .doc is a web page or a .docx."""
    head = stream.peek()
    if head.startswith(b"%PDF-"):
        return "pdf"
    if suffix in workbooks.SUFFIXES and workbooks.is_workbook(stream, suffix):
        return None
    if head.startswith(b"PK\x03\x04") and b"word/document" in head:
        return "docx"  # Though it may hold a workbook too, for a chart.
    return "html" if _WEB_PAGE.match(head) and suffix not in _TEXT_SUFFIXES else KINDS.get(suffix)


def read_prose(path: AnyPath, encoding: str | None = None) -> Prose:
    with open_bytes(path) as stream:
        return prose_of(stream, prose_kind(stream, suffix_of(path)) or "md", path, encoding)


def prose_of(stream: io.BufferedReader, kind: str, path: AnyPath, encoding: str | None) -> Prose:
    name, limit = display_name(path), MAX_BYTES[kind]
    content = io.BytesIO()
    while block := stream.read1():  # `read(limit)` would set that much memory aside.
        if content.write(block) and content.tell() > limit:
            raise InputError(f"it is over the limit of {limit:,} bytes", "Split it", path=name)
    content.seek(0)
    match kind:
        case "docx":
            from latticener.files.word import word_text

            return Prose(_PARAGRAPH_END.sub(r"\g<0>\n", word_text(path, content.getvalue())))
        case "pdf":
            pdf = import_extra("latticener.files.pdf", "office")
            return Prose(*pdf.read_pdf(content.getvalue(), name))
        case "html":
            from latticener.files.web_pages import page_text

            return Prose(page_text(content.getvalue(), name, encoding))
    text = _HIDDEN.sub("", "".join(decoded(io.BufferedReader(content), path, encoding)))
    return Prose(_EMPHASIS.sub(r"\2", text))
