"""The head's own BIOES tags, to and from spans of rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from latticener.ops.cpu.compiling import kernel
from latticener.ops.packing import Spans

# In this order the tags that may follow any one tag lie together, which the kernels exploit.
_POSITIONS = "BSIE"
_BEGIN, _SINGLE, _INSIDE, _END = range(4)


class Bonus(NamedTuple):
    """The log-odds with which a typed name starts.

    Attributes:
        for_own_type: half at its first character, and half at its last.
        against_others: for an entity of another type that ends where it does.
        against_parts: for an entity of its own type that begins or ends inside it.
    """

    for_own_type: float
    against_others: float
    against_parts: float


@dataclass(frozen=True)
class TagSet:
    """Tag 0 is outside, and then come each position's tags for all of `num_labels` types."""

    num_labels: int

    def __len__(self) -> int:
        return 1 + len(_POSITIONS) * self.num_labels

    def names(self) -> list[str]:
        return ["O", *(f"{p}-{label}" for p in _POSITIONS for label in range(self.num_labels))]

    @property
    def opening(self) -> np.ndarray:
        """Whether each tag is the first of an entity, [tags]."""
        return np.isin((np.arange(len(self)) - 1) // self.num_labels, (_BEGIN, _SINGLE))

    def costs(self, tags: np.ndarray, further: np.ndarray) -> np.ndarray:
        """[rows, tags] that allow only `tags` [rows] in their entities, and charge for others.

        Args:
            further: [rows, labels], the cost of one more entity that opens there.
        """
        every, known = np.arange(len(self)), tags[:, None] > 0
        wrong = known & (tags[:, None] != every)
        costs = np.zeros(wrong.shape, np.float32)
        for position in _BEGIN, _SINGLE:
            costs[:, self._tag(position, np.arange(self.num_labels))] = np.where(known, 0, further)
        costs[wrong] = np.inf
        return costs

    def forbid(self, emissions: np.ndarray, edges: np.ndarray, insides: np.ndarray) -> None:
        """Let no entity in `emissions` [rows, tags] begin or end at some rows, or hold others."""
        first_inside = self._tag(_INSIDE, np.array(0))
        emissions[edges, 1:first_inside] = -np.inf
        emissions[edges, first_inside + self.num_labels :] = -np.inf
        emissions[insides, 1:] = -np.inf

    def keep_only(self, marginals: np.ndarray, wanted: np.ndarray) -> None:
        """Move the probability [rows, tags] of the types that are not `wanted` to the outside."""
        others = 1 + np.flatnonzero(~np.tile(wanted, len(_POSITIONS)))
        marginals[:, 0] += marginals[:, others].sum(axis=1)
        marginals[:, others] = 0

    def by_type(self, marginals: np.ndarray) -> np.ndarray:
        """Sum [rows, tags] to [rows, labels]."""
        return marginals[:, 1:].reshape(-1, len(_POSITIONS), self.num_labels).sum(axis=1)

    def encode(self, spans: Spans, rows: int) -> np.ndarray:
        """Tag [rows], given spans that do not overlap."""
        starts, ends, labels = spans
        steps = np.zeros(rows + 1, np.int64)
        steps[starts] += self._tag(_INSIDE, labels)
        steps[ends] -= self._tag(_INSIDE, labels)
        tags = steps[:-1].cumsum()
        tags[starts], tags[ends - 1] = self._edge_tags(spans)
        return tags

    def favouring(self, spans: Spans, rows: int, bonus: Bonus) -> np.ndarray:
        """What to add to the emissions [rows, tags]. Spans that share an edge do not add up."""
        (starts, ends, labels), (opening, closing) = spans, self._edge_tags(spans)
        scores = np.zeros((rows, len(self)), np.float32)
        sizes = np.maximum(ends - starts - 2, 0)
        inside = np.arange(sizes.sum()) + (starts + 1 + sizes - sizes.cumsum()).repeat(sizes)
        edges = self._tag(np.array([[_BEGIN], [_END]]), labels.repeat(sizes))
        scores[inside, edges] = -bonus.against_parts
        every_type = (closing - labels)[:, None] + np.arange(self.num_labels)
        scores[ends[:, None] - 1, every_type] = -bonus.against_others
        own = bonus.for_own_type / np.minimum(ends - starts, 2)
        scores[starts, opening] = scores[ends - 1, closing] = own
        return scores

    def decode(self, tags: np.ndarray) -> Spans:
        """The spans of a legal sequence [rows]."""
        spans = np.empty((3, len(tags)), np.int64)
        count = _read_spans(tags, self.num_labels, spans)
        return Spans(spans[0, :count], spans[1, :count], spans[2, :count])

    def _edge_tags(self, spans: Spans) -> np.ndarray:
        """The tags of each span's first and last character, [2, spans]."""
        positions = np.where(spans.ends - spans.starts == 1, _SINGLE, [[_BEGIN], [_END]])
        return self._tag(positions, spans.labels)

    def _tag(self, positions: np.ndarray | int, labels: np.ndarray) -> np.ndarray:
        return 1 + positions * self.num_labels + labels


@kernel
def _read_spans(tags: np.ndarray, num_labels: int, spans: np.ndarray) -> int:
    count = start = 0
    for row, tag in enumerate(tags):
        position, label = divmod(tag - 1, num_labels) if tag else (_INSIDE, 0)
        if position in (_BEGIN, _SINGLE):
            start = row
        if position in (_END, _SINGLE):
            spans[0, count], spans[1, count], spans[2, count] = start, row + 1, label
            count += 1
    return count
