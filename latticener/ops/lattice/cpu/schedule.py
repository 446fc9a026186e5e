"""The order in which one thread visits a group of sentences, in one direction.

The sentences advance together, longest first, so that each step is a small matrix product. A
character's *slot* is its place in that order: step by step, then by the *rank* of its sentence.
"""

from typing import NamedTuple

import numpy as np

from latticener.ops.cpu.compiling import allocating, inline, kernel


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


@kernel
def sort_edges(leaves: np.ndarray, arrives: np.ndarray, rows: int) -> tuple[np.ndarray, ...]:
    """The fields of `Edges`, by a counting sort."""
    offsets = np.zeros(rows + 2, np.int64)
    for row in arrives:
        offsets[row + 2] += 1
    for row in range(rows):
        offsets[row + 2] += offsets[row + 1]
    words, distances = np.zeros(len(arrives), np.int64), np.zeros(len(arrives), np.int64)
    for word, row in enumerate(arrives):
        edge = offsets[row + 1]
        words[edge], distances[edge] = word, abs(row - leaves[word])
        offsets[row + 1] += 1
    return offsets[:-1], words, distances


@allocating
def plan(offsets: np.ndarray, group: np.ndarray, edges: Edges, direction: int) -> Schedule:
    """Lay out the sentences whose numbers are in `group`. They must come longest first."""
    num_slots = num_edges = 0
    for sentence in group:
        first, stop = offsets[sentence], offsets[sentence + 1]
        num_slots += stop - first
        num_edges += edges.offsets[stop] - edges.offsets[first]
    steps = np.zeros(offsets[group[0] + 1] - offsets[group[0]] + 1, np.int64)
    rows, own_offsets = np.zeros(num_slots, np.int64), np.zeros(num_slots + 1, np.int64)
    words, distances = np.zeros(num_edges, np.int64), np.zeros(num_edges, np.int64)

    slot = edge = most_words = 0
    memory = 2
    for step in range(len(steps) - 1):
        for sentence in group:
            first, stop = offsets[sentence], offsets[sentence + 1]
            if step >= stop - first:
                break
            row = rows[slot] = first + step if direction == 0 else stop - 1 - step
            for source in range(edges.offsets[row], edges.offsets[row + 1]):
                words[edge], distances[edge] = edges.words[source], edges.distances[source]
                memory = max(memory, distances[edge] + 1)
                edge += 1
            slot += 1
            own_offsets[slot] = edge
        steps[step + 1] = slot
        most_words = max(most_words, edge - own_offsets[steps[step]])
    own_edges = Edges(own_offsets, words, distances)
    return Schedule(steps, rows, own_edges, 1 - 2 * direction, len(group), most_words, memory)


@inline
def recent(schedule: Schedule, step: int, rank: int) -> int:
    """A state's row in a buffer that holds only the last `memory` steps."""
    return step % schedule.memory * schedule.sentences + rank
