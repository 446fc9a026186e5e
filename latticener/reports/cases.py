"""The errors that a page lists. Their number and length are bounded, whatever the data."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

from markupsafe import Markup

from latticener.data.scoring.breakdown import Kind, Mistake
from latticener.document import Document, Entity, line_of
from latticener.model.array_network import Loaded
from latticener.tagging.explaining import explain
from latticener.tagging.explanation.cropping import clipped, cropped
from latticener.tagging.explanation.drawing import COLUMNS, MIN_COLUMNS, draw_lattice
from latticener.text.split import without_overlaps

Item = TypeVar("Item")

# For each kind of error.
MAX_LISTED, MAX_DRAWN = 1000, 30
# In characters: what is shown on each side of an error, and of the error itself.
CONTEXT, MAX_EXTENT = 16, 48
_MOST_INNER = 100


class Piece(NamedTuple):
    """Plain text, or an entity's, which is then made of `parts`."""

    text: str
    entity: Entity | None = None
    parts: Sequence["Piece"] = ()


class Case(NamedTuple):
    """`lattices` are for a wide screen and a narrow one, if it has any."""

    mistake: Mistake
    kind: Kind
    place: str
    gold: list[Piece]
    predicted: list[Piece]
    lattices: Sequence[Markup] = ()

    @classmethod
    def of(cls, mistake: Mistake, truth: Document, guess: Document) -> Self:
        shown = _shown(mistake, len(truth.text))
        return cls(
            mistake,
            mistake.kind,
            _place(truth, mistake),
            list(_pieces(truth, shown, mistake.gold)),
            list(_pieces(guess, shown, mistake.predicted)),
        )


def cases(
    model: Loaded,
    gold: Sequence[Document],
    predicted: Sequence[Document],
    mistakes: Sequence[Mistake],
) -> Iterator[Case]:
    """The errors kind by kind, with a lattice for the first few of each."""
    for kind in Kind:
        listed = _evenly([mistake for mistake in mistakes if mistake.kind is kind], MAX_LISTED)
        for rank, mistake in enumerate(listed):
            case = Case.of(mistake, gold[mistake.document], guess := predicted[mistake.document])
            yield (
                case._replace(lattices=_lattices(model, mistake, guess))
                if rank < MAX_DRAWN
                else case
            )


def _lattices(model: Loaded, mistake: Mistake, guess: Document) -> list[Markup]:
    """Of the stretch that is shown, with the influence on the prediction, or else on the gold."""
    shown, subject = _shown(mistake, len(guess.text)), mistake.sides[-1]
    missed = None if mistake.predicted else subject
    entities = [e for e in _within(guess, shown) if e != subject] + [subject]
    part = cropped(explain(model, guess.text, shown, missed), shown, entities)
    gold, focus = mistake.gold and clipped(mistake.gold, shown), len(part.entities) - 1
    widths = COLUMNS, MIN_COLUMNS + 1
    return [Markup(draw_lattice(part, model.labels, n, gold, focus)) for n in widths]


def _evenly(items: list[Item], limit: int) -> list[Item]:
    count = min(len(items), limit)
    return [items[index * len(items) // count] for index in range(count)]


def _place(document: Document, mistake: Mistake) -> str:
    line = line_of(document, mistake.sides[0])
    parts = [Path(document.path).name] if document.path else []
    parts += [f"line {line}"] if line else []
    if "id" in document.meta:
        parts.append(f"id {document.meta['id']}")
    elif not line or (line == 1 and mistake.document):  # An export may be one long line.
        parts.append(f"text {mistake.document + 1}")
    return ", ".join(parts)


def _shown(mistake: Mistake, length: int) -> range:
    start, end = mistake.extent
    return range(max(0, start - CONTEXT), min(length, min(end, start + MAX_EXTENT) + CONTEXT))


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
