"""FLAT (Li, Yan, Qiu and Huang, ACL 2020), as an encoder of your own.

    latticener train examples/flat.yaml --code examples/flat.py

The lattice is laid flat: each character and each word is a span, and every span attends to every
other. What it knows of their places is the four distances between their heads and tails.
"""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from latticener.nn import Encoder, Lattice, register_encoder


@register_encoder("flat")
class Flat(Encoder):
    """One Transformer layer of width `hidden_size`. `model.layers` stacks several.

    Args:
        reach: distances are cut to this, so that a long text needs none that training never saw.
    """

    def __init__(
        self,
        input_size: int,
        word_size: int,
        hidden_size: int,
        *,
        heads: int = 8,
        feed_forward: int = 384,
        dropout: float = 0.15,
        reach: int = 64,
    ) -> None:
        super().__init__()
        if hidden_size % heads or hidden_size % 2:
            raise ValueError(f"hidden_size must be even, and a multiple of the {heads} heads")
        self.output_size = size = hidden_size
        self.heads, self.reach = heads, reach
        self.from_chars, self.from_words = nn.Linear(input_size, size), nn.Linear(word_size, size)
        self.head_fusion, self.tail_fusion = nn.Linear(size, size), nn.Linear(size, size)
        self.query, self.key, self.value, self.place_key, self.joined = (
            nn.Linear(size, size) for _ in range(5)
        )
        self.content_bias, self.place_bias = (
            nn.Parameter(torch.zeros(heads, size // heads)) for _ in range(2)
        )
        self.feed_forward = nn.Sequential(
            nn.Linear(size, feed_forward), nn.ReLU(), nn.Linear(feed_forward, size)
        )
        self.first_norm, self.second_norm = nn.LayerNorm(size), nn.LayerNorm(size)
        self.dropout = nn.Dropout(dropout)

    def forward(self, chars: Tensor, words: Tensor, lattice: Lattice) -> Tensor:
        """chars [rows, input] and words [words, word size] -> states [rows, hidden]."""
        spans = torch.cat([self.from_chars(chars), self.from_words(words)])
        rows, states = len(chars), spans[: len(chars)]
        heads = np.concatenate([np.arange(rows), lattice.first])
        tails = np.concatenate([np.arange(rows), lattice.last])
        # Only the characters' states go on to the CRF, so only they need to ask.
        queries, keys, values = (
            own.unflatten(1, (self.heads, -1))
            for own in (self.query(states), self.key(spans), self.value(spans))
        )
        longest = int((tails - heads).max()) + 1
        places, attended = self._places(longest, spans), []
        for start, end in pairwise(lattice.offsets.tolist()):
            own = np.flatnonzero((start <= heads) & (heads < end))
            distances = (np.arange(start, end)[:, None] - heads[own]).clip(-self.reach, self.reach)
            kinds = (distances + self.reach) * longest + (tails - heads)[own]
            attended.append(self._attend(queries[start:end], keys[own], values[own], places, kinds))
        states = self.first_norm(states + self.dropout(self.joined(torch.cat(attended))))
        return self.second_norm(states + self.dropout(self.feed_forward(states)))

    def _places(self, longest: int, like: Tensor) -> Tensor:
        """The key of a span's place, for each distance of its head and each length that it has.

        A character's head is its tail, so the four distances are two pairs, and a small table
        [distances * lengths, heads, head size] stands in for one with a row for each pair.
        """
        size = self.output_size
        to_head = torch.arange(-self.reach, self.reach + 1).to(like)[:, None]
        to_tail = to_head - torch.arange(longest).to(like)
        rates = 10_000 ** -(torch.arange(0, size, 2).to(like) / size)

        def waves(distances: Tensor) -> Tensor:
            angles = distances[..., None] * rates
            return torch.cat([angles.sin(), angles.cos()], dim=-1)

        fused = self.head_fusion(waves(to_head)) + self.tail_fusion(waves(to_tail))
        return self.place_key(torch.relu(fused)).flatten(0, 1).unflatten(1, (self.heads, -1))

    def _attend(
        self, queries: Tensor, keys: Tensor, values: Tensor, places: Tensor, kinds: np.ndarray
    ) -> Tensor:
        """One sentence: [chars, hidden]. `kinds` [chars, spans] are rows of `places`."""
        used, kinds = np.unique(kinds, return_inverse=True)
        by_content = torch.einsum("ihd,jhd->hij", queries + self.content_bias, keys)
        by_kind = torch.einsum("ihd,khd->hik", queries + self.place_bias, places[used])
        chosen = torch.as_tensor(kinds, device=keys.device).view(by_content.shape[1:])
        by_place = by_kind.gather(2, chosen.expand_as(by_content))
        # The scores are not scaled, which keeps the attention sharp.
        weights = (by_content + by_place).softmax(dim=2)
        return torch.einsum("hij,jhd->ihd", weights, values).flatten(1)
