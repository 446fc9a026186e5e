"""Entities that are given by name and type, with no offsets, as language models write them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from typing import Any, NamedTuple

from latticener.config.lexicon import TextConfig
from latticener.data.formats import keys
from latticener.data.formats.offsets import RawDocument, RawSpan
from latticener.data.formats.span_items import read_label
from latticener.data.source import Source, quoted
from latticener.text.normalise import Normaliser
from latticener.text.schemes import fold_label
from latticener.text.split import longest_apart

# Beside offsets, these keys may hold something other than the entity's text.
_NAME_KEYS = (
    *("name", "names", "entity_name", "entity_text", "value", "span"),
    *("名称", "实体", "实体名称"),
)
_NO_OFFSETS = "id", "count", "score", "confidence"
_NOTHING = frozenset({"", "无", "nan", "n/a", "none", "null"})
_GLUED = re.compile("[A-Za-z]{2}|[0-9]{2}")


class Name(NamedTuple):
    """`shape` is how it was written, if that does not say which of the two is the type."""

    text: str
    label: str
    shape: str = ""


def names_in(item: Any, line: int, source: Source) -> list[Name] | None:
    """What an item of a record's entities names, or None if it is a span."""
    match item:
        case Name():
            return [item]
        case [str(first), str(second)] | [str(first), str(second), float()]:
            return [Name(first, second, "pair")]
        case dict() if source.options.offsets == "ignore" or not _has_offsets(item, source):
            label = keys.find(item, "label", str, source)
            given = (item[key] for key in _NAME_KEYS if isinstance(item.get(key), str | list))
            name = keys.find(item, "surface", str | list, source)
            name = next(given, None) if name is None else name
            if label is not None and name is not None:
                return _listed(name, label, "")
            if label is None and name is None and len(item) == 1:
                [(key, value)] = item.items()
                return under_key(key, value)
            raise keys.missing(item, "label" if label is None else "surface", line, source)
    return None


def under_key(key: str, value: Any) -> list[Name] | None:
    """A type and its names, or a name and its type. None if the value holds spans."""
    return _listed(value, key, "list" if isinstance(value, list) else "mapping")


def marked(
    records: Sequence[tuple[RawDocument, list[Name]]], source: Source
) -> Iterator[RawDocument]:
    """Each document with a span for every mention of its names."""
    records = [(raw, _named(raw, names, source)) for raw, names in records]
    # Names stand in their texts and types seldom do, which tells the two apart.
    lead = Counter[str]()
    for raw, names in records:
        for name in names:
            lead[name.shape] += (name.text in raw.text) - (name.label in raw.text)
    absent: list[tuple[int | None, str]] = []
    for raw, names in records:
        if not names:
            yield raw
            continue
        with source.record():
            settled = [_settled(name, lead[name.shape], raw.line or 0, source) for name in names]
            spans, unmarked = _mentions(raw, settled, source)
            absent += [(raw.line, name) for name in unmarked]
            yield replace(raw, spans=spans, inclusive_end=False, unit="code-points")
    for line, _ in absent:
        cause = "is not in its text, or only inside a longer name"
        source.warn(line, f"skipped a name that {cause}, such as {quoted(absent[0][1])}")


def _named(raw: RawDocument, names: list[Name], source: Source) -> list[Name]:
    if source.options.offsets == "ignore" and all(span.surface for span in raw.spans):
        names = names + [Name(span.surface or "", span.label) for span in raw.spans]
    return [name for name in names if _NOTHING.isdisjoint(own.strip().lower() for own in name[:2])]


def _has_offsets(item: dict[str, Any], source: Source) -> bool:
    def holds_number(value: Any) -> bool:
        inner = [*value.values()] if isinstance(value, dict) else value
        return any(type(own) is int for own in (inner if isinstance(inner, list) else [inner]))

    has_start = keys.find(item, "start", int | float | str, source) not in (None, "")
    return has_start or any(holds_number(item[key]) for key in item if key not in _NO_OFFSETS)


def _listed(value: Any, label: str, shape: str) -> list[Name] | None:
    texts = [own for own in (value if isinstance(value, list) else [value]) if own is not None]
    if not all(isinstance(text, str) for text in texts):
        return None
    return [Name(text, label, shape) for text in texts]


def _settled(name: Name, lead: int, line: int, source: Source) -> Name:
    if name.shape in ("pair", "mapping") and not lead:
        cause = f"the type may be {quoted(name.text)} or {quoted(name.label)}"
        raise source.error(line, cause, 'Write each entity as {"text": "杭州", "label": "LOC"}')
    text, label = (name.label, name.text) if name.shape and lead < 0 else name[:2]
    return Name(text.strip(), read_label(label, line, source))


def _mentions(
    raw: RawDocument, names: list[Name], source: Source
) -> tuple[list[RawSpan], list[str]]:
    """Where mentions overlap, the longest is kept. Also gives the names that are left with none."""
    labels: dict[str, list[str]] = defaultdict(list)
    for name, label, _ in names:
        labels[name].append(label)
    found = [(start, name) for name in labels for start in _starts(raw.text, name)]
    kept = [found[at] for at in longest_apart([(at, at + len(name)) for at, name in found])]
    used = dict.fromkeys(name for _, name in kept)
    for name in used:
        if len(set(map(fold_label, labels[name]))) > 1:
            cause = f"{quoted(name)} has several types: {', '.join(dict.fromkeys(labels[name]))}"
            raise source.error(raw.line, cause, "Keep one, or give each mention its offsets")
    spans = [RawSpan(at, at + len(name), labels[name][0], None, raw.line or 0) for at, name in kept]
    return spans, [name for name in labels if name not in used]


def _starts(text: str, name: str) -> list[int]:
    """A name is no part of a Latin word or a number. A model may change its width or its case."""
    for is_exact in True, False:
        form = str if is_exact else _normaliser()
        starts = [
            at
            for at in _occurrences(form(text), form(name))
            if not any(edge and _GLUED.match(text, edge - 1) for edge in (at, at + len(name)))
        ]
        if starts:
            break
    return starts


@cache
def _normaliser() -> Normaliser:
    """An install that only tags has no OpenCC."""
    return Normaliser.of(TextConfig(digits=False, variants=bool(find_spec("opencc"))))


def _occurrences(text: str, name: str) -> Iterator[int]:
    at = -1
    while (at := text.find(name, at + 1)) >= 0:
        yield at
