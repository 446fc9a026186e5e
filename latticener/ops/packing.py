"""Packed batches: the rows of all sentences stand end to end, with no padding."""

from collections.abc import Iterable, Sequence, Sized
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from latticener.ops.cpu.compiling import inline


class Spans(NamedTuple):
    """Half-open spans of a batch's rows, and a number for each one's type. All int64 [spans]."""

    starts: np.ndarray
    ends: np.ndarray
    labels: np.ndarray

    @classmethod
    def of(cls, spans: Sequence[tuple[int, int, int]]) -> "Spans":
        return cls(*np.fromiter(chain.from_iterable(spans), np.int64).reshape(-1, 3).T)

    def where(self, chosen: np.ndarray) -> "Spans":
        return Spans(self.starts[chosen], self.ends[chosen], self.labels[chosen])


def offsets_of(lengths: ArrayLike) -> np.ndarray:
    """Return [sentences + 1] int64: sentence `s` owns the rows `offsets[s]:offsets[s + 1]`."""
    sizes = np.asarray(lengths.cpu() if hasattr(lengths, "cpu") else lengths)
    if sizes.ndim != 1 or (sizes.size and (sizes.dtype.kind not in "iu" or sizes.min() < 0)):
        raise ValueError(f"lengths must be a list of whole numbers, 0 or more, not {lengths!s}")
    offsets = np.zeros(len(sizes) + 1, np.int64)
    offsets[1:] = sizes.cumsum()
    return offsets


@inline
def sentence_of(offsets: np.ndarray, row: int) -> int:
    """For kernels, by a binary search."""
    first, size = 0, len(offsets) - 1
    while size > 1:
        half = size >> 1
        first, size = first + half * (offsets[first + half] <= row), size - half
    return first


def offsets_in(texts: Iterable[Sized]) -> np.ndarray:
    """`offsets_of` their lengths."""
    return np.array([0, *accumulate(map(len, texts))], np.int64)
