"""`Trie.find`, compiled, for a packed batch. Words keep to one sentence, and pass over seams."""

import numpy as np

from latticener.lexicon.trie import CODE_BITS, Trie
from latticener.model.features.kernels import SEAM
from latticener.ops.cpu.compiling import inline, kernel


def find_words(trie: Trie, codes: np.ndarray, offsets: np.ndarray, budget: int) -> np.ndarray:
    """The start, the end and the id of each word, by length and then start: int64 [3, words]."""
    arrays = trie.keys, trie.first_children, trie.root_children, trie.word_ids
    walks, room = np.empty((len(codes), 4), np.int64), 2 * len(codes)
    while True:
        words = np.empty((3, room), np.int64)
        if (count := _walk(*arrays, codes, offsets, budget, walks, words)) <= room:
            return words[:, :count]
        room = count


@kernel
def _walk(
    keys: np.ndarray,
    first_children: np.ndarray,
    root_children: np.ndarray,
    word_ids: np.ndarray,
    codes: np.ndarray,
    offsets: np.ndarray,
    budget: int,
    walks: np.ndarray,
    words: np.ndarray,
) -> int:
    """Counts the words, and writes those that fit. Each round takes every walk a row further."""
    alive = count = length = 0
    for sentence in range(len(offsets) - 1):
        for row in range(offsets[sentence], offsets[sentence + 1]):
            node = root_children[min(codes[row], len(root_children) - 1)]
            _set(walks[alive], row, offsets[sentence + 1], node, budget)
            alive += node > 0 and codes[row] != SEAM
    while alive:
        earlier, alive, length = alive, 0, length + 1
        for walk in range(earlier):
            start, stop, node, left = walks[walk, 0], walks[walk, 1], walks[walk, 2], walks[walk, 3]
            end = start + length
            if word_ids[node] >= 0 and codes[end - 1] != SEAM:
                if count < words.shape[1]:
                    words[0, count], words[1, count], words[2, count] = start, end, word_ids[node]
                count, left = count + 1, left - length
            if end < stop and length < left:
                if codes[end] != SEAM:
                    node = _child(keys, first_children, node, codes[end])
                _set(walks[alive], start, stop, node, left)
                alive += node > 0
    return count


@inline
def _set(walk: np.ndarray, start: int, stop: int, node: int, budget: int) -> None:
    walk[0], walk[1], walk[2], walk[3] = start, stop, node, budget


@inline
def _child(keys: np.ndarray, first_children: np.ndarray, node: int, code: int) -> int:
    """Or 0, by a binary search whose branches the processor need not guess."""
    key, first = node << CODE_BITS | code, first_children[node]
    size = first_children[node + 1] - first
    if size == 0:
        return 0
    while size > 1:
        half = size >> 1
        first, size = first + half * (keys[first + half] <= key), size - half
    return first if keys[first] == key else 0
