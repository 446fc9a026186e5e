"""CHIP's lines, such as `我在杭州|||2 3 LOC|||`, where the end is inclusive."""

import io
import re

from latticener.data.formats.offsets import RawDocument, RawSpan, place_spans
from latticener.data.source import Source, quoted

_SPAN = re.compile(r"\s*(\d{1,9})\s+(\d{1,9})\s+(\S.*?)\s*")
_LINE = re.compile(r"\|\|\|\d+\s+\d+\s+\S")
_SAMPLE = 100_000


def looks_like_chip(text: str) -> bool:
    return bool(_LINE.search(text, 0, _SAMPLE))


def read_chip(text: str, source: Source) -> None:
    raw_documents = []
    for number, line in enumerate(io.StringIO(text), 1):
        content, *fields = line.rstrip("\n").split("|||")
        matches = [_SPAN.fullmatch(field) for field in fields if field.strip("| ")]
        if None in matches:
            cause = f"{quoted(line[len(content) :])} is not a list of spans"
            source.faults.append(source.error(number, cause, "Write each as |||2 3 LOC"))
        elif content.strip() and not fields:
            source.warn(number, "skipped a line that was never labelled: it has no |||")
        elif content.strip():
            spans = [RawSpan(int(m[1]), int(m[2]), m[3], None, number) for m in matches if m]
            raw_documents.append(RawDocument(content, spans, number, inclusive_end=True))
    source.documents = place_spans(raw_documents, source)
