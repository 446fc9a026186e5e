"""Puts what the schema refused into the words of the person who wrote the config."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError

from latticener.config.section import Section, keys_by_block
from latticener.config.yaml_text import KeyPath

# For these, pydantic would speak of Python's types.
_REMEDIES = {
    "tuple_type": "Write a list, as in [a, b]",
    "path_type": "Write a path",
    **dict.fromkeys(["dict_type", "model_type"], "Write a block of `key: value` lines"),
}


def describe_fault(
    error: ValidationError, settings: Mapping[str, Any], schema: type[Section]
) -> tuple[KeyPath, str, str]:
    """Return the key, cause and remedy of the fault to mend first."""
    # A misspelt key also shows as a missing one, so it goes first.
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    key, kind = _written_part(fault["loc"], settings), fault["type"]
    if kind == "extra_forbidden":
        return key, f"there is no key {_dotted(key)}", _suggest_key(key, schema)
    if kind == "missing":
        return key, f"{_dotted((*key, fault['loc'][-1]))} is missing", "Add it"
    if kind == "value_error":
        cause = fault["msg"].removeprefix("Value error, ")
        return key, cause if _dotted(key) in cause else f"{_dotted(key)}: {cause}", ""
    given = "empty" if fault["input"] is None else repr(fault["input"])[:60]
    return key, f"{_dotted(key)} cannot be {given}", _REMEDIES.get(kind, fault["msg"])


def _suggest_key(key: KeyPath, schema: type[Section]) -> str:
    *block, written = (part for part in key if isinstance(part, str))
    outer, dot, inner = written.partition(".")
    if dot:
        return f"In a file, write `{outer}:` and indent `{inner}:` below it"
    blocks = keys_by_block(schema)
    siblings = blocks[tuple(block)]
    elsewhere = [(*other, written) for other, names in blocks.items() if written in names]
    nearest = [(*block, name) for name in get_close_matches(written.lower(), siblings, n=1)]
    guesses = " or ".join(map(_dotted, elsewhere[:3] or nearest))
    question = f"Did you mean {guesses}? " if guesses else ""
    return f"{question}The keys here are {', '.join(siblings)}"


def _written_part(location: Sequence[str | int], settings: Any) -> KeyPath:
    """The steps of pydantic's location that are in the config, without the names of its types."""
    key: KeyPath = ()
    for step in location:
        if isinstance(settings, list | tuple):
            settings = dict(enumerate(settings))
        if isinstance(settings, Mapping) and step in settings:
            key, settings = (*key, step), settings[step]
    return key


def _dotted(key: KeyPath) -> str:
    return "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in key).removeprefix(".")
