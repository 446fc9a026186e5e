"""Finding the fields of a record, whatever its tool or competition calls them."""

import re
from collections.abc import Iterator, Mapping
from types import UnionType
from typing import Any

from latticener.config.data import KeyRole, option
from latticener.data.source import Source, quoted
from latticener.errors import InputError

_OFFSET_SUFFIXES = ("", "_offset", "_idx", "_index", "_pos", "_position", "_char", "offset")
_PAIRS = "span", "offset", "offsets", "pos", "position"
_USUAL_KEYS: dict[KeyRole, tuple[str, ...]] = {
    "text": (
        *("text", "content", "sentence", "originaltext", "raw_text", "context", "text_a"),
        *("文本", "正文", "内容", "句子", "原文", "review", "评论", "评论内容"),
        "data",  # Old doccano's name for the text, and others' for anything.
    ),
    "entities": (
        *("entities", "entity_list", "spans", "ents", "label", "labels", "annotations"),
        *("entity", "ner", "entity_mentions", "named_entities", "实体"),
    ),
    "start": (*(f"start{end}" for end in _OFFSET_SUFFIXES), "begin", *(f"{p}.0" for p in _PAIRS)),
    "end": (*(f"end{end}" for end in _OFFSET_SUFFIXES), *(f"{pair}.1" for pair in _PAIRS)),
    "label": (
        *("label", "labels", "type", "label_type", "entity_type", "tag", "category"),
        *("entity_group", "类型", "类别", "实体类型"),
    ),
    "surface": ("text", "word", "mention", "surface", "entity"),
    "tokens": (
        *("tokens", "tokenized_text", "words", "chars"),
        *("text", "sentence", "text_a", "句子", "文本"),
    ),
    "tags": ("ner_tags", "ner", "tags", "labels", "label", "标签"),
}

Kind = type | UnionType


def find_all(
    record: Mapping[str, Any], role: KeyRole, kind: Kind, source: Source
) -> Iterator[tuple[str, Any]]:
    """Yield the keys and values of the right kind that could play a role, the likeliest first.

    The user's key is not required, so one run can read files with different keys.
    """
    named = source.options.keys.get(role, "")
    spelt = {_folded(key): key for key in record}
    taken = {key.lower() for other, key in source.options.keys.items() if _rivals(role, other)}
    usual = [] if named in record else [key for key in _USUAL_KEYS[role] if key not in taken]
    for name in [*_names_in(named), *usual]:
        key, *path = [name] if name in record or _folded(name) in spelt else name.split(".")
        if (key := key if key in record else spelt.get(_folded(key), key)) in record:
            value = _descend(record[key], path)
            if isinstance(value, kind) and not (path and value is None):
                yield ".".join([key, *path]), value


def find(record: Mapping[str, Any], role: KeyRole, kind: Kind, source: Source) -> Any:
    return next(find_all(record, role, kind, source), ("", None))[1]


def may_hold_labels(key: str) -> bool:
    return _folded(key) in (*_USUAL_KEYS["entities"], *_USUAL_KEYS["tags"])


def text_keys(source: Source) -> list[str]:
    """What the user calls the text. Files or sheets that differ take `text=留言|反馈`."""
    return _names_in(source.options.keys.get("text", ""))


def meta_of(record: Mapping[str, Any], *used: Any) -> dict[str, Any]:
    """A record's other fields, joined by those under its own `meta` unless their names clash."""
    others = {key: value for key, value in record.items() if key not in used}
    if isinstance(own := others.get("meta"), dict) and own.keys().isdisjoint(others):
        del others["meta"]
        return others | own
    return others


def missing(record: Mapping[str, Any], role: KeyRole, line: int, source: Source) -> InputError:
    return source.error(
        line,
        f"found no usable {role!r} in {quoted(record, 100)}",
        f"Correct it, or name its key with {option('keys', f'{role}=KEY')}, where KEY may be a "
        "path such as outer.inner",
    )


def _names_in(named: str) -> list[str]:
    """A comma may part two names, or lie in one."""
    names = (name.strip() for name in (*named.split("|"), *re.split("[|,，]", named)))
    return list(dict.fromkeys(filter(None, names)))


def _folded(key: str) -> str:
    return key.strip().lower().replace(" ", "_")


def _descend(value: Any, path: list[str]) -> Any:
    for step in path:
        inner = {str(n): item for n, item in enumerate(value)} if type(value) is list else value
        value = inner.get(step) if isinstance(inner, dict) else None
    return value


def _rivals(role: KeyRole, other: KeyRole) -> bool:
    """With `label=entity`, the key `entity` is no longer the entity's text."""
    return {role, other} == {"label", "surface"}
