"""Writing documents one at a time, in forms that read back as they were."""

import json
from typing import TextIO

from latticener.corpus.columns import EMPTY_DOCUMENT, ESCAPES
from latticener.document import Document
from latticener.text.schemes import to_tags
from latticener.text.split import without_overlaps

# JSON allows these raw, but many programs would end the line at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def write_jsonl(document: Document, file: TextIO, **more_keys: object) -> None:
    record = json.dumps(document.to_json() | more_keys, ensure_ascii=False)
    file.write(record.translate(_LINE_BREAKS) + "\n")


def write_conll(document: Document, file: TextIO, scheme: str = "bio") -> None:
    """Write a row for each character. Of entities that overlap, columns hold only the longest."""
    spans = (entity.span for entity in without_overlaps(document.entities))
    tags = to_tags(spans, len(document.text), scheme)
    rows = [
        f"{ESCAPES.get(char, char)}\t{tag}" for char, tag in zip(document.text, tags, strict=True)
    ]
    file.write("\n".join(rows or [EMPTY_DOCUMENT]) + "\n\n")
