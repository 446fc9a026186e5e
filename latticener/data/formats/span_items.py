"""One span of a JSON record, in whichever shape its tool writes it."""

import math
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from latticener.config.data import KeyRole, option
from latticener.data.formats import keys
from latticener.data.formats.json_values import whole_characters
from latticener.data.formats.offsets import RawSpan
from latticener.data.source import Source, quoted

_INTEGER = re.compile(r"\s*-?[0-9]{1,15}\s*")
_ID = re.compile(r"[A-Z]\d+")  # brat's T1, or Wikidata's Q42
_FIELD = int | float | str | list


def read_span(item: Any, text: str, line: int, source: Source) -> Iterator[RawSpan]:
    """Read `[start, end, type]` or an object. A span with several types gives one for each."""
    score = value = None
    if isinstance(item, dict):
        # Offsets may stand in an inner object, as in {"entity_index": {"begin": 0, "end": 2}}.
        places = [item, *(own for own in item.values() if isinstance(own, dict))]
        roles: tuple[KeyRole, ...] = ("start", "end", "label")
        found = ([keys.find(own, role, _FIELD, source) for own in places] for role in roles)
        fields: list[Any] = [next((v for v in values if v is not None), None) for values in found]
        if None in fields:
            raise keys.missing(item, roles[fields.index(None)], line, source)
        start, end, label = fields
        surface, score = keys.find(item, "surface", str, source), _score(item.get("score"))
        if score is not None and isinstance(item.get("value"), str):  # As in a prediction of ours.
            value = item["value"] if surface and item["value"].isascii() else None
    else:
        start, end, label, surface = _listed_span(item, text, line, source)
    start, end = _offset(start, line, source), _offset(end, line, source)
    surface = surface and whole_characters(surface, line, source)
    for name in label if isinstance(label, list) and label else [label]:
        if type(name) is int and str(name) not in source.options.labels:
            _question_the_number(name, "start_offset" in item, line, source)
        yield RawSpan(start, end, read_label(name, line, source), surface, line, score, value)


def from_indices(item: dict[str, Any], line: int, source: Source) -> dict[str, Any]:
    """W2NER lists every token of an entity."""
    indices = sorted({_offset(index, line, source) for index in item["index"] or [None]})
    if indices[-1] - indices[0] >= len(indices):
        source.warn(line, "a discontinuous span was read from its first part to its last")
    return item | {"start": indices[0], "end": indices[-1]}


def cluener_spans(types: dict[str, Any], line: int, source: Source) -> Iterator[RawSpan]:
    remedy = 'Write CLUENER labels as {"LOC": {"杭州": [[0, 1]]}}, or the entities as a list'
    for label, surfaces in types.items():
        if not isinstance(surfaces, dict):
            raise source.error(line, f"{quoted(surfaces)} is not a CLUENER label", remedy)
        for surface, places in surfaces.items():
            for place in places if isinstance(places, list) else [places]:
                if not isinstance(place, list) or len(place) != 2:
                    raise source.error(line, f"{quoted(place)} is not a start and an end", remedy)
                start, end = (_offset(value, line, source) for value in place)
                yield RawSpan(start, end, read_label(label, line, source), surface, line)


def read_label(value: Any, line: int, source: Source) -> str:
    if type(value) in (str, int) and (label := " ".join(str(value).split())):
        return whole_characters(label, line, source)
    raise source.error(line, f"{quoted(value)} is not an entity type", 'Give a name such as "LOC"')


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


def _score(value: Any) -> float | None:
    return value if isinstance(value, float) and math.isfinite(value) else None
