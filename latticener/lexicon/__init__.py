"""The words of the lattice, where they come from, and pretrained vectors."""

from latticener.lexicon.entries import Entry
from latticener.lexicon.lexicon import Lexicon, Match
from latticener.lexicon.sources import build_lexicons, read_entries
from latticener.lexicon.trie import SEPARATOR
from latticener.lexicon.vectors import Vectors, load_vectors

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
