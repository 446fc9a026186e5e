"""Chinese named-entity recognition with a Lattice LSTM."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from latticener.document import Document, Entity
from latticener.errors import InputError, LatticenerError

if TYPE_CHECKING:
    from latticener.corpus.public import read
    from latticener.lexicon import Lexicon
    from latticener.tagging.tagger import Tagger, load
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
]

# Imported on first use, so that the commands that need no torch start at once.
_HOMES = {
    "Lexicon": "lexicon",
    "Tagger": "tagging.tagger",
    "load": "tagging.tagger",
    "read": "corpus.public",
    "train": "training.run",
}


def __getattr__(name: str) -> Any:
    if name == "nn":
        return import_module(f"{__name__}.nn")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
