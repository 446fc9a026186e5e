"""What the network reads: a packed batch of host arrays, and the sizes of its tables."""

from collections.abc import Sequence
from dataclasses import dataclass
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


class Tokens(NamedTuple):
    """Characters, bigrams or words.

    Attributes:
        ids: [tokens], rows of the learned table. `UNKNOWN` for those that training never saw.
        vectors: [tokens, fixed size] float32, what was known of each before training.
    """

    ids: np.ndarray
    vectors: np.ndarray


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


@dataclass(frozen=True)
class Batch:
    """Sentences, ready for the network.

    Attributes:
        texts: the sentences for a transformer to read: as they were written, but for variants.
        chars, bigrams: one for each row. A row's bigram is its character and the next.
        segments: [rows], the place in the likeliest segmentation, and that word's part of speech.
        words: any of one character, and after them the lattice's words in its order.
        word_features: [words, features], rows of one table.
        marks, names, forced: for the head, [words, 2] and the spans of `Scan`.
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


class TableShape(NamedTuple):
    learned_rows: int
    fixed_size: int


class InputShapes(NamedTuple):
    chars: TableShape
    bigrams: TableShape
    words: TableShape
    segments: int
    word_features: int
