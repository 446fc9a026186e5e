"""Turning documents into what a head can learn from: short, and with no spans that cross."""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from latticener.document import Document, Entity, Span
from latticener.text.sentences import sentence_end

_SLIPS = 0.01
# Where to cut, best first: after a sentence, after a clause, after a space.
_BREAKS = sentence_end(), re.compile(r"[；;，,、：:](?!\d)"), re.compile(r"\s")


def learnable(spans: Sequence[Span], nested: bool) -> tuple[Span, ...]:
    """In order: the longest of spans that overlap and, if `nested`, the longest inside those."""
    if all(left[1] <= right[0] for left, right in pairwise(spans)):
        return tuple(spans)
    outer = [spans[index] for index in longest_apart([span[:2] for span in spans])]
    starts, inner = [start for start, _, _ in outer], []
    for span in spans if nested else ():
        around = outer[bisect_right(starts, span[0]) - 1]
        if around[0] <= span[0] and span[1] <= around[1] and span != around:
            inner.append(span)
    return tuple(sorted([*outer, *(inner[at] for at in longest_apart([s[:2] for s in inner]))]))


def nests(documents: Sequence[Document]) -> bool:
    """Whether enough entities lie inside others to be more than slips."""
    spans = [[entity.span for entity in document.entities] for document in documents]
    flat, nested = (sum(len(learnable(own, deep)) for own in spans) for deep in (False, True))
    return nested - flat > _SLIPS * nested


def without_overlaps(entities: Sequence[Entity]) -> tuple[Entity, ...]:
    """Of entities that overlap, keep the longest, and of those the first."""
    if all(left.end <= right.start for left, right in pairwise(entities)):
        return tuple(entities)
    kept = longest_apart([(entity.start, entity.end) for entity in entities])
    return tuple(entities[index] for index in kept)


def longest_apart(spans: Sequence[tuple[int, int]]) -> list[int]:
    """The indices of the spans that `without_overlaps` keeps, in text order."""
    taken, kept = bytearray(max((end for _, end in spans), default=0)), []
    for _, start, end, index in sorted((a - b, a, b, n) for n, (a, b) in enumerate(spans)):
        if taken.find(1, start, end) < 0:
            taken[start:end] = b"\1" * (end - start)
            kept.append(index)
    return sorted(kept, key=spans.__getitem__)


def split_document(document: Document, max_length: int) -> list[Document]:
    """Cut a document into pieces of at most `max_length`. Only an entity can make one longer."""
    if len(document.text) <= max_length:
        return [document]
    pieces = []
    waiting = deque(document.entities)
    for start, end in pairwise(_cuts(document, max_length)):
        entities = []
        while waiting and waiting[0].start < end:
            entity = waiting.popleft()
            entities.append(replace(entity, start=entity.start - start, end=entity.end - start))
        pieces.append(replace(document, text=document.text[start:end], entities=tuple(entities)))
    return pieces


def _cuts(document: Document, max_length: int) -> Iterator[int]:
    text = document.text
    inside = bytearray(len(text) + 1)
    for entity in document.entities:
        inside[entity.start + 1 : entity.end] = b"\1" * (entity.end - entity.start - 1)
    cut = 0
    while cut < len(text):
        yield cut
        cut = _best_cut(text, inside, cut, cut + max_length)
    yield len(text)


def _best_cut(text: str, inside: bytearray, start: int, limit: int) -> int:
    if limit >= len(text):
        return len(text)
    for pattern in _BREAKS:
        ends = [match.end() for match in pattern.finditer(text, start, limit)]
        for end in reversed(ends):
            if not inside[end]:
                return end
    anywhere = inside.rfind(0, start + 1, limit + 1)
    return anywhere if anywhere > 0 else inside.find(0, limit)
