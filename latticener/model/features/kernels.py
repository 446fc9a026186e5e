"""The featuriser's loops. Spans are half-open rows of a packed batch."""

import numpy as np

from latticener.model.features.batch import BEGIN, END, MIDDLE, SINGLE
from latticener.ops.cpu.compiling import inline, kernel
from latticener.text import layout

_PLACES = 4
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
def probe(
    slots: np.ndarray, keys: np.ndarray, wanted: np.ndarray, enter: bool, numbers: np.ndarray
) -> None:
    """Give each wanted key's number in `keys`, from 1, or else 0. Or `enter` it under its own.

    `slots` is a hash table with linear probing, whose size is a power of two.
    """
    for index in range(len(wanted)):
        slot = wanted[index] & (len(slots) - 1)
        while slots[slot] and keys[slots[slot] - 1] != wanted[index]:
            slot = (slot + 1) & (len(slots) - 1)
        if enter:
            slots[slot] = index + 1
        numbers[index] = slots[slot]


@inline
def _place(row: int, start: int, end: int) -> int:
    if end - start == 1:
        return SINGLE
    return BEGIN if row == start else END if row == end - 1 else MIDDLE


def segment(
    starts: np.ndarray, ends: np.ndarray, costs: np.ndarray, unknown_cost: int, rows: int
) -> tuple[np.ndarray, np.ndarray]:
    """The cheapest cover of the rows by spans, given shortest first, and by unknown characters.

    Returns each row's span, or -1, and its place in that span: two of [rows].
    """
    chosen, (onward, places) = np.full(rows, -1, np.int64), np.zeros((2, rows + 1), np.int64)
    _cover(starts, ends, costs, unknown_cost, np.empty_like(starts), onward, chosen, places)
    return chosen, places[:-1]


@kernel
def _cover(
    starts: np.ndarray,
    ends: np.ndarray,
    costs: np.ndarray,
    unknown_cost: int,
    shorter: np.ndarray,
    onward: np.ndarray,
    chosen: np.ndarray,
    places: np.ndarray,
) -> None:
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
            chosen[row], places[row] = span, _place(row, start, end)
        start = end


def words_by_place(starts: np.ndarray, ends: np.ndarray, rows: int) -> tuple[np.ndarray, ...]:
    """The fields of `Context`."""
    offsets, words = (
        np.zeros(rows * _PLACES + 2, np.int64),
        np.empty((ends - starts).sum(), np.int64),
    )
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
