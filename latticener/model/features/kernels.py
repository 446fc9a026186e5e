"""The featuriser's loops. Spans are half-open rows of a packed batch."""

import numpy as np

from latticener.model.features.batch import BEGIN, END, MIDDLE, SINGLE
from latticener.ops.cpu.compiling import inline, inner, kernel
from latticener.ops.cpu.memory import Heap, integers, new_heap, release
from latticener.ops.cpu.simd import AHEAD, prefetch
from latticener.text import layout

_PLACES, LENGTH_CLASSES = 4, 8
SEAM = ord(layout.SEAM)


def span_keys(codes: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each span's text but for seams, int64 [spans]. Saved models rely on it."""
    _hash(codes, starts, ends, keys := np.empty(len(starts), np.int64))
    return keys


@kernel
def _hash(codes: np.ndarray, starts: np.ndarray, ends: np.ndarray, keys: np.ndarray) -> None:
    for span in range(len(starts)):
        key = np.uint64(0)
        for row in range(starts[span], ends[span]):
            if codes[row] != SEAM:
                key = (key + np.uint64(codes[row] + 1)) * np.uint64(0x9E3779B97F4A7C15)
                key ^= key >> np.uint64(29)
        keys[span] = key


@kernel
def end_bigrams(codes: np.ndarray, offsets: np.ndarray, ends: np.ndarray) -> None:
    """A row's bigram passes over a seam, and stops with its sentence."""
    for sentence in range(len(offsets) - 1):
        stop = offsets[sentence + 1]
        for row in range(offsets[sentence], stop):
            ends[row] = min(row + 2 + (row + 1 < stop and codes[row + 1] == SEAM), stop)


@kernel
def probe(
    slots: np.ndarray, keys: np.ndarray, wanted: np.ndarray, enter: bool, numbers: np.ndarray
) -> None:
    """Give each wanted key's number in `keys`, from 1, or else 0. Or `enter` it under its own.

    `slots` is a hash table with linear probing, whose size is a power of two.
    """
    mask, last = len(slots) - 1, len(wanted) - 1
    for index in range(len(wanted)):
        prefetch(slots, wanted[min(index + 2 * AHEAD, last)] & mask)
        prefetch(keys, slots[wanted[min(index + AHEAD, last)] & mask] - 1)
        slot = wanted[index] & mask
        while slots[slot] and keys[slots[slot] - 1] != wanted[index]:
            slot = (slot + 1) & mask
        if enter:
            slots[slot] = index + 1
        numbers[index] = slots[slot]


@inline
def _place(row: int, start: int, end: int) -> int:
    if end - start == 1:
        return SINGLE
    return BEGIN if row == start else END if row == end - 1 else MIDDLE


@kernel
def describe(
    starts: np.ndarray,
    ends: np.ndarray,
    ids: np.ndarray,
    facts: np.ndarray,
    unknown_cost: int,
    detailed: bool,
    features: np.ndarray,
    segments: np.ndarray,
) -> None:
    """Fill `Batch.word_features` and `Batch.segments`. The words come shortest first.

    Args:
        facts: [lexicon + 1, 4]: a word's cost, and its features but for its length.
    """
    heap = new_heap()
    costs, covering = integers(len(ids), heap), integers(len(segments), heap)
    for word in range(len(ids)):
        prefetch(facts, ids[min(word + AHEAD, len(ids) - 1)])
        costs[word] = facts[ids[word], 0]
        for column in range(3):
            features[word, column] = facts[ids[word], 1 + column]
    _cover(starts, ends, costs, unknown_cost, covering, heap)
    for word in range(len(ids)):
        length = min(ends[word] - starts[word], LENGTH_CLASSES) - 1
        features[word, 2] += 2 * length + (covering[starts[word]] == word)
    for row, word in enumerate(covering):
        segments[row] = SINGLE if word < 0 else _place(row, starts[word], ends[word])
        if detailed and word >= 0:
            segments[row] += features[word, 0] * _PLACES
    release(heap)


@inner
def _cover(
    starts: np.ndarray,
    ends: np.ndarray,
    costs: np.ndarray,
    unknown_cost: int,
    chosen: np.ndarray,
    heap: Heap,
) -> None:
    """Give each row its span, or -1, in the cheapest cover by spans and by unknown characters."""
    shorter, onward = integers(len(starts), heap), integers(len(chosen) + 1, heap)
    for row in range(len(chosen)):
        chosen[row] = -1
    for span in range(len(starts)):  # Each row's spans as a linked list, from the longest.
        shorter[span], chosen[starts[span]] = chosen[starts[span]], span
    for row in range(len(chosen) - 1, -1, -1):
        onward[row], span, chosen[row] = onward[row + 1] + unknown_cost, chosen[row], -1
        while span >= 0:
            if costs[span] + onward[ends[span]] < onward[row]:
                onward[row], chosen[row] = costs[span] + onward[ends[span]], span
            span = shorter[span]
    start = 0
    while start < len(chosen):
        span = chosen[start]
        end = ends[span] if span >= 0 else start + 1
        for row in range(start, end):
            chosen[row] = span
        start = end


def words_by_place(starts: np.ndarray, ends: np.ndarray, rows: int) -> tuple[np.ndarray, ...]:
    """The fields of `Context`."""
    offsets = np.zeros(rows * _PLACES + 2, np.int64)
    words = np.empty(np.add.reduce(ends - starts), np.int64)
    _counting_sort(starts, ends, offsets, words)
    return offsets[:-1], words


@kernel
def _counting_sort(
    starts: np.ndarray, ends: np.ndarray, offsets: np.ndarray, words: np.ndarray
) -> None:
    for span in range(len(starts)):
        for row in range(starts[span], ends[span]):
            offsets[row * _PLACES + _place(row, starts[span], ends[span]) + 2] += 1
    for bag in range(1, len(offsets)):
        offsets[bag] += offsets[bag - 1]
    for span in range(len(starts)):
        for row in range(starts[span], ends[span]):
            bag = row * _PLACES + _place(row, starts[span], ends[span]) + 1
            words[offsets[bag]] = span
            offsets[bag] += 1
