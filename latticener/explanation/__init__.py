"""Why a model tagged a text as it did: the words of its lattice, and the weight that each got."""

from dataclasses import asdict, dataclass
from typing import Any

from latticener.document import Entity


@dataclass(frozen=True, slots=True)
class WordWeight:
    """A word of the lattice, and its share of the cell state that it flows into.

    Each share is the cell's normalised gate for this word, averaged over the hidden units. What
    the words that arrive at a character leave of 1 is the character's own share.

    Attributes:
        forward: left to right, at the word's last character.
        backward: right to left, at its first.
    """

    start: int
    end: int
    word: str
    forward: float
    backward: float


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
            "words": [asdict(word) for word in self.words],
        }

    def to_svg(self) -> str:
        """The lattice as a picture that stands alone, in a file or in a page."""
        from latticener.explanation.drawing import draw_lattice

        return draw_lattice(self)

    def _repr_html_(self) -> str:
        return f'<div style="overflow-x: auto">{self.to_svg()}</div>'
