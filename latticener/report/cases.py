"""The errors that the report lists. Their number and length are bounded, whatever the data."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from markupsafe import Markup

from latticener.document import Document, Entity
from latticener.explanation import Explanation
from latticener.explanation.drawing import draw_lattice
from latticener.scoring.breakdown import Kind, Mistake
from latticener.text.split import without_overlaps

if TYPE_CHECKING:
    from latticener.tagging.tagger import Tagger

Item = TypeVar("Item")

# For each kind of error.
MAX_LISTED, MAX_DRAWN = 1000, 30
# In characters: what is shown on each side of an error, and of the error itself.
CONTEXT, MAX_EXTENT = 16, 48
# The gates depend on text that is not shown, so the model reads further.
MAX_READ = 200
_MOST_INNER = 100


class Piece(NamedTuple):
    """Plain text, or an entity's, which is then made of `parts`."""

    text: str
    entity: Entity | None = None
    parts: Sequence["Piece"] = ()


class Case(NamedTuple):
    mistake: Mistake
    place: str
    text: str
    gold: list[Piece]
    predicted: list[Piece]
    lattice: Markup | None


def cases(
    tagger: "Tagger",
    gold: Sequence[Document],
    predicted: Sequence[Document],
    mistakes: Sequence[Mistake],
) -> Iterator[Case]:
    """The errors kind by kind, with a lattice for the first few of each."""
    explain = cache(tagger.explain)
    for kind in Kind:
        listed = _evenly([mistake for mistake in mistakes if mistake.kind is kind], MAX_LISTED)
        for rank, mistake in enumerate(listed):
            truth, guess = gold[mistake.document], predicted[mistake.document]
            shown, lattice = _shown(mistake, len(truth.text)), None
            if rank < MAX_DRAWN:
                read = _widened(shown, len(truth.text))
                explained = explain(truth.text[read.start : read.stop])
                cropped = _cropped(explained, read, guess, shown)
                lattice = Markup(draw_lattice(cropped, tagger.labels))
            yield Case(
                mistake,
                _place(truth, mistake.document),
                truth.text[shown.start : shown.stop],
                list(_pieces(truth, shown, mistake.gold)),
                list(_pieces(guess, shown, mistake.predicted)),
                lattice,
            )


def _evenly(items: list[Item], limit: int) -> list[Item]:
    count = min(len(items), limit)
    return [items[index * len(items) // count] for index in range(count)]


def _place(document: Document, number: int) -> str:
    where = f"line {document.line}" if document.line else f"text {number + 1}"
    return f"{Path(document.path).name}, {where}" if document.path else where


def _shown(mistake: Mistake, length: int) -> range:
    start, end = mistake.extent
    return range(max(0, start - CONTEXT), min(length, min(end, start + MAX_EXTENT) + CONTEXT))


def _widened(shown: range, length: int) -> range:
    """`MAX_READ` characters around what is shown, or the whole text if it has no more."""
    start = max(0, min(shown.start - (MAX_READ - len(shown)) // 2, length - MAX_READ))
    return range(start, min(length, start + MAX_READ))


def _within(document: Document, shown: range) -> list[Entity]:
    first, last = (
        bisect_left(document.entities, place, key=lambda entity: entity.start)
        for place in (shown.start, shown.stop)
    )
    # An earlier entity may reach into the stretch, past those that lie inside it.
    return [e for e in document.entities[max(first - _MOST_INNER, 0) : last] if e.end > shown.start]


def _pieces(document: Document, shown: range, focus: Entity | None) -> Iterator[Piece]:
    """The stretch, cut at its entities. Where they cross, the one in `focus` is kept."""
    entities = [e for e in _within(document, shown) if not (focus and _cross(e, focus))]
    yield Piece("…" if shown.start else "")
    yield from _cut(document.text, shown, entities)
    yield Piece("…" if shown.stop < len(document.text) else "")


def _cut(text: str, shown: range, entities: Sequence[Entity]) -> Iterator[Piece]:
    done = shown.start
    for outer in without_overlaps(entities):
        own = range(max(outer.start, done), min(outer.end, shown.stop))
        inner = [
            e for e in entities if e != outer and outer.start <= e.start and e.end <= outer.end
        ]
        yield Piece(text[done : own.start])
        yield Piece(text[own.start : own.stop], outer, list(_cut(text, own, inner)))
        done = own.stop
    yield Piece(text[done : shown.stop])


def _cross(one: Entity, other: Entity) -> bool:
    first, second = sorted((one, other), key=lambda entity: entity.span)
    return first.start < second.start < first.end < second.end


def _cropped(explained: Explanation, read: range, guess: Document, shown: range) -> Explanation:
    """The stretch that is shown, with the very entities that were scored."""
    shift, length = shown.start - read.start, len(shown)
    words = [
        replace(word, start=word.start - shift, end=word.end - shift)
        for word in explained.words
        if shift <= word.start and word.end <= shift + length
    ]
    entities = [
        replace(e, start=max(e.start - shown.start, 0), end=min(e.end - shown.start, length))
        for e in _within(guess, shown)
    ]
    return Explanation(guess.text[shown.start : shown.stop], entities, words)
