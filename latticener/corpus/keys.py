"""Finding the fields of a JSON record, whatever its tool or competition calls them."""

from collections.abc import Iterator, Mapping
from types import UnionType
from typing import Any

from latticener.config.data import KeyRole, option
from latticener.corpus.source import Source, quoted
from latticener.errors import InputError

_OFFSET_SUFFIXES = ("", "_offset", "_idx", "_index", "_pos", "_position", "_char", "offset")
_USUAL_KEYS: dict[KeyRole, tuple[str, ...]] = {
    "text": ("text", "data", "content", "sentence", "originaltext", "raw_text", "context"),
    "entities": ("entities", "entity_list", "spans", "ents", "label", "labels", "annotations"),
    "start": (*(f"start{suffix}" for suffix in _OFFSET_SUFFIXES), "begin"),
    "end": tuple(f"end{suffix}" for suffix in _OFFSET_SUFFIXES),
    "label": ("label", "labels", "type", "label_type", "entity_type", "tag", "category"),
    "surface": ("text", "word", "mention", "surface", "entity"),
    "tokens": ("tokens", "words", "chars", "text", "sentence"),
    "tags": ("ner_tags", "ner", "tags", "labels", "label"),
}


def find_all(
    record: Mapping[str, Any], role: KeyRole, kind: type | UnionType, source: Source
) -> Iterator[Any]:
    """Yield the values of the right kind that could play a role, the likeliest first.

    The user's key is not required, so one run can read files with different keys.
    """
    named = source.options.keys.get(role)
    if named and named in record:
        values = [record[named]]
    else:
        folded = {key.lower().strip(): value for key, value in record.items()}
        taken = {key.lower() for other, key in source.options.keys.items() if _rivals(role, other)}
        names = [named.lower()] if named else []
        names += [key for key in _USUAL_KEYS[role] if key not in taken]
        values = [folded[name] for name in names if name in folded]
    return (value for value in values if isinstance(value, kind))


def find(record: Mapping[str, Any], role: KeyRole, kind: type | UnionType, source: Source) -> Any:
    return next(find_all(record, role, kind, source), None)


def missing(record: Mapping[str, Any], role: KeyRole, line: int, source: Source) -> InputError:
    return source.error(
        line,
        f"found no usable {role!r} in {quoted(record, 100)}",
        f"Correct it, or name its key with {option('keys', f'{role}=KEY')}",
    )


def _rivals(role: KeyRole, other: KeyRole) -> bool:
    """With `label=entity`, the key `entity` is no longer the entity's text."""
    return {role, other} == {"label", "surface"}
