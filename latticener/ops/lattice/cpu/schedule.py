"""The order in which one thread visits a group of sentences, in one direction.

The sentences advance together, longest first, so that each step is a small matrix product. A
character's *slot* is its place in that order: step by step, then by the *rank* of its sentence.
"""

from typing import NamedTuple

import numpy as np

from latticener.ops.cpu.compiling import inline, kernel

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
        sentences: how many advance together at the first step.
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


def sort_edges(leaves: np.ndarray, arrives: np.ndarray, rows: int) -> Edges:
    offsets = np.zeros(rows + 1, np.int64)
    np.bincount(arrives, minlength=rows).cumsum(out=offsets[1:])
    words = arrives.argsort(kind="stable")
    return Edges(offsets, words, np.abs(arrives - leaves)[words])


def deal(offsets: np.ndarray, hands: int) -> list[np.ndarray]:
    """Deal the sentences like cards, longest first, into a multiple of `hands` of equal groups."""
    order = (offsets[:-1] - offsets[1:]).argsort(kind="stable")
    groups = min(len(order), hands * -(-len(order) // (hands * _GROUP_SIZE)))
    return [order[first::groups] for first in range(groups)]


def plan(offsets: np.ndarray, group: np.ndarray, edges: Edges, direction: int) -> Schedule:
    """Lay out the sentences whose numbers are in `group`. They must come longest first."""
    firsts, stops, stride = offsets[group], offsets[group + 1], 1 - 2 * direction
    lengths, words = stops - firsts, (edges.offsets[stops] - edges.offsets[firsts]).sum()
    steps, rows = np.zeros(lengths[0] + 1, np.int64), np.empty(lengths.sum(), np.int64)
    own = Edges(np.zeros(len(rows) + 1, np.int64), *np.empty((2, words), np.int64))
    origins = stops - 1 if direction else firsts
    most_words, memory = _fill_slots(origins, lengths, stride, edges, steps, rows, own)
    return Schedule(steps, rows, own, stride, len(group), most_words, memory)


@kernel
def _fill_slots(
    origins: np.ndarray,
    lengths: np.ndarray,
    stride: int,
    edges: Edges,
    steps: np.ndarray,
    rows: np.ndarray,
    own: Edges,
) -> tuple[int, int]:
    slot = edge = most_words = 0
    memory = 2
    for step in range(len(steps) - 1):
        for rank in range(len(lengths)):
            if step >= lengths[rank]:
                break
            row = rows[slot] = origins[rank] + stride * step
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
