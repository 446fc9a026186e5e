"""Numbers for characters, bigrams and words, which are all keyed by a hash of their text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from latticener.model.features import kernels
from latticener.model.features.batch import TableShape, Tokens
from latticener.ops.packing import offsets_in
from latticener.text.normalise import to_codes


def keys_of(tokens: Sequence[str]) -> np.ndarray:
    """The key of each normalised string, int64 [tokens]."""
    offsets = offsets_in(tokens)
    return kernels.span_keys(to_codes("".join(tokens)).copy(), offsets[:-1], offsets[1:])


class Index:
    """Numbers distinct `keys` from 1, in the order given. Every other key is 0."""

    def __init__(self, keys: np.ndarray) -> None:
        self.keys = np.array(keys, np.int64)
        self._slots = np.zeros(2 << len(keys).bit_length(), np.int32)
        kernels.probe(self._slots, self.keys, self.keys, True, np.empty_like(self.keys))

    def __call__(self, keys: np.ndarray) -> np.ndarray:
        kernels.probe(self._slots, self.keys, keys, False, numbers := np.empty(len(keys), np.int64))
        return numbers


@dataclass(frozen=True)
class FixedVectors:
    """Vectors that training does not change.

    Attributes:
        table: [1 + keys, size], whose row 0 is zero. Either float32, or int8 in steps of `scale`.
    """

    index: Index
    table: np.ndarray
    scale: float = 1.0

    @classmethod
    def none(cls) -> Self:
        return cls(Index(keys_of([])), np.zeros((1, 0), np.float32))

    @classmethod
    def of(cls, keys: np.ndarray, vectors: np.ndarray) -> Self:
        """Scale each of `vectors` [keys, size] to unit length."""
        table = np.zeros((1 + len(keys), vectors.shape[1]), np.float32)
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
        np.divide(vectors, lengths, out=table[1:], where=lengths > 0)
        return cls(Index(keys), table)

    @classmethod
    def in_bytes(cls, keys: np.ndarray, vectors: np.ndarray) -> Self:
        """Keep `vectors` [keys, size] as they are, in a quarter of the room."""
        scale = float(np.abs(vectors).max(initial=0)) / 127 or 1.0
        steps = np.rint(vectors / scale).astype(np.int8)
        return cls(Index(keys), np.pad(steps, [(1, 0), (0, 0)]), scale)

    def __call__(self, keys: np.ndarray) -> np.ndarray:
        rows = self.table.take(self.index(keys), axis=0)
        return rows if rows.dtype == np.float32 else rows * np.float32(self.scale)

    def beside(self, other: Self) -> Self:
        """Both vectors of every key, joined."""
        keys = np.union1d(self.index.keys, other.index.keys)
        return type(self)(
            Index(keys), np.pad(np.hstack([self(keys), other(keys)]), [(1, 0), (0, 0)])
        )


@dataclass(frozen=True)
class Vocabulary:
    """The tokens of one kind that training saw, and those that have a fixed vector."""

    learned: Index
    fixed: FixedVectors

    @property
    def shape(self) -> TableShape:
        return TableShape(1 + len(self.learned.keys), *self.fixed.table.shape)

    def __call__(self, keys: np.ndarray) -> Tokens:
        return Tokens(
            keys, self.learned(keys), self.fixed.index(keys), self.fixed.table, self.fixed.scale
        )

    def extended(self, keys: np.ndarray) -> Self:
        """Learn these distinct keys too. Those already learned keep their ids."""
        new = keys[self.learned(keys) == 0]
        return type(self)(Index(np.concatenate([self.learned.keys, new])), self.fixed)
