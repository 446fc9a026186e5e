"""The fused recurrence on a CPU: deals a batch out to threads, and gathers what they give."""

from functools import reduce
from operator import iadd
from typing import Any, NamedTuple

import numpy as np

from latticener.ops.cpu.threads import in_parallel, thread_count
from latticener.ops.lattice.cpu.backward import backward
from latticener.ops.lattice.cpu.forward import forward
from latticener.ops.lattice.cpu.schedule import sort_edges
from latticener.ops.lattice.graph import Lattice

# Enough sentences to reuse each weight loaded, and few enough that a step stays in the cache.
_GROUP_SIZE = 48


class _Job(NamedTuple):
    direction: int
    group: np.ndarray


class Recurrence:
    """One batch. The arrays are the chars, the words and then each layer's `Parameters`."""

    def __init__(self, lattice: Lattice, *arrays: np.ndarray) -> None:
        self.lattice, self.chars, self.words, arrays = lattice, arrays[0], arrays[1], arrays[2:]
        layers = [(*arrays[i : i + 2], arrays[i + 2][None]) for i in range(0, len(arrays), 3)]
        self.parameters: list[Any] = [tuple(layers[i : i + 3]) for i in range(0, len(layers), 3)]
        self.directions, self.hidden = len(self.parameters), len(arrays[0])
        self.jobs = _deal(lattice.offsets, self.directions)
        self.tapes: list[Any] = []

    def forward(self, keep: bool) -> np.ndarray:
        lattice, rows = self.lattice, len(self.chars)
        edges = [sort_edges(*lattice.edges(d), rows) for d in range(self.directions)]
        states = np.empty((rows, self.directions, self.hidden), np.float32)

        def run(job: _Job) -> Any:
            d = job.direction
            words = self.words[d] if self.words.ndim == 3 else self.words
            batch = self.chars, words, lattice.offsets, edges[d]
            return forward(*batch, job.group, d, self.parameters[d], states, keep)

        self.tapes = in_parallel(run, self.jobs)
        return states.reshape(rows, -1)

    def backward(self, d_output: np.ndarray) -> list[np.ndarray]:
        """The gradients of the constructor's arrays."""
        if not self.tapes:  # An earlier backward pass through a retained graph used them up.
            self.forward(keep=True)
        tapes, self.tapes = self.tapes, []
        d_states = d_output.reshape(len(self.chars), self.directions, self.hidden)
        d_chars = np.empty((self.directions, *self.chars.shape), np.float32)
        d_words = np.empty((self.directions, *self.words.shape[-2:]), np.float32)

        def run(index: int) -> tuple[np.ndarray, ...]:
            d = self.jobs[index].direction
            return backward(tapes[index], d, self.parameters[d], d_states, d_chars[d], d_words[d])

        results = in_parallel(run, range(len(tapes)))
        gradients = [
            reduce(iadd, d_chars),
            d_words if self.words.ndim == 3 else reduce(iadd, d_words),
        ]
        for direction in range(self.directions):
            for shares in zip(*results[direction :: self.directions], strict=True):
                total = reduce(iadd, shares)
                gradients += total[: self.hidden], total[self.hidden : -1], total[-1]
        return gradients


def _deal(offsets: np.ndarray, directions: int) -> list[_Job]:
    """Deal the sentences like cards, longest first, so that the groups have equal work."""
    order = (offsets[:-1] - offsets[1:]).argsort(kind="stable")
    for_threads = -(-thread_count() // directions)
    rounds = -(-len(order) // (for_threads * _GROUP_SIZE))
    groups = min(len(order), for_threads * rounds)
    return [_Job(d, order[i::groups].copy()) for i in range(groups) for d in range(directions)]
