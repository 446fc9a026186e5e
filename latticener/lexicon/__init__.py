"""The words of the lattice, where they come from, and pretrained vectors."""

from typing import TYPE_CHECKING

from latticener.lazy import importing
from latticener.lexicon.entries import Entry
from latticener.lexicon.lexicon import Lexicon, Match
from latticener.lexicon.trie import SEPARATOR

if TYPE_CHECKING:
    from latticener.lexicon.sources import build_lexicons, read_entries
    from latticener.lexicon.vectors import Vectors, load_vectors

__getattr__ = importing(
    __name__,
    {
        "build_lexicons": "sources",
        "read_entries": "sources",
        "Vectors": "vectors",
        "load_vectors": "vectors",
    },
)
__all__ = [
    "SEPARATOR",
    "Entry",
    "Lexicon",
    "Match",
    "Vectors",
    "build_lexicons",
    "load_vectors",
    "read_entries",
]
