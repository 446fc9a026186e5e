"""The errors that a page lists. Their number and length are bounded, whatever the data."""

import zlib
from base64 import b64encode
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, Self, TypeVar

from tqdm import tqdm

from latticener.data.places import Place, entities_within, extent_of, places_of
from latticener.data.scoring.breakdown import Kind, Mistake
from latticener.document import Document, Entity
from latticener.model.array_network import Loaded
from latticener.tagging.explaining import explain_passage
from latticener.tagging.explanation.cropping import clipped, cropped
from latticener.tagging.explanation.drawing import COLUMNS, MIN_COLUMNS, draw_lattice
from latticener.tagging.passage import Passage, read_passages
from latticener.text.split import without_overlaps

Item = TypeVar("Item")

# For each kind of error.
MAX_LISTED = 1000
# In characters: what is shown on each side of an error, and of the error itself.
CONTEXT, MAX_EXTENT = 16, 48
_COLUMNS = {"wide": COLUMNS, "narrow": MIN_COLUMNS + 1}


class Piece(NamedTuple):
    """Plain text, or an entity's, which is then made of `parts`."""

    text: str
    entity: Entity | None = None
    parts: Sequence["Piece"] = ()


class Case(NamedTuple):
    """A stretch of text as two sides label it, and the `entities` on which they differ.

    Attributes:
        lattice: its pictures, packed until the reader opens them, as they take 15 kB.
    """

    kind: Kind
    place: str
    entities: Sequence[Entity]
    gold: list[Piece]
    predicted: list[Piece]
    lattice: str = ""

    @classmethod
    def of(cls, kind: Kind, place: Place, entities: Sequence[Entity], guess: Document) -> Self:
        """Any gold ones come first among the `entities`."""
        shown = shown_for(entities, guess.text)
        gold, predicted = (list(_pieces(own, shown, entities)) for own in (place.document, guess))
        return cls(kind, place.describe(entities[0]), entities, gold, predicted)


def cases(
    model: Loaded,
    gold: Sequence[Document],
    predicted: Sequence[Document],
    mistakes: Sequence[Mistake],
) -> list[Case]:
    """The errors kind by kind, each with its lattice."""
    of_kinds = ([mistake for mistake in mistakes if mistake.kind is kind] for kind in Kind)
    listed = [mistake for own in of_kinds for mistake in _evenly(own, MAX_LISTED)]
    in_order = tqdm(sorted(listed, key=_document), "lattices", leave=False, disable=None)
    places, made = places_of(gold), {}
    for number, own in groupby(in_order, _document):
        guess = predicted[number]
        (passage,) = read_passages(model, [guess.text])
        for mistake in own:
            case = Case.of(mistake.kind, places[number], mistake.sides, guess)
            made[mistake] = case._replace(lattice=_lattice(model, passage, mistake, guess))
    return [made[mistake] for mistake in listed]


def shown_for(entities: Sequence[Entity], text: str) -> range:
    extent = extent_of(entities)[:MAX_EXTENT]
    return range(max(0, extent.start - CONTEXT), min(len(text), extent.stop + CONTEXT))


def _document(mistake: Mistake) -> int:
    return mistake.document


def _lattice(model: Loaded, passage: Passage, mistake: Mistake, guess: Document) -> str:
    """Of the stretch that is shown, with the influence on the prediction, or else on the gold."""
    shown, subject = shown_for(mistake.sides, guess.text), mistake.sides[-1]
    missed = None if mistake.predicted else subject
    entities = [e for e in entities_within(guess, shown) if e != subject] + [subject]
    part = cropped(explain_passage(model, passage, shown, missed), shown, entities)
    gold, focus = mistake.gold and clipped(mistake.gold, shown), len(part.entities) - 1
    labels = model.all_labels
    pictures = (
        f'<div class="scrolls {screen}">{draw_lattice(part, labels, columns, gold, focus)}</div>'
        for screen, columns in _COLUMNS.items()
    )
    return b64encode(zlib.compress("".join(pictures).encode())).decode()


def _evenly(items: list[Item], limit: int) -> list[Item]:
    count = min(len(items), limit)
    return [items[index * len(items) // count] for index in range(count)]


def _pieces(document: Document, shown: range, focus: Sequence[Entity]) -> Iterator[Piece]:
    """The stretch, cut at its entities. Where they cross, those in `focus` are kept."""
    near = entities_within(document, shown)
    own = [entity for entity in near if entity in focus]
    entities = [e for e in near if e in own or not any(_cross(e, other) for other in own)]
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
