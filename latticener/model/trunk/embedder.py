"""From a batch's ids to the vectors that an encoder reads."""

from collections.abc import Sequence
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
from latticener.ops.bags import Bags, joined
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
        self.copies, self._has_fixed = copies, shape.fixed_size > 0
        self.table = nn.Embedding(shape.learned_rows, copies * size)
        projected = shape.fixed_size not in (0, size)
        self.projection = nn.Linear(shape.fixed_size, size, bias=False) if projected else None
        with torch.no_grad():
            _start_at_unit_length(self.table.weight, size)
            self.table.weight[UNKNOWN] = 0

    def forward(self, tokens: Tokens, *added: Bags) -> Tensor:
        """[tokens, copies * size], with `added` [tokens, size] in each copy."""
        learned, *shared = [*self.bags(tokens), *added]
        if self.copies == 1 or not shared:
            return joined([learned, *shared])
        return joined([learned]) + joined(shared).repeat(1, self.copies)

    def bags(self, tokens: Tokens) -> list[Bags]:
        """The learned rows, and any fixed vectors."""
        learned = Bags(self.table.weight, tokens.ids, sparse=self.table.sparse)
        if not self._has_fixed:
            return [learned]
        device = learned.table.device
        if self.projection is None:
            return [learned, Bags(to_device(tokens.vectors, device), np.arange(len(tokens.ids)))]
        _, firsts, places = np.unique(tokens.keys, return_index=True, return_inverse=True)
        distinct = to_device(tokens.at(firsts).vectors, device)
        return [learned, Bags(self.projection(distinct), places)]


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

    def forward(self, batch: Batch, hints: Sequence[Bags]) -> Embedded:
        config, parts = self.config, [self.chars.bags(batch.chars)]
        if config.bigram_size:
            parts.append(self.bigrams.bags(batch.bigrams))
        if config.segment_size:
            parts.append([Bags(self.segments, batch.segments)])
        if not config.reads_words:
            return Embedded(chars := joined(*parts), chars.new_zeros(0, config.word_size))

        features = [Bags(self.features, batch.word_features)] if config.word_features else []
        words = self.words(batch.words, *features, *hints)
        if config.word_table_per_direction:
            words = torch.stack(words.chunk(2, dim=1))
        if config.context_size:
            rightward = words[0] if config.word_table_per_direction else words
            parts.append(self._context(rightward, batch.context))
        if singles := len(batch.words.ids) - batch.lattice.num_words:
            words = words[..., singles:, :]
        return Embedded(joined(*parts), words)

    def _context(self, words: Tensor, context: Context) -> list[Bags]:
        """A layer over each place's pooled words. Words are fewer than rows, so it goes first."""
        (offsets, members, weights), places = context, len(PLACES)
        layer, sizes = self.context, np.diff(offsets)
        if weights is None:
            weights = 1 / sizes.astype(np.float32).repeat(sizes)
        by_place = layer.weight.view(layer.out_features, places, -1).transpose(0, 1).flatten(0, 1)
        table = functional.linear(words, by_place).view(-1, layer.out_features)
        rows = members * places + (np.arange(len(sizes)) % places).repeat(sizes)
        bias = Bags(layer.bias, np.zeros(len(sizes) // places, np.int64))
        return [bias, Bags(table, rows, offsets[::places].copy(), weights)]


def _start_at_unit_length(table: Tensor, size: int) -> None:
    bound = (3 / size) ** 0.5
    nn.init.uniform_(table, -bound, bound)
