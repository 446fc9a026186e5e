"""From a YAML file, a shipped config's name or a mapping to a `Config`, and back."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from latticener.config.messages import describe_fault, sections_in
from latticener.config.schema import AnyRecipe, Config, Recipe
from latticener.config.yaml_text import KeyPath, chinese_mark, format_yaml, parse_yaml, plain_value
from latticener.errors import EncodingError, InputError
from latticener.files import display_name, read_text

logger = logging.getLogger("latticener")

MAX_CHARACTERS = 2**18

# Two ways to say one thing: an override of either takes the place of the other.
_RIVALS: dict[KeyPath, str] = {("data", "train"): "name", ("data", "name"): "train"}
_NETWORK = "model", "text", "lexicon", "vectors", "train.base"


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
    if source == "demo" and draft.file != source and any(o.startswith(_NETWORK) for o in overrides):
        draft.settings["train"].pop("start_from")  # That would fix the network.
    for override in overrides:
        draft.override(override, schema)
    settings = _without_empty_blocks(draft.settings, schema)
    try:
        return schema.model_validate(settings)
    except ValidationError as error:
        raise draft.fault(*describe_fault(error, settings, schema)) from error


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

    def override(self, text: str, schema: type[BaseModel]) -> None:
        key, value = _parse_override(text)
        self.overrides[key] = text
        block = self.settings
        sections: list[type[BaseModel]] = [schema]
        for name in key[:-1]:
            fields = [s.model_fields[name] for s in sections if name in s.model_fields]
            sections = [section for f in fields for section in sections_in(f.annotation)]
            # Copied on the way down, as the caller or a YAML alias may share the block.
            block[name] = _as_block(block.get(name), sections, text)
            block = block[name]
        block[key[-1]] = value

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
    name = display_name(path)

    def fault(cause: str, remedy: str, line: int | None = None) -> InputError:
        return InputError(cause, remedy, path=name, line=line)

    try:
        text = read_text(path)
    except EncodingError as error:
        remedy = "Save it as UTF-8. PowerShell's > writes UTF-16, and `init --output` does not"
        raise fault("the config is not UTF-8 text", remedy) from error
    start_afresh = "`latticener init DATA` prints a config for your data"
    if len(text) > MAX_CHARACTERS:
        raise fault(f"this is over the limit of {MAX_CHARACTERS:,} characters", start_afresh)
    parsed = parse_yaml(text, fault)
    if parsed.value is None:
        raise fault("the config is empty", start_afresh)
    if not isinstance(parsed.value, dict):
        raise fault("this is not a config of `key: value` lines", start_afresh, parsed.lines[()])
    return _Draft(parsed.value, name, parsed.lines)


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
    def fault(cause: str, remedy: str, line: int | None = None) -> InputError:
        return InputError(cause, remedy, path=text)

    key, equals, value = (part.strip() for part in text.partition("="))
    names = tuple(key.split("."))
    if not equals or not all(names):
        raise fault(
            "an override is KEY=VALUE, with an ASCII = and no spaces around it",
            "Write, for example, train.epochs=3 or 'lexicon.sources=[jieba, words.txt]'",
        )
    if names[:2] == ("data", "labels") and names[2:]:  # Entity types such as PER.NAM hold dots.
        names = (*names[:2], ".".join(names[2:]))
    if value.startswith(("[", "{", "'", '"')):
        return names, parse_yaml(value, fault).value
    if mark := chinese_mark(value):
        raise fault(*mark)
    return names, plain_value(value)


def _as_block(value: Any, sections: list[type[BaseModel]], override: str) -> dict[str, Any]:
    if isinstance(value, BaseModel):
        return dict(value)
    if value is None or isinstance(value, Mapping):
        return dict(value or {})
    if sections and isinstance(value, str | Path):  # A block written as its first key's value.
        return {next(iter(sections[0].model_fields)): value}
    raise InputError(
        "this reaches inside a list or a single value",
        "Set the whole of it, as in 'lexicon.sources=[jieba, {path: words.txt, label: ORG}]'",
        path=override,
    )


def _without_empty_blocks(settings: Mapping[str, Any], schema: type[BaseModel]) -> dict[str, Any]:
    """Read a block with nothing under it, as when its keys are commented out, as its defaults."""
    cleaned = dict(settings)
    for name, declared in schema.model_fields.items():
        value = settings.get(name, ...)
        for section in sections_in(declared.annotation):
            if section is declared.annotation and isinstance(value, Mapping | None):
                cleaned[name] = _without_empty_blocks(value or {}, section)
    return cleaned
