"""JSON records of a text and its spans: our own, doccano's, CLUENER's and competitions'."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from latticener.config.data import KeyRole, option
from latticener.corpus import keys
from latticener.corpus.json_values import JsonRecord, whole_characters
from latticener.corpus.offsets import RawDocument, RawSpan, place_spans
from latticener.corpus.source import Source, UnlabelledError, quoted

_INTEGER = re.compile(r"\s*-?[0-9]{1,15}\s*")
# Lists that tools export beside the entities, and that are no sign of entities under another key.
_OTHER_LISTS = frozenset({"comments", "relations", "cats", "meta", "metadata", "tokens"})


def read_spans(records: Sequence[JsonRecord], source: Source) -> None:
    annotations = [_annotations(record, line, source) for line, record in records]
    raw_documents = [
        _raw_document(record, found, line, source)
        for (line, record), found in zip(records, annotations, strict=True)
    ]
    if records and all(found is None for found in annotations):
        line, record = records[0]
        fault = keys.missing(record, "entities", line, source)
        raise UnlabelledError(fault.cause, fault.remedy, path=source.path, line=line)
    source.documents = place_spans(raw_documents, source)
    example = next(filter(None, annotations), None)
    source.format = _dialect(example)
    if source.format == "jsonl" and example and "end" not in example[0]:
        _question_the_ends(raw_documents, source)


def read_span(item: Any, line: int, source: Source) -> Iterator[RawSpan]:
    """Read `[start, end, type]` or an object. A span with several types gives one for each."""
    match item:
        case dict():
            roles: tuple[KeyRole, ...] = ("start", "end", "label")
            fields = [keys.find(item, role, int | float | str | list, source) for role in roles]
            if None in fields:
                raise keys.missing(item, roles[fields.index(None)], line, source)
            start, end, label = fields
            surface, score = keys.find(item, "surface", str, source), _score(item.get("score"))
        case [start, end, label] | [start, end, label, _] if not _is_word(start):
            surface, score = None, None
        case _:
            remedy = 'Write {"start": 0, "end": 2, "label": "LOC"} or [0, 2, "LOC"]'
            raise source.error(line, f"{quoted(item)} is not a span", remedy)
    start, end = _offset(start, line, source), _offset(end, line, source)
    surface = surface and whole_characters(surface, line, source)
    for name in label if isinstance(label, list) and label else [label]:
        yield RawSpan(start, end, _label(name, line, source), surface, line, score)


def _annotations(record: dict[str, Any], line: int, source: Source) -> Any:
    """The record's list of spans, CLUENER's object of them, or None if it has neither."""
    found = list(keys.find_all(record, "entities", list | dict | None, source))
    if found:
        return next(filter(None, found), [])
    unclaimed = (value for key, value in record.items() if key.lower() not in _OTHER_LISTS)
    has_text = keys.find(record, "text", str, source) is not None
    is_mistyped = keys.find(record, "entities", object, source)
    if has_text and (is_mistyped or any(isinstance(value, list) and value for value in unclaimed)):
        raise keys.missing(record, "entities", line, source)
    return None


def _raw_document(record: dict[str, Any], found: Any, line: int, source: Source) -> RawDocument:
    text = keys.find(record, "text", str, source)
    if text is None:
        raise keys.missing(record, "text", line, source)
    text = whole_characters(text, line, source)
    if isinstance(found, dict):
        return RawDocument(text, list(_cluener_spans(found, line, source)), line, True)
    spans = [span for item in found or () for span in read_span(item, line, source)]
    return RawDocument(text, spans, line)


def _cluener_spans(types: dict[str, Any], line: int, source: Source) -> Iterator[RawSpan]:
    remedy = 'Write CLUENER labels as {"LOC": {"杭州": [[0, 1]]}}, or the entities as a list'
    for label, surfaces in types.items():
        if not isinstance(surfaces, dict):
            raise source.error(line, f"{quoted(surfaces)} is not a CLUENER label", remedy)
        for surface, places in surfaces.items():
            for place in places if isinstance(places, list) else [places]:
                if not isinstance(place, list) or len(place) != 2:
                    raise source.error(line, f"{quoted(place)} is not a start and an end", remedy)
                start, end = (_offset(value, line, source) for value in place)
                yield RawSpan(start, end, _label(label, line, source), surface, line)


def _dialect(annotations: Any) -> str:
    match annotations:
        case dict():
            return "cluener"
        case [list() | {"start_offset": _}, *_]:
            return "doccano"
    return "jsonl"


def _question_the_ends(raw_documents: Sequence[RawDocument], source: Source) -> None:
    """Competitions that rename the keys count either way, and may give nothing to check it by."""
    spans = [(raw.text, span) for raw in raw_documents for span in raw.spans]
    is_proven = any(span.surface or span.end == len(text) for text, span in spans)
    if source.options.inclusive_end is None and not is_proven:
        text, (start, end, _, _, line, _) = spans[0]
        source.warn(
            line,
            f"a span was read as {quoted(text[start:end])}. If it should be "
            f"{quoted(text[start : end + 1])}, give {option('inclusive_end')}; "
            "if not, --no-inclusive-end silences this",
        )


def _is_word(value: Any) -> bool:
    return isinstance(value, str) and not _INTEGER.fullmatch(value)


def _offset(value: Any, line: int, source: Source) -> int:
    """Spreadsheets and data frames turn 2 into "2" or 2.0."""
    is_whole = type(value) is int or (type(value) is float and value.is_integer())
    if is_whole or (isinstance(value, str) and _INTEGER.fullmatch(value)):
        return int(value.strip() if isinstance(value, str) else value)
    raise source.error(line, f"the offset {quoted(value)} is not a whole number", "Correct it")


def _label(value: Any, line: int, source: Source) -> str:
    if type(value) in (str, int) and (label := " ".join(str(value).split())):
        return whole_characters(label, line, source)
    raise source.error(line, f"{quoted(value)} is not an entity type", 'Give a name such as "LOC"')


def _score(value: Any) -> float | None:
    return value if isinstance(value, float) and math.isfinite(value) else None
