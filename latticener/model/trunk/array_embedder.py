"""The twin of `embedder`."""

from typing import NamedTuple

import numpy as np

from latticener.config.model import ModelConfig
from latticener.model.features.batch import PLACES, Batch, InputShapes, TableShape, Tokens
from latticener.model.weights import Weights
from latticener.ops.cpu.bags import add_rows, pool
from latticener.ops.cpu.matmul import Linear


class Inputs(NamedTuple):
    """What an encoder reads.

    Attributes:
        own: a `matrix` of each row's input, but for the vector of its character.
        words: for each direction the lattice's, [words, size].
    """

    chars: Tokens
    own: np.ndarray
    words: list[np.ndarray]


class TokenEmbedding:
    def __init__(self, weights: Weights, shape: TableShape, size: int, copies: int = 1) -> None:
        table = weights("table.weight", shape.learned_rows, copies * size)
        self._tables = [np.ascontiguousarray(own) for own in np.hsplit(table, copies)]
        self._projection, self.shape, self.size = None, shape, size
        if shape.fixed_size not in (0, size):
            self._projection = Linear(weights("projection.weight", size, shape.fixed_size).T)

    def add(self, tokens: Tokens, out: np.ndarray, copy: int = 0) -> None:
        """Add their vectors to the first columns of `out` [tokens, any]."""
        add_rows(self._tables[copy], tokens.ids, 1.0, out, 0)
        if self._projection:
            out[:, : self.size] += self._projection(tokens.vectors)
        elif tokens.table.shape[1]:
            add_rows(tokens.table, tokens.rows, tokens.scale, out, 0)


class Embedder:
    """A character's input is its vector from `chars`, and then `own_size` more for its place."""

    def __init__(self, weights: Weights, config: ModelConfig, shapes: InputShapes) -> None:
        self._config, self.own_size = config, config.bigram_size + config.segment_size
        self.chars = TokenEmbedding(weights.under("chars"), shapes.chars, config.char_size)
        if size := config.bigram_size:
            self._bigrams = TokenEmbedding(weights.under("bigrams"), shapes.bigrams, size)
        if size := config.segment_size:
            self._segments = weights("segments", shapes.segments, size)
        if not config.reads_words:
            return
        size, copies = config.word_size, 1 + config.word_table_per_direction
        self._words = TokenEmbedding(weights.under("words"), shapes.words, size, copies)
        if config.word_features:
            self._features = weights("features", shapes.word_features, size)
        if out := config.context_size:
            # There are fewer words than places, so they are projected first and pooled after.
            by_place = np.vsplit(weights("context.weight", out, len(PLACES) * size).T, len(PLACES))
            self._context, self._bias = Linear(np.hstack(by_place)), weights("context.bias", out)
            self.own_size += out

    def __call__(self, batch: Batch, hints: np.ndarray) -> Inputs:
        config, rows, words = self._config, len(batch.segments), [hints, hints]
        # With a spare row and column, it has the type of a `matrix`.
        spacious = np.zeros((rows + 1, self.own_size + 1), np.float32)
        own = spacious[:rows]
        if config.bigram_size:
            self._bigrams.add(batch.bigrams, own)
        if config.segment_size:
            add_rows(self._segments, batch.segments, 1.0, own, config.bigram_size)
        if config.reads_words:
            rightward = leftward = self._word_vectors(batch, hints, 0)
            if config.word_table_per_direction:
                leftward = self._word_vectors(batch, hints, 1)
            if config.context_size:
                column = self.own_size - config.context_size
                pool(self._context(rightward), *batch.context, self._bias, own, column)
            singles = len(hints) - batch.lattice.num_words
            words = [rightward[singles:], leftward[singles:]]
        return Inputs(batch.chars, spacious[:, :-1], words)

    def _word_vectors(self, batch: Batch, hints: np.ndarray, copy: int) -> np.ndarray:
        self._words.add(batch.words, vectors := hints.copy(), copy)
        if self._config.word_features:
            add_rows(self._features, batch.word_features.ravel(), 1.0, vectors, 0)
        return vectors
