"""The fused recurrence on a CPU: deals a batch out to threads, and gathers what they give.

A job is a call or two of a kernel, and nearly all else is prepared before the threads start.
Otherwise they would spend their time passing the GIL about.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from itertools import product
from operator import iadd

import numpy as np

from latticener.ops.cpu.compiling import kernel
from latticener.ops.cpu.matmul import empty_panels, pack, panels
from latticener.ops.cpu.memory import matrix
from latticener.ops.cpu.threads import in_parallel, thread_count
from latticener.ops.lattice.cpu.backward import backward, new_workspace
from latticener.ops.lattice.cpu.forward import (
    Packed,
    Parameters,
    Tape,
    edge_shares,
    forward,
    new_tape,
    read,
)
from latticener.ops.lattice.cpu.layers import Folded
from latticener.ops.lattice.cpu.schedule import Schedule, deal, longest_first, plan, sort_edges
from latticener.ops.lattice.graph import Lattice


def packed(layers: Sequence[Sequence[np.ndarray]], bits: int) -> Packed:
    """From each layer's weight_hh [hidden, out], weight_ih [in, out] and bias [out]."""
    return tuple(panels(hh, ih, bias[None], bits=bits) for hh, ih, bias in layers)


def scan(
    lattice: Lattice,
    chars: np.ndarray,
    folded: Sequence[Folded],
    words: Sequence[np.ndarray],
    weights: Callable[[int], Packed],
    states: np.ndarray,
) -> None:
    """Fill `states` [rows or more, directions * hidden], and keep nothing for a backward pass.

    Args:
        folded, words, weights: each direction's.
    """
    order, hands = longest_first(lattice.offsets), _hands(len(folded))

    def run(job: tuple[int, int]) -> None:
        hand, d = job
        graph = lattice.offsets, order[hand::hands].copy(), *lattice.edges(d), d
        read(*graph, chars, folded[d], words[d], weights(d), _of_direction(states, d, len(folded)))

    in_parallel(run, list(product(range(min(hands, len(order))), range(len(folded)))))


def word_shares(
    lattice: Lattice,
    chars: np.ndarray,
    folded: Sequence[Folded],
    words: Sequence[np.ndarray],
    weights: Sequence[Packed],
) -> np.ndarray:
    """Each word's share of the cell that it arrives at, in each direction: [words, 2]."""
    hidden, shares = folded[0].gates.shape[1] // 4, np.zeros((lattice.num_words, 2), np.float32)
    h = matrix(len(chars), hidden)
    for d, tape in _tapes(lattice, 2, chars.shape[1], words[0].shape[1], hidden):
        forward(tape, chars, folded[d], words[d], weights[d], h)
        shares[tape.schedule.edges.words, d] = edge_shares(tape)
    return shares


class Recurrence:
    """One batch, with weights that are not packed, since they change at every step.

    The arrays are the chars, the words, and then for each direction the layers that `packed` takes.
    """

    def __init__(self, lattice: Lattice, *arrays: np.ndarray) -> None:
        self.lattice, self.chars, self.words, arrays = lattice, arrays[0], arrays[1], arrays[2:]
        layers = [(*arrays[i : i + 2], arrays[i + 2][None]) for i in range(0, len(arrays), 3)]
        self.parameters = [tuple(layers[i : i + 3]) for i in range(0, len(layers), 3)]
        self.directions, self.hidden = len(self.parameters), len(arrays[0])
        self.tapes: list[tuple[int, Tape]] = []

    def read(self) -> np.ndarray:
        """The states, [rows, directions * hidden]."""
        states, folded, words = self._inputs()
        scan(self.lattice, self.chars, folded, words, self._packed, states)
        return states[:-1]

    def forward(self) -> np.ndarray:
        """The same, and it keeps the tapes."""
        states, folded, words = self._inputs()
        sizes = self.chars.shape[1], self.words.shape[-1], self.hidden
        self.tapes = _tapes(self.lattice, self.directions, *sizes)

        def run(job: tuple[int, Tape]) -> None:
            d, tape = job
            h = _of_direction(states, d, self.directions)
            forward(tape, self.chars, folded[d], words[d], self._packed(d), h)

        in_parallel(run, self.tapes)
        return states[:-1]

    def backward(self, d_output: np.ndarray) -> list[np.ndarray]:
        """The gradients of the constructor's arrays."""
        if not self.tapes:  # An earlier backward pass through a retained graph used them up.
            self.forward()
        tapes, self.tapes = self.tapes, []
        d_states = d_output.reshape(len(self.chars), self.directions, self.hidden)
        d_chars = np.empty((self.directions, *self.chars.shape), np.float32)
        d_words = np.empty((self.directions, *self.words.shape[-2:]), np.float32)
        workspaces = [new_workspace(tape) for _, tape in tapes]
        calls = [
            (self.parameters[d], tape, workspace, d_states, d_chars[d], d_words[d])
            for (d, tape), workspace in zip(tapes, workspaces, strict=True)
        ]
        in_parallel(lambda call: backward(*call), calls)

        gradients = [
            reduce(iadd, d_chars),
            d_words if self.words.ndim == 3 else reduce(iadd, d_words),
        ]
        for d in range(self.directions):
            groups = (workspace.d_parameters for workspace in workspaces[d :: self.directions])
            for shares in zip(*groups, strict=True):
                total = reduce(iadd, shares)
                gradients += total[: self.hidden], total[self.hidden : -1], total[-1]
        return gradients

    def _inputs(self) -> tuple[np.ndarray, list[Folded], list[np.ndarray]]:
        rows, count = len(self.chars), self.directions
        words = list(self.words) if self.words.ndim == 3 else [self.words] * count
        states = np.empty((rows + 1, count * self.hidden), np.float32)  # Never a single row
        return states, [Folded.nothing(rows, self.hidden)] * count, words

    def _packed(self, direction: int) -> Packed:
        """Each job makes its own, so that they lie in the cache of the core that reads them."""
        layers = self.parameters[direction]
        weights = tuple(empty_panels(len(hh) + len(ih) + 1, hh.shape[1]) for hh, ih, _ in layers)
        _pack_each(layers, weights)
        return weights


@kernel
def _pack_each(parameters: Parameters, weights: Packed) -> None:
    for layer in range(len(weights)):
        pack(parameters[layer], weights[layer])


def _hands(directions: int) -> int:
    """How many threads each direction has."""
    return -(-thread_count() // directions)


def _of_direction(states: np.ndarray, direction: int, directions: int) -> np.ndarray:
    hidden = states.shape[1] // directions
    return states[:, direction * hidden : (direction + 1) * hidden]


def _tapes(
    lattice: Lattice, directions: int, char_size: int, word_size: int, hidden: int
) -> list[tuple[int, Tape]]:
    """A direction and a tape for each group of sentences in each direction. Those take turns."""
    plans = _plans(lattice, directions, _hands(directions))
    return [(d, new_tape(own, char_size, word_size, hidden, keep=True)) for d, own in plans]


@lru_cache(maxsize=1)  # Each layer reads the same lattice.
def _plans(lattice: Lattice, directions: int, hands: int) -> list[tuple[int, Schedule]]:
    edges = [sort_edges(*lattice.edges(d), lattice.num_chars) for d in range(directions)]
    groups = product(deal(lattice.offsets, hands), range(directions))
    return [(d, plan(lattice.offsets, group, edges[d], d)) for group, d in groups]
