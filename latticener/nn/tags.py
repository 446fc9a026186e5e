"""The head's own BIOES tags, to and from spans of rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

# In this order the tags that may follow any one tag lie together, which the kernels exploit.
_POSITIONS = "BSIE"
_BEGIN, _SINGLE, _INSIDE, _END = range(4)


class Spans(NamedTuple):
    """Half-open spans of a batch's rows, and a number for each one's type. All int64 [spans]."""

    starts: np.ndarray
    ends: np.ndarray
    labels: np.ndarray


@dataclass(frozen=True)
class TagSet:
    """Tag 0 is outside, and then come each position's tags for all of `num_labels` types."""

    num_labels: int

    def __len__(self) -> int:
        return 1 + len(_POSITIONS) * self.num_labels

    def names(self) -> list[str]:
        return ["O", *(f"{p}-{label}" for p in _POSITIONS for label in range(self.num_labels))]

    def encode(self, spans: Spans, rows: int) -> np.ndarray:
        """Tag [rows], given spans that do not overlap."""
        starts, ends, labels = spans
        steps = np.zeros(rows + 1, np.int64)
        steps[starts] += self._tag(_INSIDE, labels)
        steps[ends] -= self._tag(_INSIDE, labels)
        tags = steps[:-1].cumsum()
        rows_of_ends, tags_of_ends = self.ends_of(spans)
        tags[rows_of_ends] = tags_of_ends
        return tags

    def ends_of(self, spans: Spans) -> tuple[np.ndarray, np.ndarray]:
        """The rows of each span's first and last character, and their tags: two of [2, spans]."""
        starts, ends, labels = spans
        positions = np.where(ends - starts == 1, _SINGLE, [[_BEGIN], [_END]])
        return np.stack([starts, ends - 1]), self._tag(positions, labels)

    def decode(self, tags: np.ndarray) -> Spans:
        """The spans of a legal sequence [rows]."""
        inside = tags.nonzero()[0]
        positions, labels = np.divmod(tags[inside] - 1, self.num_labels)
        opens = (positions == _BEGIN) | (positions == _SINGLE)
        closes = (positions == _END) | (positions == _SINGLE)
        return Spans(inside[opens], inside[closes] + 1, labels[opens])

    def _tag(self, positions: np.ndarray | int, labels: np.ndarray) -> np.ndarray:
        return 1 + positions * self.num_labels + labels
