"""What the network reads: a packed batch of host arrays, and the sizes of its tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from latticener.nn.tags import Spans
from latticener.ops.lattice.graph import Lattice

KINDS = ("chars", "bigrams", "words")
UNKNOWN = 0
# A character's place in a word.
BEGIN, MIDDLE, END, SINGLE = PLACES = range(4)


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
        texts: the sentences as they were written.
        chars, bigrams: one for each row. A row's bigram is its character and the next.
        segments: [rows], each character's place in the likeliest segmentation, and its word's tag.
        words: any of one character, and after them the lattice's words in its order.
        word_features: [words, features], rows of one table.
        named: the words that were added with a type.
    """

    texts: Sequence[str]
    lattice: Lattice
    chars: Tokens
    bigrams: Tokens
    segments: np.ndarray
    words: Tokens
    word_features: np.ndarray
    context: Context
    named: Spans


class TableShape(NamedTuple):
    learned_rows: int
    fixed_size: int


class InputShapes(NamedTuple):
    chars: TableShape
    bigrams: TableShape
    words: TableShape
    segments: int
    word_features: int
