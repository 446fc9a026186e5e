"""Why a model tagged a text as it did: the words of its lattice, and what each did."""

from dataclasses import asdict, dataclass
from typing import Any

from latticener.document import Entity


@dataclass(frozen=True, slots=True)
class Influence:
    """The score of `entities[entity]`, less what it would be with a word left out."""

    entity: int
    change: float


@dataclass(frozen=True, slots=True)
class WordWeight:
    """A word of the lattice, its share of the cell state that it flows into, and its influence.

    Each share is the cell's normalised gate for this word, averaged over the hidden units. What
    the words that arrive at a character leave of 1 is the character's own share.

    Attributes:
        forward: left to right, at the word's last character.
        backward: right to left, at its first.
        influence: on each entity that it has any on, the strongest first.
        added, label: whether `add_words` or another mention put it there, and with what type.
    """

    start: int
    end: int
    word: str
    forward: float
    backward: float
    influence: tuple[Influence, ...] = ()
    added: bool = False
    label: str | None = None


@dataclass(frozen=True)
class Explanation:
    """A text with its predicted entities and its words, both in text order."""

    text: str
    entities: list[Entity]
    words: list[WordWeight]

    def to_json(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "entities": [entity.to_json() for entity in self.entities],
            "words": [
                asdict(word) | {"influence": list(map(asdict, word.influence))}
                for word in self.words
            ],
        }

    def to_svg(self) -> str:
        """The lattice as a picture that stands alone, in a file or in a page."""
        from latticener.tagging.explanation.drawing import draw_lattice

        return draw_lattice(self)

    def _repr_html_(self) -> str:
        return f'<div style="overflow-x: auto">{self.to_svg()}</div>'
