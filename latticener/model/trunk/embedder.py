"""From a batch's ids to the vectors that an encoder reads."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from latticener.config.model import ModelConfig
from latticener.model.features.batch import (
    PLACES,
    UNKNOWN,
    Batch,
    Context,
    InputShapes,
    TableShape,
    Tokens,
)
from latticener.ops.tensors import to_device


class Embedded(NamedTuple):
    """chars: [rows, size]. words: the lattice's, [words, size] or [directions, words, size]."""

    chars: Tensor
    words: Tensor


class TokenEmbedding(nn.Module):
    """A learned row for each token, added to its fixed vector if it has one.

    Fixed vectors of the same size are taken as they are, which is fine-tuning, except that a
    token that training never saw keeps its vector. Those of another size are projected.
    """

    def __init__(self, shape: TableShape, size: int, copies: int = 1) -> None:
        super().__init__()
        self.copies = copies
        self.table = nn.Embedding(shape.learned_rows, copies * size)
        projected = shape.fixed_size not in (0, size)
        self.projection = nn.Linear(shape.fixed_size, size, bias=False) if projected else None
        with torch.no_grad():
            _start_at_unit_length(self.table.weight, size)
            self.table.weight[UNKNOWN] = 0

    def forward(self, tokens: Tokens) -> Tensor:
        """[tokens, copies * size]"""
        device = self.table.weight.device
        learned = self.table(to_device(tokens.ids, device))
        if not tokens.vectors.shape[1]:
            return learned
        fixed = to_device(tokens.vectors, device)
        fixed = fixed if self.projection is None else self.projection(fixed)
        return learned + (fixed if self.copies == 1 else fixed.repeat(1, self.copies))


class Embedder(nn.Module):
    """Joins each character to its bigram, its segment and the words around it."""

    def __init__(self, config: ModelConfig, shapes: InputShapes) -> None:
        super().__init__()
        self.config = config
        self.chars = TokenEmbedding(shapes.chars, config.char_size)
        self.output_size = config.char_size + config.bigram_size + config.segment_size
        if config.bigram_size:
            self.bigrams = TokenEmbedding(shapes.bigrams, config.bigram_size)
        if config.segment_size:
            self.segments = nn.Parameter(torch.empty(shapes.segments, config.segment_size))
            _start_at_unit_length(self.segments, config.segment_size)
        if config.reads_words:
            copies = 2 if config.word_table_per_direction else 1
            self.words = TokenEmbedding(shapes.words, config.word_size, copies)
            if config.word_features:
                self.features = nn.Parameter(torch.zeros(shapes.word_features, config.word_size))
            if config.context_size:
                self.context = nn.Linear(len(PLACES) * config.word_size, config.context_size)
                self.output_size += config.context_size

    def forward(self, batch: Batch, hints: Tensor | float) -> Embedded:
        config = self.config
        parts = [self.chars(batch.chars)]
        if config.bigram_size:
            parts.append(self.bigrams(batch.bigrams))
        if config.segment_size:
            parts.append(self.segments.index_select(0, self._tensor(batch.segments)))
        if not config.reads_words:
            return Embedded(torch.cat(parts, dim=1), parts[0].new_zeros(0, config.word_size))

        words = self.words(batch.words)
        if config.word_features:
            features = self._tensor(batch.word_features)
            hints = hints + functional.embedding_bag(features, self.features, mode="sum")
        if config.word_table_per_direction:
            words = torch.stack(words.chunk(2, dim=1))
        words = words + hints
        if config.context_size:
            rightward = words[0] if config.word_table_per_direction else words
            parts.append(self.context(self._pool(rightward, batch.context)))
        if singles := len(batch.words.ids) - batch.lattice.num_words:
            words = words[..., singles:, :]
        return Embedded(torch.cat(parts, dim=1) if parts[1:] else parts[0], words)

    def _pool(self, words: Tensor, context: Context) -> Tensor:
        """[words, size] -> [rows, places * size]"""
        weights = None if context.weights is None else self._tensor(context.weights).to(words.dtype)
        pooled = functional.embedding_bag(
            self._tensor(context.words),
            words,
            self._tensor(context.offsets[:-1]),
            mode="mean" if weights is None else "sum",
            per_sample_weights=weights,
        )
        return pooled.view(-1, self.context.in_features)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return to_device(array, self.chars.table.weight.device)


def _start_at_unit_length(table: Tensor, size: int) -> None:
    bound = (3 / size) ** 0.5
    nn.init.uniform_(table, -bound, bound)
