"""Placing spans in their text, whichever way their tool counts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from itertools import accumulate, product
from typing import Any, Literal, NamedTuple, get_args

import regex

from latticener.config.data import Unit, option
from latticener.data.source import Source, quoted
from latticener.document import Document, Entity
from latticener.errors import InputError

# What one offset stands for. A browser counts CRLF as one, as does a file that git has changed.
_UNITS = {"graphemes": regex.compile(r"\X"), "crlf": regex.compile(r"\r\n|.", regex.DOTALL)}
_MAY_DIFFER = regex.compile(r"[\r\U00010000-\U0010ffff\u1100-\u11ff\u200c\u200d\uff9e\uff9f\p{M}]")
_ESCAPED_BREAK = re.compile(r"\s|\\n")

Counted = Unit | Literal["tokens"]


class RawSpan(NamedTuple):
    """A span as its file gives it. `surface` is the entity's text, if the file has it."""

    start: int
    end: int
    label: str
    surface: str | None
    line: int
    score: float | None = None
    value: str | None = None


@dataclass(frozen=True, slots=True)
class RawDocument:
    """`inclusive_end` and `unit` are None unless the format or the record fixes them.

    Attributes:
        tokens: where each starts and ends in the text, if the record has any.
    """

    text: str
    spans: Sequence[RawSpan]
    line: int | None
    inclusive_end: bool | None = None
    meta: dict[str, Any] = field(default_factory=dict)
    unit: Counted | None = None
    tokens: Sequence[tuple[int, int]] = ()


class _Convention(NamedTuple):
    inclusive_end: bool
    unit: Counted
    crlf_is_one: bool = False


def place_spans(raw_documents: Sequence[RawDocument], source: Source) -> list[Document]:
    """The entities' own texts settle how a file counts. Failing that, the options do."""
    inclusive, told = bool(source.options.inclusive_end), source.options.offsets
    units = "code-points" if told in (None, "ignore") else told, *get_args(Unit), "tokens"
    witnesses = [raw for raw in raw_documents if any(span.surface for span in raw.spans)]
    misfits = {}
    for choices in product((inclusive, not inclusive), units, (False, True)):
        convention = _Convention(*choices)
        misfits[convention] = sum(_entities(raw, convention).count(None) for raw in witnesses)
        if not misfits[convention]:
            break
    convention, documents = min(misfits, key=misfits.__getitem__), []
    mostly_fits = misfits[convention] <= max(1, sum(len(raw.spans) for raw in witnesses) / 2)
    for raw in raw_documents:
        with source.record():
            documents.append(_document(raw, convention, mostly_fits, source))
    return documents


def _document(raw: RawDocument, convention: _Convention, lenient: bool, source: Source) -> Document:
    entities = _entities(raw, convention)
    if not raw.unit and _MAY_DIFFER.search(raw.text):
        others = {unit: _entities(raw, convention._replace(unit=unit)) for unit in get_args(Unit)}
        if all(span.surface for span in raw.spans):
            # One project may have been labelled in two versions of a tool.
            entities = min(entities, *others.values(), key=lambda own: own.count(None))
        elif source.options.offsets is None and any(own != entities for own in others.values()):
            source.warn(
                raw.line,
                "the text has emoji, CRLF or combining marks, which tools count in different ways. "
                f"Offsets were read as {convention.unit}. Say which is right with "
                f"{option('offsets', 'code-points, utf-16 or graphemes')}",
            )
    placed = [
        entity or _by_offsets_alone(raw, span, convention, lenient, source)
        for entity, span in zip(entities, raw.spans, strict=True)
    ]
    unique = {entity.span: entity for entity in placed}
    ordered = tuple(unique[span] for span in sorted(unique))
    pairs = zip(placed, raw.spans, strict=True)
    lines = {e.span[:2]: span.line for e, span in pairs if span.line != raw.line}
    return Document(raw.text, ordered, source.path, raw.line, raw.meta, lines=lines or ())


def _entities(raw: RawDocument, convention: _Convention) -> list[Entity | None]:
    """Place each span, or give None where it does not fit."""
    starts, stops = _bounds(raw, convention)
    inclusive = convention.inclusive_end if raw.inclusive_end is None else raw.inclusive_end
    entities: list[Entity | None] = []
    for start, end, label, surface, _, score, value in raw.spans:
        is_inside = 0 <= start < end + inclusive < len(stops)
        first, stop = (starts[start], stops[end + inclusive]) if is_inside else (-1, -1)
        text = raw.text[first:stop]
        fits = min(first, stop) >= 0 and (not surface or _same_text(text, surface))
        entities.append(Entity(first, stop, label, text, score, value) if fits else None)
    return entities


def _bounds(raw: RawDocument, convention: _Convention) -> tuple[Sequence[int], Sequence[int]]:
    """The index in the text of each offset, as a start and as an end."""
    unit = raw.unit or convention.unit
    if unit == "tokens" and raw.tokens:
        return [start for start, _ in raw.tokens], [0, *(end for _, end in raw.tokens)]
    indexes = _indexes(raw.text, convention._replace(unit=unit))
    return indexes, indexes


def _indexes(text: str, convention: _Convention) -> Sequence[int]:
    """The index in `text` of each offset, or -1 for one in the middle of a character."""
    _, unit, crlf_is_one = convention
    if (unit == "code-points" and not crlf_is_one) or not _MAY_DIFFER.search(text):
        return range(len(text) + 1)
    pattern = _UNITS.get(unit) or (_UNITS["crlf"] if crlf_is_one else None)
    pieces, indexes = pattern.findall(text) if pattern else text, [0]
    for piece, end in zip(pieces, accumulate(map(len, pieces)), strict=True):
        indexes += [-1, end] if unit == "utf-16" and piece > "\uffff" else [end]
    return indexes


def _same_text(text: str, surface: str) -> bool:
    """Tools trim an entity's text, and write its line breaks as spaces or as a backslash and n."""
    return text == surface or _ESCAPED_BREAK.sub("", text) == _ESCAPED_BREAK.sub("", surface)


def _by_offsets_alone(
    raw: RawDocument, span: RawSpan, convention: _Convention, lenient: bool, source: Source
) -> Entity:
    """Take a span whose quoted text is slightly off, or else say why it does not fit."""

    def placed(own: RawSpan, **changes: Any) -> Entity | None:
        alone = replace(raw, spans=[own])
        return _entities(alone, convention._replace(**changes))[0]

    remedy, surface = "Correct its offsets, which count from 0", span.surface or ""
    with_other_end = placed(span, inclusive_end=not convention.inclusive_end)
    if entity := placed(span._replace(surface=None)):
        is_shifted = (
            surface in raw.text and surface not in entity.text and entity.text not in surface
        )
        is_alike = SequenceMatcher(None, entity.text[:100], surface[:100]).ratio() >= 0.5
        if lenient and is_alike and not (is_shifted or with_other_end):
            source.warn(span.line, "a span's quoted text is slightly off, so its offsets were read")
            return entity
        fault = f"covers {quoted(entity.text)}, but the file says that it is {quoted(surface)}"
    elif span.start < 0:
        fault = "starts before the text"
    elif span.start >= span.end:
        fault = "is empty or backwards"
    elif raw.tokens and (raw.unit or convention.unit) == "tokens":
        fault = f"does not lie on the record's {len(raw.tokens)} tokens"
    elif span.end < len(_indexes(raw.text, convention)) - 1:
        fault = "cuts a character in two"
    else:
        fault = f"runs past the end of the text, which has {len(raw.text)} characters"
    if not surface and with_other_end:
        flag = "--no-inclusive-end" if convention.inclusive_end else "--inclusive-end"
        meaning = f"{'one past ' * convention.inclusive_end}the last character"
        remedy += f". If each end is {meaning}, give {flag} (data.inclusive_end in a config)"
    elif units := [unit for unit in get_args(Unit) if not surface and placed(span, unit=unit)]:
        remedy += f". If the file counts {units[0]}, give {option('offsets', units[0])}"
    elif surface and surface in raw.text and source.format == "jsonl":
        remedy += f". To find each entity by its text, give {option('offsets', 'ignore')}"
    cause = f"the {span.label} span from {span.start} to {span.end} {fault}"
    raise InputError(cause, remedy, path=source.path, line=span.line)
