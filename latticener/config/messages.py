"""Puts what the schema refused into the words of the person who wrote the config."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from latticener.config.yaml_text import KeyPath

_EXPECTED = {
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
    "string": "text",
    "path": "a path",
    "tuple": "a list, as in [a, b]",
    "list": "a list, as in [a, b]",
    "dict": "a block of `key: value` lines",
    "model": "a block of `key: value` lines",
}


def describe_fault(
    error: ValidationError, settings: Mapping[str, Any], schema: type[BaseModel]
) -> tuple[KeyPath, str, str]:
    """Return the key, cause and remedy of the fault to mend first."""
    # A misspelt key also shows as a missing one, so it goes first.
    faults = sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    fault = faults[0]
    path, kind = _written_part(fault["loc"], settings), fault["type"]
    if kind == "extra_forbidden":
        return path, f"there is no key {_dotted(path)}", _suggest_key(path, schema)
    if kind == "missing":
        key = _dotted((*path, fault["loc"][-1]))
        if isinstance(fault["loc"][-1], int):
            return path, f"{_dotted(path)} has too few items", "Add what is missing"
        example = "; `latticener init DATA` prints a whole config" * ("data" in schema.model_fields)
        return path, f"{key} is missing", f"Add it{example}"
    if kind == "value_error":
        cause = fault["msg"].removeprefix("Value error, ")
        return path, cause if _dotted(path) in cause else f"{_dotted(path)}: {cause}", ""

    # A union refuses once for each of its members.
    siblings = [other for other in faults if _written_part(other["loc"], settings) == path]
    expected = " or ".join(dict.fromkeys(map(_expectation, siblings)))
    given = fault["input"]
    cause = f"{_dotted(path)} {'is empty' if given is None else f'cannot be {_show(given)}'}"
    return path, cause, f"{_suggest_value(fault)}It should be {expected}"


def sections_in(annotation: Any) -> Iterator[type[BaseModel]]:
    """The blocks that a type such as `tuple[Source, ...] | None` may hold."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from sections_in(argument)


def _keys(schema: type[BaseModel], prefix: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    for name, field in schema.model_fields.items():
        yield (*prefix, name)
        for section in sections_in(field.annotation):
            yield from _keys(section, (*prefix, name))


def _suggest_key(path: KeyPath, schema: type[BaseModel]) -> str:
    *block, written = (part for part in path if isinstance(part, str))
    name = written.lower().replace("-", "_")
    keys = list(_keys(schema))
    siblings = [key[-1] for key in keys if list(key[:-1]) == block]
    if "." in name and (*block, *name.split(".")) in keys:
        outer, _, inner = name.partition(".")
        return f"In a file, write `{outer}:` and indent `{inner}:` below it"
    elsewhere = [key for key in keys if key[-1] == name and name not in siblings]
    nearest = get_close_matches(name, siblings, n=1) or [
        key
        for key in siblings
        if name in key.split("_") or name == "".join(word[:1] for word in key.split("_"))
    ]
    far = get_close_matches(name, [key[-1] for key in keys], n=1, cutoff=0.8)
    guesses = (
        elsewhere[:3]
        or [(*block, key) for key in nearest[:1]]
        or [key for key in keys if key[-1] in far][:1]
    )
    question = f"Did you mean {' or '.join(map(_dotted, guesses))}? " if guesses else ""
    return f"{question}The keys here are {', '.join(siblings)}"


def _suggest_value(fault: Mapping[str, Any]) -> str:
    given = fault["input"]
    if not isinstance(given, str):
        return ""
    if fault["type"] == "literal_error":
        choices = fault["ctx"]["expected"].split("'")[1::2]
        return "".join(f"Did you mean {c}? " for c in get_close_matches(given.lower(), choices, 1))
    if any(char.isdecimal() and not char.isascii() for char in given):
        return "Type ASCII digits, not full-width ones. "
    return ""


def _expectation(fault: Mapping[str, Any]) -> str:
    family, _, rest = fault["type"].partition("_")
    if family in _EXPECTED and rest in ("type", "parsing", "from_float"):
        return _EXPECTED[family]
    if fault["type"] == "literal_error":
        return fault["ctx"]["expected"].replace("'", "")
    _, found, wanted = fault["msg"].partition("should be ")
    return wanted if found else f"such that: {fault['msg'].lower()}"


def _written_part(location: Sequence[str | int], settings: Any) -> KeyPath:
    """The steps of pydantic's location that are in the config, without the names of its types."""
    path: list[str | int] = []
    for step in location:
        in_list = isinstance(settings, list | tuple) and isinstance(step, int)
        if (in_list and int(step) < len(settings)) or (
            isinstance(settings, Mapping) and step in settings
        ):
            path.append(step)
            settings = settings[step]
    return tuple(path)


def _dotted(path: KeyPath) -> str:
    return "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in path).removeprefix(".")


def _show(value: Any) -> str:
    if isinstance(value, Mapping | list):
        return "a block" if isinstance(value, Mapping) else "a list"
    return repr(value)[:60]
