"""The featuriser's loops. Spans are half-open rows of a packed batch."""

import numpy as np

from latticener.features.batch import BEGIN, END, MIDDLE, SINGLE
from latticener.ops.cpu.compiling import inline, kernel

_PLACES = 4


@kernel
def span_keys(codes: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each span's text, int64 [spans]. Saved models depend on its values."""
    keys = np.zeros(len(starts), np.int64)
    for span in range(len(starts)):
        key = np.uint64(0)
        for row in range(starts[span], ends[span]):
            key = (key + np.uint64(codes[row] + 1)) * np.uint64(0x9E3779B97F4A7C15)
            key ^= key >> np.uint64(29)
        keys[span] = key
    return keys


@inline
def _slot(slots: np.ndarray, keys: np.ndarray, key: int) -> int:
    """Where `key` is, or would go, by linear probing."""
    slot = key & (len(slots) - 1)
    while slots[slot] and keys[slots[slot] - 1] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel
def fill_slots(slots: np.ndarray, keys: np.ndarray) -> None:
    """Enter each key's number, from 1, in an empty hash table whose size is a power of two."""
    for index, key in enumerate(keys):
        slots[_slot(slots, keys, key)] = index + 1


@kernel
def look_up(slots: np.ndarray, keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The number of each wanted key, or 0."""
    numbers = np.zeros(len(wanted), np.int64)
    for index, key in enumerate(wanted):
        numbers[index] = slots[_slot(slots, keys, key)]
    return numbers


@inline
def _place(row: int, start: int, end: int) -> int:
    if end - start == 1:
        return SINGLE
    return BEGIN if row == start else END if row == end - 1 else MIDDLE


@kernel
def segment(
    starts: np.ndarray, ends: np.ndarray, costs: np.ndarray, unknown_cost: int, rows: int
) -> tuple[np.ndarray, np.ndarray]:
    """The cheapest cover of the rows by spans, given shortest first, and by unknown characters.

    Returns each row's span, or -1, and its place in that span: two of [rows].
    """
    longest, shorter = np.full(rows, -1, np.int64), np.full(len(starts), -1, np.int64)
    for span, start in enumerate(starts):
        shorter[span], longest[start] = longest[start], span
    onward, chosen = np.zeros(rows + 1, np.int64), np.full(rows, -1, np.int64)
    for row in range(rows - 1, -1, -1):
        onward[row], span = onward[row + 1] + unknown_cost, longest[row]
        while span >= 0:
            if costs[span] + onward[ends[span]] < onward[row]:
                onward[row], chosen[row] = costs[span] + onward[ends[span]], span
            span = shorter[span]
    places, start = np.zeros(rows, np.int64), 0
    while start < rows:
        span = chosen[start]
        end = ends[span] if span >= 0 else start + 1
        for row in range(start, end):
            chosen[row], places[row] = span, _place(row, start, end)
        start = end
    return chosen, places


@kernel
def words_by_place(starts: np.ndarray, ends: np.ndarray, rows: int) -> tuple[np.ndarray, ...]:
    """The fields of `Context`, by a counting sort."""
    offsets = np.zeros(rows * _PLACES + 2, np.int64)
    for span in range(len(starts)):
        for row in range(starts[span], ends[span]):
            offsets[row * _PLACES + _place(row, starts[span], ends[span]) + 2] += 1
    for bag in range(1, len(offsets)):
        offsets[bag] += offsets[bag - 1]
    words = np.zeros(offsets[-1], np.int64)
    for span in range(len(starts)):
        for row in range(starts[span], ends[span]):
            bag = row * _PLACES + _place(row, starts[span], ends[span]) + 1
            words[offsets[bag]] = span
            offsets[bag] += 1
    return offsets[:-1], words
