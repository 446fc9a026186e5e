"""Records of a text and its spans: our own, doccano's, Prodigy's, CLUENER's and competitions'."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import Any

from latticener.config.data import option
from latticener.data.formats import keys, names
from latticener.data.formats.doccano import agreed
from latticener.data.formats.json_values import JsonRecord, whole_characters
from latticener.data.formats.offsets import Counted, RawDocument, RawSpan, place_spans
from latticener.data.formats.span_items import cluener_spans, from_indices, read_span
from latticener.data.formats.table import parsed_cell
from latticener.data.formats.token_offsets import token_places, with_unit
from latticener.data.source import Source, UnlabelledError, quoted
from latticener.lexicon.fields import known_tags

_FENCED = re.compile(r"\s*(?:```\w*\s*)?([\[{].*[\]}])\s*(?:```\s*)?", re.DOTALL)
_REFUSALS = "reject", "ignore"
_is_type = known_tags(())
# Lists that tools export beside the entities, and that are no sign of entities under another key.
_OTHER_LISTS = frozenset({"comments", "relations", "cats", "meta", "metadata", "tokens"})


def read_spans(records: Sequence[JsonRecord], source: Source) -> None:
    answers_read, example = [], None
    for line, record in records:
        with source.record():
            used, found = _annotations(record, line, source)
            if record.get("answer") in _REFUSALS:
                source.warn(line, "skipped a task that was not accepted")
            elif found is None and record.get("answer") != "accept":
                source.warn(line, "skipped a record that was never labelled")
            else:
                answers_read += _answers(record, used, found or [], line, source)
                example = example or found or None
    if records and not answers_read and not source.faults:
        remedy = f"Label them, or tag them with predict. Or give {option('keys', 'entities=KEY')}"
        cause = "the file has texts, but no accepted labels"
        raise UnlabelledError(cause, remedy, path=source.path, line=records[0][0])
    raw_documents = with_unit(list(names.marked(answers_read, source)), source)
    # The answers of one record's several members share its `meta`.
    for _, answers in groupby(place_spans(raw_documents, source), lambda answer: id(answer.meta)):
        first, *others = answers
        source.documents.append(agreed([first, *others], source) if others else first)
    source.format = "jsonl" if any(raw.tokens for raw in raw_documents) else _dialect(example)
    if source.format == "jsonl" and isinstance(example, list) and "end" not in example[0]:
        _question_the_ends(raw_documents, source)


def _annotations(record: dict[str, Any], line: int, source: Source) -> tuple[list[str], Any]:
    """The keys that hold the entities, and their list or object, which is None if there is none."""
    values = [*keys.find_all(record, "entities", object, source)]
    if not values and "input" in record:  # As a language model's examples are written.
        values = [("output", record.get("output"))]
    found = [(key, _parsed(value)) for key, value in values]
    kind = list | None if "ents" in record else list | dict | None  # spaCy's `spans` is no CLUENER.
    if found := [(key, value) for key, value in found if isinstance(value, kind)]:
        key, value = max(found, key=lambda pair: (bool(pair[1]), pair[1] is not None))
        return [key], value
    lists = {
        key: value
        for key, value in record.items()
        if isinstance(value, list) and key.lower() not in _OTHER_LISTS
    }
    if lists and all(key.isupper() or _is_type(key) for key in lists):
        return [*lists], lists
    if any(lists.values()) and "answer" not in record:
        has_text = keys.find(record, "text", str, source) is not None
        raise keys.missing(record, "entities" if has_text else "text", line, source)
    return [], None


def _parsed(value: Any) -> Any:
    """A model's answer is a string, which may hold a code fence and an outer object."""
    if isinstance(value, str) and (fenced := _FENCED.fullmatch(value)):
        value = parsed_cell(fenced[1])
        with suppress(ValueError, RecursionError):
            value = json.loads(fenced[1])
    return value.get("entities", value) if isinstance(value, dict) else value


def _answers(
    record: dict[str, Any], used: list[str], found: Any, line: int, source: Source
) -> list[tuple[RawDocument, list[names.Name]]]:
    """One for each member, since doccano's older exports list the spans of all together."""
    raw = _unlabelled(record, used, line, source)
    if _is_cluener(found):
        spans = list(cluener_spans(found, line, source))
        return [(replace(raw, spans=spans, inclusive_end=True), [])]
    by_member: dict[str, list[RawSpan]] = defaultdict(list)
    named: list[names.Name] = []
    for item in _by_type(found) if isinstance(found, dict) else found:
        about = item if isinstance(item, dict) else {}
        if raw.unit == "tokens" and isinstance(about.get("index"), list):
            raw, item = replace(raw, inclusive_end=True), from_indices(about, line, source)
        if about.get("answer") in _REFUSALS:
            source.warn(line, "skipped a span that was not accepted")
        elif (given := names.names_in(item, line, source)) is not None:
            named += given
        else:
            by_member[str(about.get("user"))] += read_span(item, raw.text, line, source)
    if named and by_member:
        remedy = f"Give them to all, or give {option('offsets', 'ignore')}"
        raise source.error(line, "only some of a record's entities have offsets", remedy)
    return [(replace(raw, spans=own), []) for own in by_member.values()] or [(raw, named)]


def _unlabelled(record: dict[str, Any], used: list[str], line: int, source: Source) -> RawDocument:
    """The record's text, which may be given as tokens, and what it says of how it counts."""
    key, text = next(keys.find_all(record, "text", str, source), ("input", record.get("input")))
    tokens_key, tokens = next(keys.find_all(record, "tokens", list, source), ("", []))
    if not all(isinstance(token, str) for token in tokens):  # Prodigy's are objects.
        tokens_key, tokens = "", []
    unit: Counted | None = None
    if record.get("offsets") == "utf-16":
        unit, used = None if source.options.offsets else "utf-16", [*used, "offsets"]
    if not isinstance(text, str):
        if not tokens_key:
            raise keys.missing(record, "text", line, source)
        key, text, unit = tokens_key, "".join(tokens), "tokens"
    inclusive = True if tokens_key == "tokenized_text" else None  # GLiNER's
    unit = "tokens" if inclusive else unit
    text, meta = whole_characters(text, line, source), keys.meta_of(record, key, *used)
    return RawDocument(text, [], line, inclusive, meta, unit, token_places(tokens, text))


def _by_type(types: dict[str, Any]) -> Iterator[Any]:
    """The items of an object that lists names or spans under each type."""
    for label, listed in types.items():
        if (named := names.under_key(label, listed)) is not None:
            yield from named
            continue
        for item in listed if isinstance(listed, list) else [listed]:
            if isinstance(item, dict):
                yield from [{"label": label} | item] if item else ()
            else:
                yield [*item, label] if isinstance(item, list) else item


def _is_cluener(found: Any) -> bool:
    types = found.values() if isinstance(found, dict) else ()
    return any(isinstance(own, dict) and list in map(type, own.values()) for own in types)


def _dialect(annotations: Any) -> str:
    match annotations:
        case dict() if _is_cluener(annotations):
            return "cluener"
        case [[_, _, _, *_] | {"start_offset": _}, *_]:
            return "doccano"
    return "jsonl"


def _question_the_ends(raw_documents: Sequence[RawDocument], source: Source) -> None:
    """Competitions that rename the keys count either way, and may give nothing to check it by."""
    spans = [
        (raw, span) for raw in raw_documents if raw.inclusive_end is None for span in raw.spans
    ]
    is_proven = any(span.surface or span.end == len(_units(raw)) for raw, span in spans)
    if spans and source.options.inclusive_end is None and not is_proven:
        raw, (start, end, _, _, line, *_) = spans[0]
        read, longer = ("".join(_units(raw)[start:stop]) for stop in (end, end + 1))
        if raw.unit == "tokens":
            cause = f"a span may be {quoted(read)} or {quoted(longer)}"
            raise source.error(line, cause, f"Give --no-inclusive-end or {option('inclusive_end')}")
        source.warn(
            line,
            f"a span was read as {quoted(read)}. If it should be {quoted(longer)}, give "
            f"{option('inclusive_end')}; if not, --no-inclusive-end silences this",
        )


def _units(raw: RawDocument) -> Sequence[str]:
    return [raw.text[start:end] for start, end in raw.tokens] if raw.unit == "tokens" else raw.text
