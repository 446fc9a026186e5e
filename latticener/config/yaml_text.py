"""Reads YAML into dicts, lists and strings, and refuses what YAML would silently misread.

Every scalar but null stays a string, and the schema gives it its type. So `1e-3` is a number
where a number is wanted, and `no` and `007` are labels where a label is.
"""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import yaml

from latticener.errors import InputError

MAX_DEPTH = 20
MAX_VALUES = 20_000  # An alias counts for all that it stands for.

KeyPath = tuple[str | int, ...]

_NULLS = frozenset(["", "~", "null", "Null", "NULL", "None"])
_CHINESE_MARKS = {
    "：": ("a full-width colon", "an ASCII colon and a space"),
    "，": ("a full-width comma", "an ASCII comma, inside [ ]"),
    "、": ("a Chinese list comma", "an ASCII comma, inside [ ]"),
    **dict.fromkeys("【［", ("a full-width bracket", "[ and ]")),
    **dict.fromkeys("“‘", ("a curly quote", "straight quotes")),
    "＃": ("a full-width #", "an ASCII #"),
}
# Commas and colons mislead anywhere; the others only where they open a value.
_CHINESE_MARK = re.compile("[：，、＃]|^[【［“‘]")
_ESCAPE = "inside double quotes, a backslash starts an escape"
_WINDOWS_PATH = "Use single quotes, no quotes, or forward slashes"
_TOO_DEEP = f"the nesting is deeper than the limit of {MAX_DEPTH}", "Check the brackets"
_LINE_FAULTS = [
    (r"^ *\t", "the line is indented with a tab", "Indent with spaces"),
    (
        r"^[ -]*(?:[\w.]+: *)?[\u3000\xa0]|^[^#'\"]*[\u3000\xa0]#",
        "the line has a full-width or no-break space (U+3000 or U+00A0) where YAML needs a space",
        "Replace it with ASCII spaces",
    ),
    (
        r"^ *[A-Za-z_][A-Za-z_.0-9]* *：",
        "the key ends in a full-width colon (：)",
        "Type an ASCII colon and a space",
    ),
    (
        r"^ *[a-z_][a-z_.0-9]+:[^\s:]+(?: +#.*)?$",
        "the colon has no space after it",
        "Write `key: value`",
    ),
    (r"^ *[a-z_][a-z_.0-9]* *=", "YAML sets a key with a colon, not with =", "Write `key: value`"),
]
_MEANT_ESCAPES = re.compile(r'\\(?:[\\"/]|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})')

Fault = Callable[[str, str, int | None], InputError]


@dataclass(frozen=True)
class Parsed:
    value: Any
    lines: dict[KeyPath, int]


def parse_yaml(text: str, fault: Fault) -> Parsed:
    """Parse one document. `fault(cause, remedy, line)` makes the error to raise."""
    # YAML allows tabs around a value and inside brackets, but PyYAML does not.
    if text.lstrip().startswith(("{", "[")):
        text = text.replace("\t", " ")
    lines = [re.sub(r"(?<=:)\t+|(?<!\t)\t++(?=#)", " ", line).rstrip() for line in text.split("\n")]
    for number, line in enumerate(lines, start=1):
        if line.lstrip().startswith("#"):
            lines[number - 1] = ""
            continue
        for pattern, cause, remedy in _LINE_FAULTS:
            if re.match(pattern, line):
                raise fault(cause, remedy, number)
    text = "\n".join(lines)
    try:
        return _Builder(text, fault).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_fault(error, lines, fault) from error
    except yaml.reader.ReaderError as error:
        cause = f"the text holds the control character U+{error.character:04X}"
        raise fault(cause, "Delete it", text.count("\n", 0, error.position) + 1) from error
    except RecursionError as error:
        raise fault(*_TOO_DEEP, None) from error
    except InputError:
        raise
    except (OverflowError, ValueError) as error:  # PyYAML's answer to an escape such as \UFFFFFFFF.
        raise fault(_ESCAPE, _WINDOWS_PATH, None) from error


def plain_value(text: str) -> str | None:
    return None if text in _NULLS else text


def chinese_mark(text: str) -> tuple[str, str] | None:
    """The cause and remedy, if unquoted `text` holds punctuation that was meant for YAML."""
    mark = _CHINESE_MARK.search(text)
    if not mark or os.path.exists(text):  # noqa: PTH110 (it never raises, whatever the name)
        return None
    name, replacement = _CHINESE_MARKS[mark[0]]
    return (
        f"{text[:60]} holds {name} ({mark[0]}), which YAML reads as text",
        f"Type {replacement}. If it is meant as text, put the value in straight quotes",
    )


def format_yaml(value: Any) -> str:
    """Write YAML that `parse_yaml` reads back."""
    return yaml.dump(value, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**30)


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        needs_quotes = text in _NULLS or _CHINESE_MARK.search(text) or re.search(r"[:=\s]", text)
        return self.represent_scalar("tag:yaml.org,2002:str", text, "'" if needs_quotes else None)


_Dumper.add_representer(str, _Dumper.represent_text)


def _syntax_fault(error: yaml.MarkedYAMLError, lines: list[str], fault: Fault) -> InputError:
    context, problem = error.context or "", error.problem or ""
    unclosed = "flow" in context or "quoted" in context or "simple key" in context
    mark = (unclosed and error.context_mark) or error.problem_mark
    number = min(mark.line + 1 if mark else 1, len(lines))
    if "escape" in problem:
        return fault(_ESCAPE, _WINDOWS_PATH, number)
    if "undefined alias" in problem:
        return fault("a * names no &anchor", "Put a value that starts with * in quotes", number)
    if found := re.search("[：，、】］”’]", lines[number - 1].partition(" #")[0]):
        cause = f"YAML does not read the full-width {found[0]} as punctuation"
        return fault(cause, "Type its ASCII form", number)
    if "flow" in context or "quoted" in context:
        remedy = "Check that its brackets and quotes are closed, with commas between the items"
    else:
        remedy = "Write `key: value`, and indent the keys of one block alike"
    return fault(f"this is not valid YAML ({problem})", remedy, number)


class _Builder:
    """Turns the nodes of `yaml.compose` into values, and notes the line of each."""

    def __init__(self, text: str, fault: Fault) -> None:
        self._text, self._fault, self._size = text, fault, 0
        self._lines: dict[KeyPath, int] = {}

    def document(self) -> Parsed:
        nodes = list(yaml.compose_all(self._text, yaml.BaseLoader))
        if filled := [node for node in nodes[1:] if node.value]:
            raise self._error(filled[0], "a second YAML document starts", "Delete the ---")
        return Parsed(self._value(nodes[0], ()) if nodes else None, self._lines)

    def _value(self, node: yaml.Node, path: KeyPath) -> Any:
        self._lines.setdefault(path, node.start_mark.line + 1)
        self._size += 1
        if self._size > MAX_VALUES:
            cause = f"with its aliases, the config passes the limit of {MAX_VALUES:,} values"
            raise self._error(node, cause, "Write it out without aliases of aliases")
        if len(path) > MAX_DEPTH:
            raise self._error(node, *_TOO_DEEP)
        if node.tag.removeprefix("tag:yaml.org,2002:") not in ("str", "seq", "map"):
            raise self._error(node, "a config takes no !tags", "Delete it, or quote the value")
        if isinstance(node, yaml.ScalarNode):
            return self._scalar(node, path)
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, (*path, index)) for index, item in enumerate(node.value)]
        block: dict[str, Any] = {}
        for name, value in node.value:
            if not isinstance(name, yaml.ScalarNode):
                raise self._error(name, "a key must be a plain name", "Write `key: value`")
            key = self._scalar(name, (*path, name.value)) or name.value
            if key in block:
                cause = f"duplicate key {key}: line {self._lines[*path, key]} sets it too"
                raise self._error(name, cause, "Keep one, or merge the two blocks")
            self._lines[*path, key] = name.start_mark.line + 1
            block[key] = self._value(value, (*path, key))
        return block.pop("<<") | block if isinstance(block.get("<<"), dict) else block

    def _scalar(self, node: yaml.ScalarNode, path: KeyPath) -> str | None:
        written = self._text[node.start_mark.index : node.end_mark.index]
        if node.style == '"' and re.search(r"[\w:.]\\", _MEANT_ESCAPES.sub("", written)):
            cause = f"inside double quotes, the backslashes of {written} are escapes"
            raise self._error(node, cause, _WINDOWS_PATH)
        if node.style or written.startswith("!"):
            return node.value
        if path and (fault := chinese_mark(node.value)):
            raise self._error(node, *fault)
        if path and node.start_mark.line < node.end_mark.line:
            cause = f"the value runs on into the next line, as {node.value[:60]!r}"
            remedy = "Check the indentation, the brackets, and the space after each - or :"
            raise self._error(node, cause, remedy)
        return plain_value(node.value.strip())

    def _error(self, node: yaml.Node, cause: str, remedy: str) -> InputError:
        return self._fault(cause, remedy, node.start_mark.line + 1)
