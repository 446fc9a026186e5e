"""Applying the findings that a person has accepted, to data that is still as it was audited."""

import io
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from pydantic import BaseModel, StrictBool, ValidationError

from latticener.config.data import ReadOptions
from latticener.data.formats.json_values import json_values
from latticener.data.places import entities_within, extent_of
from latticener.data.source import Source, place, quoted
from latticener.document import Document, Entity, line_of
from latticener.errors import InputError
from latticener.files import display_name, read_text
from latticener.training.labelling.findings import repeats

_AS_AUDITED = "Give all of the data as it was audited, or take this finding out"


class _Pair(BaseModel):
    given: Entity | None
    suggested: Entity | None


class Decision(_Pair):
    """A finding's record. Its path and line are left unread, so that the data may move."""

    text: str
    accepted: StrictBool | None = None
    also: list[_Pair] = []
    kept: list[Entity] = []
    repeat: tuple[int, int] = (1, 1)
    labels: dict[str, str | None] = {}


class _Change(NamedTuple):
    extent: range
    given: frozenset[Entity]
    suggested: frozenset[Entity]


def read_decisions(path: str, encoding: str | None) -> list[tuple[int, Decision]]:
    """Each with its line."""
    source, decisions = Source(display_name(path), ReadOptions()), []
    for line, value in json_values(io.StringIO(read_text(path, encoding)), source):
        try:
            decisions.append((line, Decision.model_validate(value)))
        except ValidationError as error:
            first = error.errors()[0]
            fault = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
            fault = value.cause if isinstance(value, InputError) else fault
            remedy = "Name first the JSONL that audit or its page wrote, and then the data"
            raise source.error(line, f"this is no finding of audit: {fault}", remedy) from error
    return decisions


def corrected(
    documents: Sequence[Document],
    labels: Mapping[str, str | None],
    accepted: Sequence[tuple[int, Decision]],
    path: str,
) -> Iterator[Document]:
    """Every record, in order. None comes until each decision is known to fit.

    Args:
        labels: the renames with which `documents` were read.
        accepted: each with its line in the file `path`.
    """
    indices, changes = repeats(documents), defaultdict[int, dict[_Change, int]](dict)
    for line, decision in accepted:
        try:
            _check_renames(decision, labels)
            index = _index_of(decision, indices.get(decision.text, []))
            changes[index][_change(decision, documents[index])] = line
        except InputError as error:
            raise InputError(error.cause, error.remedy, path=path, line=line) from None
    for lines in changes.values():
        for left, right in pairwise(sorted(lines, key=lambda own: own.extent.start)):
            if right.extent.start < left.extent.stop:
                cause = f"this finding and that of line {lines[left]} change the same place"
                raise InputError(cause, "Accept only one", path=path, line=lines[right])
    return (_changed(own, [*changes.get(index, ())]) for index, own in enumerate(documents))


def _check_renames(decision: Decision, labels: Mapping[str, str | None]) -> None:
    renames = {old: new for old, new in decision.labels.items() if new not in (None, old)}
    if not renames.items() <= labels.items():
        flag = ",".join(f"{old}={new}" for old, new in renames.items())
        raise InputError("the audit read the types under other names", f"Give --labels {flag}")


def _index_of(decision: Decision, indices: list[int]) -> int:
    (which, count), text = decision.repeat, quoted(decision.text)
    if not indices:
        raise InputError(f"the data has changed: no record has the text {text}", _AS_AUDITED)
    if not 1 <= which <= count == len(indices):
        cause = f"the data has changed: the records of {text} were {count}, and are {len(indices)}"
        raise InputError(cause, _AS_AUDITED)
    return indices[which - 1]


def _change(decision: Decision, document: Document) -> _Change:
    pairs = [decision, *decision.also]
    given = [own.given for own in pairs if own.given]
    suggested = [own.suggested for own in pairs if own.suggested]
    if not (both := given + suggested):
        raise InputError("nothing is given or suggested", "Take this finding out")
    for start, end, label, text in ((*own.span, own.text) for own in both):
        if not (
            label and 0 <= start < end == start + len(text) and document.text[start:end] == text
        ):
            cause = f"the text has no {quoted(text)} from {start} to {end}, or it has no type"
            raise InputError(cause, "Mend the finding")
    there = entities_within(document, extent := extent_of(both))
    there = [own for own in there if decision.labels.get(own.label, own.label)]
    if {own.span for own in there} != {own.span for own in given + decision.kept}:
        where = place(document.path, line_of(document, (there or both)[0]))
        name = quoted(document.text[extent.start : extent.stop])
        raise InputError(f"the labels of {name} have changed, in {where}", _AS_AUDITED)
    bare = (frozenset(replace(own, score=None) for own in side) for side in (given, suggested))
    return _Change(extent, *bare)


def _changed(document: Document, changes: Sequence[_Change]) -> Document:
    if not changes:
        return document
    gone = {entity.span for change in changes for entity in change.given}
    entities = {entity.span: entity for change in changes for entity in change.suggested}
    entities |= {entity.span: entity for entity in document.entities if entity.span not in gone}
    return replace(document, entities=tuple(entities[span] for span in sorted(entities)))
