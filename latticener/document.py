"""Texts and the entities in them. Offsets are half-open code points into the user's own string."""

from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, get_args

Span = tuple[int, int, str]
Place = Mapping[str, int | str]


@dataclass(frozen=True, slots=True)
class Entity:
    """A labelled span.

    Attributes:
        score: of a prediction, the probability that it is right.
        value: of a predicted date, amount or the like, in a form that a program can sort.
    """

    start: int
    end: int
    label: str
    text: str
    score: float | None = None
    value: str | None = None

    @property
    def span(self) -> Span:
        """What a prediction must share with a gold entity to be correct."""
        return self.start, self.end, self.label

    def to_json(self) -> dict[str, Any]:
        return {name: own for name in ENTITY_FIELDS if (own := getattr(self, name)) is not None}


# Each one's type where it is present. JSON, CSV and the schemas of Ray and Spark follow from this.
ENTITY_FIELDS: dict[str, Any] = {
    own.name: (get_args(own.type) or [own.type])[0] for own in fields(Entity)
}


@dataclass(frozen=True, slots=True)
class Document:
    """A text with its entities in text order. Gold entities may overlap.

    Attributes:
        meta: the other fields of the record that it was read from, such as an id.
        partial: whether the text may hold entities besides these.
        labelled: the types for which a partial one is complete all the same.
        lines: for `line_of`, each character's or each span's, where a record has several lines.
        places: for `place_of`, the offset at which each page or column starts, and its name.
    """

    text: str
    entities: tuple[Entity, ...] = ()
    path: str | None = field(default=None, compare=False)
    line: int | None = field(default=None, compare=False)
    meta: dict[str, Any] = field(default_factory=dict, compare=False)
    partial: bool = False
    lines: Sequence[int] | Mapping[tuple[int, int], int] = field(
        default=(), compare=False, repr=False
    )
    labelled: tuple[str, ...] = ()
    places: Sequence[tuple[int, Place]] = field(default=(), compare=False, repr=False)

    def is_complete_for(self, label: str) -> bool:
        return not self.partial or label in self.labelled

    def place_of(self, entity: Entity) -> Place:
        """Where it starts: `{"page": 3}` in a PDF, `{"column": "备注"}` in a row, or else `{}`."""
        passed = bisect(self.places, entity.start, key=lambda place: place[0])
        return self.places[passed - 1][1] if passed else {}

    def to_json(self) -> dict[str, Any]:
        entities = [{**entity.to_json(), **self.place_of(entity)} for entity in self.entities]
        record = {"text": self.text, "entities": entities}
        optional: dict[str, Any] = {"meta": self.meta, "labelled": list(self.labelled)}
        optional["partial"] = self.partial and not self.labelled
        return {**record, **{key: value for key, value in optional.items() if value}}


def line_of(document: Document, entity: Entity) -> int | None:
    """The line of the document's file at which to mend or add this entity."""
    if isinstance(document.lines, Mapping):
        return document.lines.get((entity.start, entity.end), document.line)
    return document.lines[entity.start] if document.lines else document.line


@dataclass(frozen=True, slots=True)
class Tagging:
    """One way to tag a whole text, and its probability under the model."""

    entities: list[Entity]
    probability: float

    def to_json(self) -> dict[str, Any]:
        entities = [entity.to_json() for entity in self.entities]
        return {"entities": entities, "probability": self.probability}
