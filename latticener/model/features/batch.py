"""What the network reads: a packed batch of host arrays, and the sizes of its tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from latticener.ops.lattice.graph import Lattice
from latticener.ops.packing import Spans

KINDS = ("chars", "bigrams", "words")
UNKNOWN = 0
# A character's place in a word.
BEGIN, MIDDLE, END, SINGLE = PLACES = range(4)
# The two marks of a word: as a name in `lexicon.sources`, and as a name that a user gave at all.
LISTED, NAMED = range(2)
# What a mark says. Entity type `k` is `TYPED + k`.
UNMARKED, UNTYPED, TYPED = range(3)


@dataclass(frozen=True)
class Tokens:
    """Characters, bigrams or words.

    Attributes:
        keys: [tokens], the hash of each one's text.
        ids: [tokens], rows of the learned table. `UNKNOWN` for those that training never saw.
        rows: [tokens], rows of the fixed `table`, which is in steps of `scale`.
    """

    keys: np.ndarray
    ids: np.ndarray
    rows: np.ndarray
    table: np.ndarray
    scale: float

    @cached_property
    def vectors(self) -> np.ndarray:
        """What was known of each before training, float32 [tokens, fixed size]."""
        return self.table.take(self.rows, axis=0) * np.float32(self.scale)

    def at(self, places: list[int] | np.ndarray) -> "Tokens":
        return replace(self, keys=self.keys[places], ids=self.ids[places], rows=self.rows[places])


class Context(NamedTuple):
    """For each character and place, the words in which it has that place, in CSR form.

    Attributes:
        offsets: [rows * places + 1].
        words: [offsets[-1]], indices into `Batch.words`.
        weights: [offsets[-1]], or None to take the mean of each list.
    """

    offsets: np.ndarray
    words: np.ndarray
    weights: np.ndarray | None


class Blanks(NamedTuple):
    """The rows at which no entity may begin or end, and those of them that none may hold."""

    rows: np.ndarray
    walls: np.ndarray


@dataclass(frozen=True)
class Batch:
    """Sentences, ready for the network.

    Attributes:
        texts: the sentences for a transformer to read: as they were written, but for variants.
        chars, bigrams: one for each row. A row's bigram is its character and the next.
        segments: [rows], the place in the likeliest segmentation, and that word's part of speech.
            Capitals may have a class of their own.
        words: any of one character, and after them the lattice's words in its order.
        word_features: [words, features], rows of one table.
        marks, names, forced, repeats: for the head, [words, 2] and the spans of `Scan`.
    """

    texts: Sequence[str]
    lattice: Lattice
    chars: Tokens
    bigrams: Tokens
    segments: np.ndarray
    words: Tokens
    word_features: np.ndarray
    context: Context
    marks: np.ndarray
    names: Spans
    forced: Spans
    repeats: Spans
    blanks: Blanks


class TableShape(NamedTuple):
    learned_rows: int
    fixed_rows: int
    fixed_size: int


class InputShapes(NamedTuple):
    chars: TableShape
    bigrams: TableShape
    words: TableShape
    segments: int
    word_features: int
