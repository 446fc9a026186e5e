"""The twin of `embedder`."""

from typing import NamedTuple

import numpy as np

from latticener.config.model import ModelConfig
from latticener.model.features.batch import PLACES, Batch, Context, InputShapes, TableShape, Tokens
from latticener.model.weights import Weights
from latticener.ops.cpu.bags import sum_bags, sum_rows
from latticener.ops.cpu.matmul import Linear
from latticener.ops.packing import sizes_of


class Inputs(NamedTuple):
    """What an encoder reads. Row `r` is `shared[kinds[r]]` joined to `own[r]`.

    A batch has few distinct characters, so whatever is made of `shared` costs little.

    Attributes:
        words: the lattice's, [words, size] or [directions, words, size].
    """

    shared: np.ndarray
    kinds: np.ndarray
    own: np.ndarray
    words: np.ndarray


class _TokenEmbedding:
    def __init__(self, weights: Weights, shape: TableShape, size: int, copies: int = 1) -> None:
        self._table, self._copies = (
            weights("table.weight", shape.learned_rows, copies * size),
            copies,
        )
        self._projection = None
        if shape.fixed_size not in (0, size):
            self._projection = Linear(weights("projection.weight", size, shape.fixed_size).T)

    def __call__(self, tokens: Tokens) -> np.ndarray:
        """[tokens, copies * size]"""
        vectors, fixed = self._table.take(tokens.ids, axis=0), tokens.vectors
        if fixed.shape[1]:
            fixed = self._projection(fixed) if self._projection else fixed
            vectors += np.tile(fixed, self._copies) if self._copies > 1 else fixed
        return vectors


class Embedder:
    """`own_size` is the width of `Inputs.own`."""

    def __init__(self, weights: Weights, config: ModelConfig, shapes: InputShapes) -> None:
        self._config, self.own_size = config, config.bigram_size + config.segment_size
        self._chars = _TokenEmbedding(weights.under("chars"), shapes.chars, config.char_size)
        if size := config.bigram_size:
            self._bigrams = _TokenEmbedding(weights.under("bigrams"), shapes.bigrams, size)
        if size := config.segment_size:
            self._segments = weights("segments", shapes.segments, size)
        if not config.reads_words:
            return
        size, copies = config.word_size, 1 + config.word_table_per_direction
        self._words = _TokenEmbedding(weights.under("words"), shapes.words, size, copies)
        if config.word_features:
            self._features = weights("features", shapes.word_features, size)
        if out := config.context_size:
            weight = weights("context.weight", out, len(PLACES) * size)
            self._context = Linear(weight.T, weights("context.bias", out))
            self.own_size += out

    def __call__(self, batch: Batch, hints: np.ndarray) -> Inputs:
        config, (distinct, kinds) = self._config, batch.chars.distinct()
        parts, words = [np.empty((len(kinds), 0), np.float32)], hints
        if config.bigram_size:
            parts.append(self._bigrams(batch.bigrams))
        if config.segment_size:
            parts.append(self._segments.take(batch.segments, axis=0))
        if config.reads_words:
            if config.word_features:
                hints = hints + sum_rows(self._features, batch.word_features)
            shape = len(hints), 1 + config.word_table_per_direction, config.word_size
            tables = self._words(batch.words).reshape(shape).swapaxes(0, 1) + hints
            if config.context_size:
                parts.append(self._context(_pooled(tables[0], batch.context)))
            words = tables[:, len(batch.words.ids) - batch.lattice.num_words :]
            words = np.ascontiguousarray(words if config.word_table_per_direction else words[0])
        return Inputs(self._chars(distinct), kinds, np.concatenate(parts, axis=1), words)


def _pooled(words: np.ndarray, context: Context) -> np.ndarray:
    """[words, size] -> [rows, places * size]"""
    weights = context.weights
    if weights is None:
        sizes = sizes_of(context.offsets)
        weights = 1 / sizes.astype(np.float32).repeat(sizes)
    bags = sum_bags(words, context.offsets, context.words, weights)
    return bags.reshape(-1, len(PLACES) * words.shape[1])
