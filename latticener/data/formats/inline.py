"""Labels that stand in the line of their text: BosonNLP's, YEDDA's and XML-like tags."""

import io
import re

from latticener.data.formats.offsets import RawDocument, RawSpan, place_spans
from latticener.data.source import Source, quoted

# What opens an entity, and what closes it. YEDDA's [$ is its own suggestion, and is not gold.
_MARKUPS = (
    re.compile(r"(?P<opens>\{\{(?P<first>[^\s:{}]{1,50}):)|\}\}"),
    re.compile(r"(?P<opens>\[[@$])|#(?P<last>[^#*\[\]\n]{1,50})\*\]"),
    re.compile(r"(?P<opens><(?P<first>[A-Z][A-Z._-]{1,50})>)|</[A-Z][A-Z._-]{1,50}>"),
)
_SAMPLE = 100_000


def markup_of(text: str) -> re.Pattern[str] | None:
    """The first kind that both opens and closes near the top."""
    for markup in _MARKUPS:
        if len({bool(mark["opens"]) for mark in markup.finditer(text, 0, _SAMPLE)}) == 2:
            return markup
    return None


def read_inline(text: str, source: Source) -> None:
    markup, raw_documents = markup_of(text) or _MARKUPS[0], []
    for number, line in enumerate(io.StringIO(text), 1):
        if line.strip():
            with source.record():
                raw_documents.append(_unmarked(line.rstrip("\n"), markup, number, source))
    source.documents = place_spans(raw_documents, source)


def _unmarked(line: str, markup: re.Pattern[str], number: int, source: Source) -> RawDocument:
    opened: list[tuple[int, re.Match[str]]] = []
    pieces, spans, read, length = [], [], 0, 0
    for mark in markup.finditer(line):
        if not mark["opens"] and not opened:
            continue
        pieces.append(line[read : mark.start()])
        read, length = mark.end(), length + len(pieces[-1])
        if mark["opens"]:
            opened.append((length, mark))
        elif (opening := opened.pop())[1][0] != "[$":
            label = mark["last"] if "last" in markup.groupindex else opening[1]["first"]
            spans.append((opening[0], length, label))
    if opened:
        cause = f"the entity that opens with {quoted(opened[0][1][0])} is not closed on its line"
        raise source.error(number, cause, "Close it, or delete the mark")
    text = "".join([*pieces, line[read:]])
    return RawDocument(text, [RawSpan(*s, text[s[0] : s[1]], number) for s in spans], number, False)
