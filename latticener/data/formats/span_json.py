"""Records of a text and its spans: our own, doccano's, Prodigy's, CLUENER's and competitions'."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, takewhile
from typing import Any

from latticener.config.data import KeyRole, Unit, option
from latticener.data.formats import keys
from latticener.data.formats.doccano import agreed
from latticener.data.formats.json_values import JsonRecord, whole_characters
from latticener.data.formats.offsets import RawDocument, RawSpan, place_spans
from latticener.data.formats.table import parsed_cell
from latticener.data.source import Source, UnlabelledError, quoted

_INTEGER = re.compile(r"\s*-?[0-9]{1,15}\s*")
_ID = re.compile(r"[A-Z]\d+")  # brat's T1, or Wikidata's Q42
_REFUSALS = "reject", "ignore"
_FIELD = int | float | str | list
# Lists that tools export beside the entities, and that are no sign of entities under another key.
_OTHER_LISTS = frozenset({"comments", "relations", "cats", "meta", "metadata", "tokens"})


def read_spans(records: Sequence[JsonRecord], source: Source) -> None:
    raw_documents, example = [], None
    for line, record in records:
        with source.record():
            key, found = _annotations(record, line, source)
            if record.get("answer") in _REFUSALS:
                source.warn(line, "skipped a task that was not accepted")
            elif found is None and record.get("answer") != "accept":
                source.warn(line, "skipped a record that was never labelled")
            else:
                raw_documents += _answers(record, key, found or [], line, source)
                example = example or found
    if records and not raw_documents and not source.faults:
        remedy = f"Label them, or tag them with predict. Or give {option('keys', 'entities=KEY')}"
        cause = "the file has texts, but no accepted labels"
        raise UnlabelledError(cause, remedy, path=source.path, line=records[0][0])
    # The answers of one record's several members share its `meta`.
    for _, answers in groupby(place_spans(raw_documents, source), lambda answer: id(answer.meta)):
        first, *others = answers
        source.documents.append(agreed([first, *others], source) if others else first)
    source.format = _dialect(example)
    if source.format == "jsonl" and example and "end" not in example[0]:
        _question_the_ends(raw_documents, source)


def read_span(item: Any, text: str, line: int, source: Source) -> Iterator[RawSpan]:
    """Read `[start, end, type]` or an object. A span with several types gives one for each."""
    score = None
    if isinstance(item, dict):
        # Offsets may stand in an inner object, as in {"entity_index": {"begin": 0, "end": 2}}.
        places = [item, *(value for value in item.values() if isinstance(value, dict))]
        roles: tuple[KeyRole, ...] = ("start", "end", "label")
        found = ([keys.find(own, role, _FIELD, source) for own in places] for role in roles)
        fields: list[Any] = [next((v for v in values if v is not None), None) for values in found]
        if None in fields:
            raise keys.missing(item, roles[fields.index(None)], line, source)
        start, end, label = fields
        surface, score = keys.find(item, "surface", str, source), _score(item.get("score"))
    else:
        start, end, label, surface = _listed_span(item, text, line, source)
    start, end = _offset(start, line, source), _offset(end, line, source)
    surface = surface and whole_characters(surface, line, source)
    for name in label if isinstance(label, list) and label else [label]:
        if type(name) is int and str(name) not in source.options.labels:
            _question_the_number(name, "start_offset" in item, line, source)
        yield RawSpan(start, end, _label(name, line, source), surface, line, score)


def _listed_span(item: Any, text: str, line: int, source: Source) -> tuple[Any, Any, Any, Any]:
    """Two offsets side by side, a type, and perhaps the entity's text, in any order."""
    items = item if isinstance(item, list) else []
    at = len(list(takewhile(_is_word, items)))
    if not max(3, at + 2) <= len(items) <= 5:
        remedy = 'Write {"start": 0, "end": 2, "label": "LOC"} or [0, 2, "LOC"]'
        raise source.error(line, f"{quoted(item)} is not a span", remedy)
    start, end = (_offset(value, line, source) for value in items[at : at + 2])
    others = items[:at] + items[at + 2 :]
    words = [other for other in others if isinstance(other, str)]
    found = [word for word in reversed(words) if word in text] if words[1:] else []
    surface = max(found, key=lambda word: word == text[start:end], default=None)
    if surface is not None:
        words.remove(surface)
    types = [word for word in words if not _ID.fullmatch(word)] or words or others[:1]
    if types[1:]:
        cause = f"in {quoted(item)}, the type may be {quoted(types[0])} or {quoted(types[1])}"
        raise source.error(line, cause, 'Correct the entity\'s text, or write it as [0, 2, "LOC"]')
    return start, end, types[0], surface


def _annotations(record: dict[str, Any], line: int, source: Source) -> tuple[str, Any]:
    """The key and the list of spans or CLUENER's object of them, which is None if there is none."""
    values = keys.find_all(record, "entities", object, source)
    found = [
        (key, parsed_cell(value) if isinstance(value, str) else value) for key, value in values
    ]
    kind = list | None if "ents" in record else list | dict | None  # spaCy's `spans` is no CLUENER.
    if found := [(key, value) for key, value in found if isinstance(value, kind)]:
        return max(found, key=lambda pair: (bool(pair[1]), pair[1] is not None))
    unclaimed = (value for key, value in record.items() if key.lower() not in _OTHER_LISTS)
    if any(isinstance(value, list) and value for value in unclaimed) and "answer" not in record:
        has_text = keys.find(record, "text", str, source) is not None
        raise keys.missing(record, "entities" if has_text else "text", line, source)
    return "", None


def _answers(
    record: dict[str, Any], key: str, found: Any, line: int, source: Source
) -> list[RawDocument]:
    """One for each member, since doccano's older exports list the spans of all together."""
    text_key, text = next(keys.find_all(record, "text", str, source), ("", None))
    if text is None:
        raise keys.missing(record, "text", line, source)
    unit: Unit | None = "utf-16" if record.get("offsets") == "utf-16" else None
    meta = keys.meta_of(record, text_key, key, unit and "offsets")
    raw = RawDocument(whole_characters(text, line, source), [], line, None, meta, unit)
    if isinstance(found, dict):
        return [replace(raw, spans=[*_cluener_spans(found, line, source)], inclusive_end=True)]
    by_member: dict[str, list[RawSpan]] = defaultdict(list)
    for item in found:
        about = item if isinstance(item, dict) else {}
        if about.get("answer") in _REFUSALS:
            source.warn(line, "skipped a span that was not accepted")
        else:
            by_member[str(about.get("user"))] += read_span(item, raw.text, line, source)
    return [replace(raw, spans=spans) for spans in by_member.values()] or [raw]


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


def _question_the_number(number: int, is_doccano: bool, line: int, source: Source) -> None:
    remedy = f"Name each with {option('labels', f'{number}=TYPE,...')}"
    if is_doccano:
        raise source.error(line, f"the type {number} is doccano's id for a label", remedy)
    source.warn(line, f"a type is a number, and was kept as one. {remedy}")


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
