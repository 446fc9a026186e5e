"""Labels that stand in the line of their text: BosonNLP's, YEDDA's, XML-like tags and CHIP's."""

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
_CHIP_SPAN = re.compile(r"\s*(\d{1,9})\s+(\d{1,9})\s+(\S.*?)\s*")
_CHIP_LINE = re.compile(r"\|\|\|\d+\s+\d+\s+\S")
_SAMPLE = 100_000


def markup_of(text: str) -> re.Pattern[str] | None:
    """The first kind that both opens and closes near the top."""
    for markup in _MARKUPS:
        if len({bool(mark["opens"]) for mark in markup.finditer(text, 0, _SAMPLE)}) == 2:
            return markup
    return None


def looks_like_chip(text: str) -> bool:
    return bool(_CHIP_LINE.search(text, 0, _SAMPLE))


def read_inline(text: str, source: Source) -> None:
    markup, raw_documents = markup_of(text) or _MARKUPS[0], []
    for number, line in enumerate(io.StringIO(text), 1):
        if line.strip():
            with source.record():
                raw_documents.append(_unmarked(line.rstrip("\n"), markup, number, source))
    source.documents = place_spans(raw_documents, source)


def read_chip(text: str, source: Source) -> None:
    """Lines such as `我在杭州|||2 3 LOC|||`, where the end is inclusive."""
    raw_documents = []
    for number, line in enumerate(io.StringIO(text), 1):
        content, *fields = line.rstrip("\n").split("|||")
        matches = [_CHIP_SPAN.fullmatch(field) for field in fields if field.strip("| ")]
        if None in matches:
            cause = f"{quoted(line[len(content) :])} is not a list of spans"
            source.faults.append(source.error(number, cause, "Write each as |||2 3 LOC"))
        elif content.strip() and not fields:
            source.warn(number, "skipped a line that was never labelled: it has no |||")
        elif content.strip():
            spans = [RawSpan(int(m[1]), int(m[2]), m[3], None, number) for m in matches if m]
            raw_documents.append(RawDocument(content, spans, number, inclusive_end=True))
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
