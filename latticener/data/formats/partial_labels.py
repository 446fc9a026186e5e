"""A record's `partial` and `labelled`, which mean the same in every format of JSON.

Between `marked` and `unmarked` they are one tuple of types under `partial`. No JSON holds a tuple,
so each format's reader takes it for none of its own fields, and passes it on in `meta`.
"""

from dataclasses import replace
from typing import Any

from latticener.data.source import Source, quoted
from latticener.document import Document

KEYS = "partial", "labelled"


def marked(record: dict[str, Any], line: int, source: Source) -> dict[str, Any]:
    record = dict(record)
    if isinstance(record.get("data"), dict):  # A Label Studio task keeps them beside its text.
        record["data"] = marked(record["data"], line, source)
    types = record.get("labelled")
    has_types = isinstance(types, list) and all(isinstance(own, str) for own in types)
    labelled = tuple(" ".join(own.split()) for own in record.pop("labelled")) if has_types else ()
    stated = record.pop("partial", None)
    value = str(has_types if stated in (None, "") else stated).lower()  # A table holds it as text.
    if value not in ("true", "1", "1.0", "false", "0", "0.0"):
        raise source.error(line, f"partial cannot be {quoted(value)}", "Write true or false")
    return record | {"partial": labelled} if labelled or value[0] in "t1" else record


def unmarked(document: Document) -> Document:
    meta = dict(document.meta)
    if not isinstance(labelled := meta.pop("partial", None), tuple):
        return document
    return replace(document, meta=meta, partial=True, labelled=labelled)


def fields_of(document: Document) -> dict[str, Any]:
    """For an annotation tool to carry into its export."""
    return {"partial": document.partial, "labelled": list(document.labelled)}
