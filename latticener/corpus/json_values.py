"""The records of a JSON array, a JSONL file or a run of indented objects, with their lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from latticener.corpus.source import Source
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
_GAP = re.compile(r"(?:[\s,\ufeff\x1a]++|(?://|#)[^\n]*+)*+")
_PAIR = re.compile(r'\[\s*+"')
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_DECODER = json.JSONDecoder()


def looks_like_json(text: str) -> bool:
    return bool(_START.match(text, _skip_gap(text, 0)))


def json_records(text: str, source: Source) -> list[JsonRecord]:
    records = [(line, _as_record(value, line, source)) for line, value in json_values(text, source)]
    return _unwrapped(records[0]) if len(records) == 1 else records


def whole_characters(text: str, line: int, source: Source) -> str:
    """JSON can hold half an emoji, which no encoding can write."""
    text, halves = _LONE_SURROGATE.subn("\ufffd", text)
    if halves:
        source.warn(line, "half of a surrogate pair was replaced with U+FFFD")
    return text


def json_values(text: str, source: Source) -> Iterator[tuple[int, Any]]:
    """An array is walked here and not by the decoder, to learn the line of each item."""
    position, counted, line, in_array = 0, 0, 1, False
    while (position := _skip_gap(text, position)) < len(text):
        line, counted = line + text.count("\n", counted, position), position
        if text[position] == "[]"[in_array] and not _PAIR.match(text, position):
            position, in_array = position + 1, not in_array
            continue
        try:
            value, position = _DECODER.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise _malformed(error, source) from error
        except RecursionError as error:
            cause = "the JSON is nested too deeply"
            raise source.error(line, cause, "Keep it under 500 levels") from error
        except ValueError as error:
            raise source.error(line, "a number has too many digits", "Shorten it") from error
        yield line, value
    if in_array:
        raise source.error(line, "the JSON array has no closing ]", "Export the file again")


def _skip_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _malformed(error: json.JSONDecodeError, source: Source) -> InputError:
    # A record that is cut short is only noticed on the next line.
    line = error.doc[: error.pos].rstrip().count("\n") + 1
    if not error.msg.startswith("Expecting ',") and error.pos < len(error.doc):
        line = error.lineno
    column = f", column {error.colno}" if line == error.lineno else ""
    return source.error(
        line,
        f"this is not valid JSON ({error.msg.removesuffix(' at')}{column})",
        'Look for an open bracket or string, a comma too many, or a full-width " , or :',
    )


def _as_record(value: Any, line: int, source: Source) -> dict[str, Any]:
    match value:
        case dict():
            return value
        case [str() as text, dict() as annotations]:  # As spaCy's training examples are written.
            return {**annotations, "text": text}
    example = '{"text": "杭州", "entities": [{"start": 0, "end": 2, "label": "LOC"}]}'
    raise source.error(line, "a record is not a JSON object", f"Write each as {example}")


def _unwrapped(record: JsonRecord) -> list[JsonRecord]:
    """Open an envelope such as `{"version": 2, "data": [records]}`."""
    line, envelope = record
    lists = [value for value in envelope.values() if isinstance(value, list) and value]
    if (
        len(lists) == 1
        and "text" not in envelope
        and all(_holds_annotations(item) for item in lists[0])
    ):
        return [(line, item) for item in lists[0]]
    return [record]


def _holds_annotations(item: Any) -> bool:
    """A record has a list or an object in it and, unlike a span or an annotation, no place."""
    return (
        isinstance(item, dict)
        and any(isinstance(value, list | dict) for value in item.values())
        and not any(key.lower().startswith(("start", "begin", "result")) for key in item)
    )
