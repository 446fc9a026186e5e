"""The shape of a batch: its sentences, and the words that are shortcuts through them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from latticener.ops.cpu.compiling import kernel
from latticener.ops.packing import offsets_of, sentence_of


@dataclass(frozen=True, eq=False)
class Lattice:
    """A packed batch of sentences and their words. Build one with `from_spans`.

    It lives on the host, whatever device the tensors are on.

    Attributes:
        offsets: [sentences + 1] int64. Sentence `s` owns the rows `offsets[s]:offsets[s + 1]`.
        first: [words] int64, the row of each word's first character.
        last: [words] int64, the row of its last character.
    """

    offsets: np.ndarray
    first: np.ndarray
    last: np.ndarray

    def __post_init__(self) -> None:
        # The kernels check no bounds.
        if len(self.first) != len(self.last) or not _lie_within(
            self.offsets, self.first, self.last
        ):
            raise ValueError("each word must lie within one sentence; use Lattice.from_spans")

    @classmethod
    def from_spans(cls, lengths: ArrayLike, spans: Sequence[Sequence[tuple[int, int]]]) -> Self:
        """Pack sentences of these lengths, given the half-open spans of each one's words.

        Words keep the order given, which is the order of their embeddings' rows.
        """
        offsets = offsets_of(lengths)
        if len(spans) != len(offsets) - 1:
            raise ValueError(f"got {len(offsets) - 1} lengths but {len(spans)} lists of spans")
        sentence = np.repeat(np.arange(len(spans)), [len(words) for words in spans])
        pairs = np.array([(start, end) for words in spans for start, end in words], np.int64)
        start, end = pairs.reshape(-1, 2).T
        length = np.diff(offsets)[sentence]
        for word in np.flatnonzero((start < 0) | (end - start < 2) | (end > length)):
            raise ValueError(
                f"span ({start[word]}, {end[word]}) of sentence {sentence[word]} must be half-open "
                f"and cover two or more of its {length[word]} characters"
            )
        return cls(offsets, offsets[sentence] + start, offsets[sentence] + end - 1)

    @property
    def num_chars(self) -> int:
        return int(self.offsets[-1])

    @property
    def num_words(self) -> int:
        return len(self.first)

    def edges(self, direction: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows that each word leaves from and arrives at. Direction 0 reads left to right."""
        return (self.first, self.last) if direction == 0 else (self.last, self.first)


@kernel
def _lie_within(offsets: np.ndarray, first: np.ndarray, last: np.ndarray) -> bool:
    for word in range(len(first)):
        if not 0 <= first[word] < last[word] < offsets[-1]:
            return False
        if last[word] >= offsets[sentence_of(offsets, first[word]) + 1]:
            return False
    return True
