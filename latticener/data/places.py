"""Telling a reader where a record stands among the files of a corpus."""

import os
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from latticener.document import Document, Entity, line_of

_MOST_INNER = 100


class Place(NamedTuple):
    """A record, and the way to it.

    Attributes:
        file: as much of its path as tells it from the other files.
        record: its number in that file, from 1.
        shares_line: whether it takes that number to find it, as in an export of one long line.
    """

    document: Document
    file: str
    record: int
    shares_line: bool

    def describe(self, entity: Entity) -> str:
        line, meta = line_of(self.document, entity), self.document.meta
        parts = [self.file, line and f"line {line}"]
        if "id" in meta:
            parts.append(f"id {meta['id']}")
        elif self.shares_line:
            parts.append(f"text {self.record}")
        if not line:
            parts.append(f"offsets {entity.start}–{entity.end}")
        return ", ".join(part for part in parts if part)


def places_of(documents: Sequence[Document]) -> list[Place]:
    paths = {own.path: Path(own.path).absolute() for own in documents if own.path}
    folder = os.path.commonpath([path.parent for path in paths.values()] or [Path()])
    files = {name: os.path.relpath(path, folder) for name, path in paths.items()}
    on_line = Counter((own.path, own.line) for own in documents)
    records, places = Counter[str | None](), []
    for own in documents:
        records[own.path] += 1
        file = files.get(own.path or "", "")
        places.append(Place(own, file, records[own.path], on_line[own.path, own.line] > 1))
    return places


def entities_within(document: Document, stretch: range) -> list[Entity]:
    """Those that reach into it. A document may be a whole book, so not every one is tried."""
    first, last = (
        bisect_left(document.entities, place, key=lambda entity: entity.start)
        for place in (stretch.start, stretch.stop)
    )
    # An earlier entity may reach into the stretch, past those that lie inside it.
    near = document.entities[max(first - _MOST_INNER, 0) : last]
    return [entity for entity in near if entity.end > stretch.start]


def extent_of(entities: Sequence[Entity]) -> range:
    return range(min(own.start for own in entities), max(own.end for own in entities))
