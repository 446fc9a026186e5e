"""Reads YAML into dicts, lists and strings, and refuses what YAML would silently misread.

A scalar stays a string, and the schema gives it its type. So `1e-3` is a number where a number is
wanted, and `no` and `007` are labels where a label is.
"""

import json
import os
import re
from typing import Any

import yaml

from latticener.errors import InputError

KeyPath = tuple[str | int, ...]

_MAX_VALUES = 20_000  # An alias counts for all that it stands for.
_NULLS = "", "~", "null", "Null", "NULL", "None"
# Numbers and truth values just as they are dumped, so not 007, 1.10, 1e3 or no.
_LITERAL = re.compile(r"true|false|-?(0|[1-9]\d*)(\.(0|\d*[1-9])(e[-+]\d+)?)?", re.ASCII)
# What a Chinese keyboard types in place of YAML's own punctuation.
_MARKS = {
    "：": "a full-width colon",
    "，": "a full-width comma",
    "、": "a Chinese list comma",
    "＃": "a full-width #",
    **dict.fromkeys("【［", "a full-width bracket"),
    **dict.fromkeys("“‘", "a curly quote"),
    "\u3000": "a full-width space (U+3000)",
    "\xa0": "a no-break space (U+00A0)",
}
_MARK_IN_VALUE = re.compile("[：，、＃]|^[【［“‘\u3000\xa0]|[\u3000\xa0](#|$)")
# These would make the parser stumble, and on a later line.
_MARK_AROUND_KEY = re.compile(r" *[\w.]+ *(：)|[ -]*(?:[\w.]+: *)?([\u3000\xa0])")
_MEANT_ESCAPE = re.compile(r'\\(?:[\\"/]|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})')
_BACKSLASHES = "in double quotes, backslashes are escapes", "Use single quotes or forward slashes"


def parse_yaml(text: str, at: KeyPath = ()) -> tuple[Any, dict[KeyPath, int]]:
    """The value of the key `at`, and the line of each key within it."""
    # YAML allows a tab between two tokens, and any in JSON, but PyYAML does not.
    text = re.sub(
        "\t" if text.lstrip().startswith("{") else r"(?<=:)\t+|(?<!\t)\t++(?=#)", " ", text
    )
    text = text.rstrip().removesuffix("\n---")
    written = ["" if own.lstrip().startswith("#") else own.rstrip() for own in text.split("\n")]
    for number, line in enumerate(written, start=1):
        if found := _MARK_AROUND_KEY.match(line):
            raise _mark_fault(found[1] or found[2], number)
    text, lines = "\n".join(written), dict[KeyPath, int]()

    def value_of(node: yaml.Node, key: KeyPath) -> Any:
        line = lines.setdefault(key, node.start_mark.line + 1)
        if len(lines) > _MAX_VALUES:
            raise InputError(f"with its aliases, this is over {_MAX_VALUES:,} values", line=line)
        if not node.tag.endswith((":str", ":seq", ":map")):
            raise InputError("a config takes no !tags", "Delete it, or quote the value", line=line)
        if isinstance(node, yaml.ScalarNode):
            return _scalar(node, text[node.start_mark.index : node.end_mark.index], key)
        if isinstance(node, yaml.SequenceNode):
            return [value_of(item, (*key, index)) for index, item in enumerate(node.value)]
        block: dict[str, Any] = {}
        for name, value in node.value:
            line, inner = name.start_mark.line + 1, (*key, name.value)
            if not isinstance(name, yaml.ScalarNode):
                raise InputError("a key must be a plain name", "Write `key: value`", line=line)
            if name.value in block:
                cause = f"duplicate key {name.value}: line {lines[inner]} sets it too"
                raise InputError(cause, "Keep one, or merge the two blocks", line=line)
            value_of(name, inner)  # A key is checked as a value is, and gives its line.
            block[name.value] = value_of(value, inner)
        return block.pop("<<") | block if isinstance(block.get("<<"), dict) else block

    try:
        root = yaml.compose(text, yaml.BaseLoader)
        return root and value_of(root, at), lines
    except InputError:
        raise
    except yaml.MarkedYAMLError as error:
        raise _syntax_fault(error, written) from error
    except (yaml.YAMLError, RecursionError, OverflowError, ValueError) as error:
        raise InputError(f"this is not valid YAML ({str(error).splitlines()[0]})") from error


def plain_value(text: str, key: KeyPath, line: int | None = None) -> Any:
    """What a value with no quotes around it means."""
    if (mark := _MARK_IN_VALUE.search(text)) and not os.path.exists(text):  # noqa: PTH110
        raise _mark_fault(mark[0][0], line)
    # No schema types these, yet a dumped 4 must come back as 4.
    if key[:2] == ("model", "encoder_options") and _LITERAL.fullmatch(text):
        return json.loads(text)
    return None if text in _NULLS else text


def format_yaml(value: Any) -> str:
    """Write YAML that `parse_yaml` reads back."""
    return yaml.dump(value, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**30)


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        needs_quotes = text in _NULLS or _MARK_IN_VALUE.search(text) or re.search(r"\s", text)
        return self.represent_scalar("tag:yaml.org,2002:str", text, "'" if needs_quotes else None)


_Dumper.add_representer(str, _Dumper.represent_text)


def _scalar(node: yaml.ScalarNode, written: str, key: KeyPath) -> Any:
    line = node.start_mark.line + 1
    if node.style == '"' and re.search(r"[\w:.]\\", _MEANT_ESCAPE.sub("", written)):
        raise InputError(*_BACKSLASHES, line=line)
    if node.style or not key:
        return node.value
    value = plain_value(node.value, key, line)
    if "\n" in written:
        remedy = "Check the indentation, the brackets, and the space after each - or :"
        raise InputError("the value runs on into the next line", remedy, line=line)
    return value


def _mark_fault(mark: str, line: int | None) -> InputError:
    remedy = "Type its ASCII form. If it is meant as text, put the value in straight quotes"
    return InputError(f"YAML reads {_MARKS[mark]} as text", remedy, line=line)


def _syntax_fault(error: yaml.MarkedYAMLError, written: list[str]) -> InputError:
    is_unclosed = re.search("flow|quoted|simple key", error.context or "")
    place = error.context_mark if is_unclosed and error.context_mark else error.problem_mark
    line = min(place.line + 1 if place else 1, len(written))
    if "escape" in (error.problem or ""):
        return InputError(*_BACKSLASHES, line=line)
    if mark := _MARK_IN_VALUE.search(written[line - 1].partition(" #")[0]):
        return _mark_fault(mark[0][0], line)
    remedy = (
        "Write `key: value`, with spaces and no tabs, and indent the keys of one block alike. "
        "Close all brackets and quotes, and put a value that starts with * in quotes"
    )
    return InputError(f"this is not valid YAML ({error.problem})", remedy, line=line)
