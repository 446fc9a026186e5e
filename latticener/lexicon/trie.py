"""A trie held in two arrays, and walked for every position of a text at once."""

import sys
from bisect import bisect_left
from functools import cached_property
from itertools import count
from typing import Self

import numpy as np

SEPARATOR = sys.maxunicode + 1
"""Joins the sentences of a batch. It is no code point, so no word matches across it."""

CODE_BITS = 21
_CODE_MASK = (1 << CODE_BITS) - 1
_ROOT = 0


class Trie:
    """A set of code sequences, numbered from 0 by length and then by code.

    Nodes are numbered level by level, so their keys, `parent << 21 | code`, are already sorted and
    a node's number is its key's index. One look-up of keys takes every walk a step further.

    keys: int64 `[nodes]`. The root comes first, with the key -1.
    word_ids: int32 `[nodes]`, the word that ends at each node, or -1.
    """

    def __init__(self, keys: np.ndarray, word_ids: np.ndarray) -> None:
        self.keys, self.word_ids = keys, word_ids
        self._word_nodes = np.flatnonzero(word_ids >= 0)
        # Every position of a text takes the first step, so that one gets a direct table.
        first_level = np.arange(1, keys.searchsorted(1 << CODE_BITS))
        self.root_children = np.zeros(keys[first_level].max(initial=0) + 2, dtype=np.int64)
        self.root_children[keys[first_level]] = first_level

    @classmethod
    def build(cls, codes: np.ndarray, lengths: np.ndarray) -> tuple[Self, np.ndarray]:
        """Return the trie of some words, and the id `[words]` that each got (-1 if it is empty).

        codes: the words end to end, `[lengths.sum()]`. A word may come more than once.
        """
        starts = lengths.cumsum() - lengths
        nodes = np.full(len(lengths), _ROOT, dtype=np.int64)
        levels, node_count = [np.array([-1], dtype=np.int64)], 1
        walking = np.arange(len(lengths))
        for depth in range(lengths.max(initial=0)):
            walking = walking[lengths[walking] > depth]
            steps = nodes[walking] << CODE_BITS | codes[starts[walking] + depth]
            level, places = np.unique(steps, return_inverse=True)
            nodes[walking] = node_count + places
            levels.append(level)
            node_count += len(level)

        ends_word = np.zeros(node_count, dtype=bool)
        ends_word[nodes[lengths > 0]] = True
        word_ids = np.where(ends_word, ends_word.cumsum(dtype=np.int32) - 1, np.int32(-1))
        return cls(np.concatenate(levels), word_ids), word_ids[nodes]

    @cached_property
    def first_children(self) -> np.ndarray:
        """[nodes + 1]. A node's children run from its entry up to the next."""
        return np.bincount((self.keys >> CODE_BITS) + 1, minlength=len(self.keys) + 1).cumsum()

    def __len__(self) -> int:
        return len(self._word_nodes)

    def find(self, codes: np.ndarray, budget: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The words in `codes`, as int64 `starts`, `ends` and `ids`, by length and then start.

        Those that share a start are taken while their lengths add up to at most `budget`.
        """
        codes = np.append(codes, SEPARATOR).astype(np.int64, copy=False)  # ends every walk
        nodes = self.root_children.take(codes, mode="clip")
        starts = nodes.nonzero()[0]
        nodes, spent, levels = nodes[starts], np.zeros(len(codes), np.int64), []
        for length in count(1):
            ids = self.word_ids[nodes]
            words = (ids >= 0).nonzero()[0]
            levels.append((starts[words], ids[words]))
            spent[levels[-1][0]] += length
            nodes, alive = self._step(nodes, codes[starts + length])
            starts = starts[alive]
            if (length + 1) * (length + 2) // 2 > budget:  # Until then, no walk can run out.
                within = spent[starts] + length < budget
                nodes, starts = nodes[within], starts[within]
            if not len(starts):
                break
        starts, ids = map(np.concatenate, zip(*levels, strict=True))
        lengths = np.arange(1, len(levels) + 1).repeat([len(own) for own, _ in levels])
        return starts, starts + lengths, ids.astype(np.int64)

    def ids(self, codes: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """The id of each word, or -1: int64 `[words]`. Takes the words as `build` does."""
        starts = lengths.cumsum() - lengths
        ids = np.full(len(lengths), -1, dtype=np.int64)
        walking = lengths.nonzero()[0]
        nodes = np.full(len(walking), _ROOT, dtype=np.int64)
        depth = 0
        while len(walking):
            nodes, alive = self._step(nodes, codes[starts[walking] + depth])
            walking, depth = walking[alive], depth + 1
            ended = lengths[walking] == depth
            ids[walking[ended]] = self.word_ids[nodes[ended]]
            walking, nodes = walking[~ended], nodes[~ended]
        return ids

    def holds(self, codes: list[int]) -> bool:
        """Whether one word is in the set, at a tenth of the cost of asking `ids`."""
        keys, node = self.keys.data, _ROOT
        for code in codes:
            key = node << CODE_BITS | code
            node = bisect_left(keys, key)
            if node == len(keys) or keys[node] != key:
                return False
        return bool(self.word_ids[node] >= 0)

    def spell(self, word_id: int) -> list[int]:
        node, codes = int(self._word_nodes[word_id]), []
        while node != _ROOT:
            key = int(self.keys[node])
            node = key >> CODE_BITS
            codes.append(key & _CODE_MASK)
        return codes[::-1]

    def spell_all(self) -> tuple[np.ndarray, np.ndarray]:
        """Every word in the order of its id, as `build` takes them: `codes` and `lengths`."""
        nodes, backward = self._word_nodes, []
        lengths = np.zeros(len(nodes), dtype=np.int64)
        while len(nodes):  # Ids go by length, so the words still being spelled are the last ones.
            lengths[-len(nodes) :] += 1
            parents, codes = np.divmod(self.keys[nodes], 1 << CODE_BITS)
            backward.append(codes)
            nodes = parents[parents != _ROOT]
        ends, spelled = lengths.cumsum(), np.empty(lengths.sum(), dtype=np.int32)
        for depth, codes in enumerate(backward, 1):
            spelled[ends[-len(codes) :] - depth] = codes
        return spelled, lengths

    def _step(self, nodes: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the children that exist, and the indices of the walks that reached them."""
        wanted = nodes << CODE_BITS | codes
        children = self.keys.searchsorted(wanted)
        alive = (self.keys.take(children, mode="clip") == wanted).nonzero()[0]
        return children[alive], alive
