"""From a YAML file, a shipped config's name or a mapping to a `Config`, and back."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from latticener.config.messages import describe_fault
from latticener.config.schema import AnyRecipe, Config, Recipe
from latticener.config.section import keys_by_block
from latticener.config.yaml_text import KeyPath, format_yaml, parse_yaml, plain_value
from latticener.errors import EncodingError, InputError
from latticener.files import display_name, read_text

logger = logging.getLogger("latticener")

_MAX_CHARACTERS = 2**18
# Two ways to say one thing: an override of either takes the place of the other.
_RIVALS: dict[KeyPath, str] = {("data", "train"): "name", ("data", "name"): "train"}


def load_config(
    source: str | os.PathLike[str] | Mapping[str, Any], overrides: Sequence[str] = ()
) -> Config:
    return load_settings(Config, source, overrides)


def load_settings(
    schema: type[AnyRecipe],
    source: str | os.PathLike[str] | Mapping[str, Any],
    overrides: Sequence[str],
) -> AnyRecipe:
    """Read and check a config. `overrides` such as `train.epochs=3` apply in order."""
    draft = _Draft(dict(source)) if isinstance(source, Mapping) else _read(os.fspath(source))
    for override in overrides:
        draft.override(override, schema)
    try:
        return schema.model_validate(draft.settings)
    except ValidationError as error:
        raise draft.fault(*describe_fault(error, draft.settings, schema)) from error


def dump_config(config: Recipe, exclude: set[str] | None = None) -> str:
    """YAML with every key, which loads back equal."""
    settings = config.model_dump(mode="json", exclude=exclude)
    data = {block: settings[block] for block in ("data", "pretrain") if block in settings}
    return format_yaml(data | settings)


@dataclass
class _Draft:
    """Settings that are not yet checked, and where each was written."""

    settings: dict[str, Any]
    file: str | None = None
    lines: dict[KeyPath, int] = field(default_factory=dict)
    overrides: dict[KeyPath, str] = field(default_factory=dict)

    def override(self, text: str, schema: type[Recipe]) -> None:
        try:
            key, value = _parse_override(text)
            block = self.settings
            for depth, name in enumerate(key[:-1], start=1):
                # Copied on the way down, as the caller may share the block.
                block[name] = _as_block(block.get(name), keys_by_block(schema).get(key[:depth]))
                block = block[name]
        except InputError as error:
            raise InputError(error.cause, error.remedy, path=text) from error
        block[key[-1]], self.overrides[key] = value, text

        rival = _RIVALS.get(key)
        if rival and value and block.get(rival) and (*key[:-1], rival) not in self.overrides:
            logger.info(f"{text} takes the place of {'.'.join(key[:-1])}.{rival}")
            del block[rival]

    def fault(self, key: KeyPath, cause: str, remedy: str) -> InputError:
        enclosing = [key[:length] for length in range(len(key), 0, -1)]
        for overridden, text in reversed(self.overrides.items()):
            made_the_block = key and key not in self.lines and key == overridden[: len(key)]
            if overridden in enclosing or made_the_block:
                return InputError(cause, remedy, path=text)
        line = next((self.lines[part] for part in enclosing if part in self.lines), None)
        return InputError(cause, remedy, path=self.file, line=line)


def _read(source: str) -> _Draft:
    path = _locate(source)
    name, start_afresh = display_name(path), "`latticener init DATA` prints a config for your data"
    try:
        text = read_text(path)
        if len(text) > _MAX_CHARACTERS:
            raise InputError(f"this is over the limit of {_MAX_CHARACTERS:,} characters")
        settings, lines = parse_yaml(text)
    except EncodingError as error:
        remedy = "Save it as UTF-8. PowerShell's > writes UTF-16, and `init --output` does not"
        raise InputError("the config is not UTF-8 text", remedy, path=name) from error
    except InputError as error:
        raise InputError(error.cause, error.remedy, path=name, line=error.line) from error
    if not isinstance(settings, dict):
        cause = "this is not a config of `key: value` lines" if settings else "the config is empty"
        raise InputError(cause, start_afresh, path=name)
    return _Draft(settings, name, lines)


def _locate(source: str) -> str:
    folder = resources.files("latticener.configs")
    shipped = {
        file.name.removesuffix(".yaml"): file
        for file in folder.iterdir()
        if file.name.endswith(".yaml")
    }
    # A folder of the same name, such as the data's, must not hide a shipped config.
    if source in shipped and not os.path.isfile(source):  # noqa: PTH113 (never raises)
        return str(shipped[source])
    if source != "-" and not os.path.exists(source):  # noqa: PTH110
        raise InputError(
            "there is no such file, and no shipped config of that name",
            f"Give a path, or one of: {', '.join(sorted(shipped))}",
            path=source,
        )
    return source


def _parse_override(text: str) -> tuple[tuple[str, ...], Any]:
    name, equals, value = (part.strip() for part in text.partition("="))
    # Entity types such as PER.NAM hold dots.
    key = tuple(name.split(".", 2 if name.startswith("data.labels.") else -1))
    if not equals or not all(key):
        raise InputError(
            "an override is KEY=VALUE, with an ASCII = and no spaces around it",
            "Write, for example, train.epochs=3 or 'lexicon.sources=[jieba, words.txt]'",
        )
    is_yaml = value.startswith(("[", "{", "'", '"'))
    return key, parse_yaml(value, key)[0] if is_yaml else plain_value(value, key)


def _as_block(value: Any, keys: list[str] | None) -> dict[str, Any]:
    if isinstance(value, Mapping | BaseModel | None):
        return dict(value or {})
    if keys and isinstance(value, str | Path):  # A block written as its first key's value.
        return {keys[0]: value}
    raise InputError(
        "this reaches inside a list or a single value",
        "Set the whole of it, as in 'lexicon.sources=[jieba, {path: words.txt, label: ORG}]'",
    )
