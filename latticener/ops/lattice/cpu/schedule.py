"""The order in which one thread visits a group of sentences, in one direction.

The sentences advance together, longest first, so that each step is a small matrix product. A
character's *slot* is its place in that order: step by step, then by the *rank* of its sentence.
"""

from typing import NamedTuple

import numpy as np

from latticener.ops.cpu.compiling import either, inline, kernel
from latticener.ops.cpu.memory import Heap, integers

# Enough sentences to reuse each weight loaded, and few enough that a step stays in the cache.
_GROUP_SIZE = 48


class Edges(NamedTuple):
    """The words of a batch, by the row at which they arrive.

    Attributes:
        offsets: [rows + 1]. Row `r` has the edges `offsets[r]:offsets[r + 1]`.
        words: [words], each edge's row in the word embeddings.
        distances: [words], the number of steps since it left.
    """

    offsets: np.ndarray
    words: np.ndarray
    distances: np.ndarray


class Schedule(NamedTuple):
    """A group's characters and words, in the order of their slots.

    Attributes:
        steps: [steps + 1]. Step `t` has the slots `steps[t]:steps[t + 1]`.
        rows: [slots], each slot's row in the batch.
        edges: as for the batch, but by slot.
        stride: from a row to the next one read, 1 or -1.
        sentences: how many the group has, empty ones included.
        most_words: the most words that arrive in one step.
        memory: the number of steps whose states a word may still need, this one included.
    """

    steps: np.ndarray
    rows: np.ndarray
    edges: Edges
    stride: int
    sentences: int
    most_words: int
    memory: int


@either
def sort_edges(leaves: np.ndarray, arrives: np.ndarray, rows: int, heap: Heap = None) -> Edges:
    edges = _no_edges(rows, len(leaves), heap)
    _counting_sort(leaves, arrives, edges)
    return edges


@either
def _no_edges(rows: int, words: int, heap: Heap) -> Edges:
    return Edges(integers(rows + 1, heap), integers(words, heap), integers(words, heap))


@kernel
def _counting_sort(leaves: np.ndarray, arrives: np.ndarray, edges: Edges) -> None:
    for row in arrives:
        edges.offsets[row] += 1
    for row in range(1, len(edges.offsets)):
        edges.offsets[row] += edges.offsets[row - 1]
    for word in range(len(arrives) - 1, -1, -1):
        edge = edges.offsets[arrives[word]] = edges.offsets[arrives[word]] - 1
        edges.words[edge], edges.distances[edge] = word, abs(arrives[word] - leaves[word])


def longest_first(offsets: np.ndarray) -> np.ndarray:
    return (offsets[:-1] - offsets[1:]).argsort(kind="stable")


@either
def count_groups(sentences: int, hands: int) -> int:
    """Enough for each of `hands` to get as many as the others."""
    return min(sentences, hands * -(-sentences // (hands * _GROUP_SIZE)))


def deal(offsets: np.ndarray, hands: int) -> list[np.ndarray]:
    """Deal the sentences like cards, longest first, into equal groups."""
    order, groups = longest_first(offsets), count_groups(len(offsets) - 1, hands)
    return [order[first::groups].copy() for first in range(groups)]


@either
def plan(
    offsets: np.ndarray, group: np.ndarray, edges: Edges, direction: int, heap: Heap = None
) -> Schedule:
    """Lay out the sentences whose numbers are in `group`. They must come longest first."""
    longest, slots, words = _measure(offsets, group, edges.offsets)
    steps, rows = integers(longest + 1, heap), integers(slots, heap)
    own = _no_edges(slots, words, heap)
    most_words, memory = _fill_slots(offsets, group, direction, edges, steps, rows, own)
    return Schedule(steps, rows, own, 1 - 2 * direction, len(group), most_words, memory)


@kernel
def _measure(offsets: np.ndarray, group: np.ndarray, edges: np.ndarray) -> tuple[int, int, int]:
    rows = words = 0
    for sentence in group:
        first, stop = offsets[sentence], offsets[sentence + 1]
        rows, words = rows + stop - first, words + edges[stop] - edges[first]
    return offsets[group[0] + 1] - offsets[group[0]], rows, words


@kernel
def _fill_slots(
    offsets: np.ndarray,
    group: np.ndarray,
    direction: int,
    edges: Edges,
    steps: np.ndarray,
    rows: np.ndarray,
    own: Edges,
) -> tuple[int, int]:
    slot = edge = most_words = 0
    memory = 2
    for step in range(len(steps) - 1):
        for sentence in group:
            first, stop = offsets[sentence], offsets[sentence + 1]
            if step >= stop - first:
                break
            row = rows[slot] = stop - 1 - step if direction else first + step
            for source in range(edges.offsets[row], edges.offsets[row + 1]):
                own.words[edge], own.distances[edge] = edges.words[source], edges.distances[source]
                memory = max(memory, edges.distances[source] + 1)
                edge += 1
            slot += 1
            own.offsets[slot] = edge
        steps[step + 1] = slot
        most_words = max(most_words, edge - own.offsets[steps[step]])
    return most_words, memory


@inline
def recent(schedule: Schedule, step: int, rank: int) -> int:
    """A state's row in a buffer that holds only the last `memory` steps."""
    return step % schedule.memory * schedule.sentences + rank


@inline
def direction_of(schedule: Schedule) -> int:
    return (1 - schedule.stride) // 2
