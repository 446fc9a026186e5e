"""Chinese named-entity recognition with a Lattice LSTM."""

from typing import TYPE_CHECKING

from latticener.document import Document, Entity
from latticener.errors import InputError, LatticenerError
from latticener.lazy import importing

if TYPE_CHECKING:
    from latticener.data.annotated_or_raw import read
    from latticener.lexicon import Lexicon
    from latticener.tagging.tagger import Tagger, load
    from latticener.tagging.values import value_of
    from latticener.training.run import train

__version__ = "0.1.0"
__all__ = [
    "Document",
    "Entity",
    "InputError",
    "LatticenerError",
    "Lexicon",
    "Tagger",
    "load",
    "read",
    "train",
    "value_of",
]

__getattr__ = importing(
    __name__,
    {
        "Lexicon": "lexicon",
        "Tagger": "tagging.tagger",
        "load": "tagging.tagger",
        "nn": "nn",
        "read": "data.annotated_or_raw",
        "train": "training.run",
        "value_of": "tagging.values",
    },
)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
