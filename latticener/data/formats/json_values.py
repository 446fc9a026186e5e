"""The records of a JSON array, a JSONL file or a run of indented objects, with their lines."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from latticener.data.formats import keys
from latticener.data.source import Source
from latticener.errors import InputError

JsonRecord = tuple[int, dict[str, Any]]

_START = re.compile(
    r"""
    (?:\[\s*+)? \{\s*+ (?: "[^"\n]*+"\s*+: | \} )  # an object, perhaps in an array
    | (?:\[\s*+){1,2} "(?:[^"\\\n]|\\.)*+"\s*+,\s*+\{  # a pair of a text and an object
    | \[\s*+\]\s*+\Z
    """,
    re.VERBOSE,
)
_GAP = re.compile(r"(?:[\s,\ufeff\x1a]++|(?://|#|```)[^\n]*+)*+")
_PAIR = re.compile(r'\[\s*+"(?:[^"\\\n]|\\.)*+"\s*+,\s*+\{')
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)  # pandas writes NaN for a null.
_CHUNK, _ENVELOPE_DEPTH = 2**16, 4


def looks_like_json(text: str) -> bool:
    return bool(_START.match(text, _skip_gap(text, 0)))


def whole_characters(text: str, line: int, source: Source) -> str:
    """JSON can hold half an emoji, which no encoding can write."""
    text, halves = _LONE_SURROGATE.subn("\ufffd", text)
    if halves:
        source.warn(line, "half of a surrogate pair was replaced with U+FFFD")
    return text


def json_values(lines: Iterator[str], source: Source) -> Iterator[tuple[int, Any]]:
    """Stream the values of lines that come with their ends. A faulty one comes as an InputError."""
    values = _values(lines, source)
    top = list(islice(values, 2))
    yield from _unwrapped(*top[0], source) if len(top) == 1 else chain(top, values)


def _values(lines: Iterator[str], source: Source) -> Iterator[tuple[int, Any]]:
    """An array is walked here and not by the decoder, to learn the line of each item."""
    text, position, line, in_array, is_cut = "", 0, 1, False, True
    while True:
        if is_cut:  # By doubling, so that a long value is not parsed many times over.
            more = _chunk(lines, max(_CHUNK, len(text) - position))
            text, position, has_ended = text[position:] + more, 0, not more
        start = _skip_gap(text, position)
        line, position = line + text.count("\n", position, start), start
        if is_cut := start == len(text):
            if has_ended:
                break
        elif text[start] == "[]"[in_array] and not _PAIR.match(text, start):
            position, in_array = start + 1, not in_array
        else:
            try:
                value, position = _DECODER.raw_decode(text, start)
            except (ValueError, RecursionError) as error:
                if is_cut := getattr(error, "pos", 0) == len(text) and not has_ended:
                    continue
                value = _malformed(error, start, line, source)
                if in_array:  # There is no telling where its next item starts.
                    raise value from error
                position = text.find("\n", start) + 1 or len(text)
            yield line, value
            line += text.count("\n", start, position)
    if in_array:
        raise source.error(None, "the JSON array has no closing ]", "Export the file again")


def as_record(value: Any, line: int, source: Source) -> dict[str, Any]:
    match value:
        case dict():
            return value
        case [str() as text, dict() as annotations]:  # As spaCy's training examples are written.
            return {**annotations, "text": text}
        case InputError():
            raise value
    example = '{"text": "杭州", "entities": [{"start": 0, "end": 2, "label": "LOC"}]}'
    raise source.error(line, "a record is not a JSON object", f"Write each as {example}")


def _chunk(lines: Iterator[str], size: int) -> str:
    taken = []
    while size > 0 and (line := next(lines, "")):
        taken.append(line)
        size -= len(line)
    return "".join(taken)


def _skip_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _malformed(error: Exception, start: int, line: int, source: Source) -> InputError:
    if isinstance(error, RecursionError):
        return source.error(line, "the JSON is nested too deeply", "Keep it under 500 levels")
    if not isinstance(error, json.JSONDecodeError):
        return source.error(line, "a number has too many digits", "Shorten it")
    read = error.doc[start : error.pos]
    # A record that is cut short is only noticed on the next line.
    is_cut = error.msg.startswith("Expecting ',") or error.pos == len(error.doc)
    kept = read.rstrip() if is_cut else read
    column = f", column {error.colno}" * ("\n" not in read[len(kept) :])
    return source.error(
        line + kept.count("\n"),
        f"this is not valid JSON ({error.msg.removesuffix(' at')}{column})",
        'Look for an open bracket or string, a comma too many, or a full-width " , or :',
    )


def _unwrapped(line: int, value: Any, source: Source) -> Iterator[tuple[int, Any]]:
    """Open an envelope such as `{"classes": [types], "annotations": [records]}`."""
    lists = [*_record_lists(value, source, _ENVELOPE_DEPTH)]
    if len(lists) > 1:
        cause = f"there are several lists of records ({', '.join(key for key, _ in lists)})"
        yield line, source.error(line, cause, "Save each list in a file of its own")
    else:
        yield from ((line, item) for item in (lists[0][1] if lists else [value]))


def _record_lists(value: Any, source: Source, depth: int) -> Iterator[tuple[str, list[Any]]]:
    if depth and isinstance(value, dict) and not _is_record(value, source):
        for key, inner in value.items():
            if not isinstance(inner, list):
                yield from _record_lists(inner, source, depth - 1)
            elif key in ("data", "texts", "sentences") or any(_is_record(i, source) for i in inner):
                yield key, inner


def _is_record(item: Any, source: Source) -> bool:
    """A record has a text or is a task. Unlike a span, it has no place."""
    if not isinstance(item, dict):
        return isinstance(item, list) and [*map(type, item)] == [str, dict]
    is_task = isinstance(item.get("data"), dict) and ("id" in item or "annotations" in item)
    text = any(keys.find_all(item, "text", str | None, source)) or keys.find(
        item, "tokens", list, source
    )
    text = text or isinstance(item.get("input"), str)  # As a language model's examples have it.
    return is_task or (bool(text) and keys.find(item, "start", object, source) is None)
