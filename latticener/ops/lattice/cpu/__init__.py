"""The fused recurrence on a CPU: deals a batch out to threads, and gathers what they give."""

from collections.abc import Sequence
from functools import reduce
from itertools import product
from operator import iadd

import numpy as np

from latticener.ops.cpu.matmul import panels, transposed_panels
from latticener.ops.cpu.threads import in_parallel, thread_count
from latticener.ops.lattice.cpu.backward import backward
from latticener.ops.lattice.cpu.forward import Packed, Tape, forward, new_tape
from latticener.ops.lattice.cpu.layers import Folded
from latticener.ops.lattice.cpu.schedule import deal, plan, sort_edges
from latticener.ops.lattice.graph import Lattice

# For each of a direction's three layers: weight_hh [hidden, out], weight_ih [in, out], bias [out].
Parameters = Sequence[Sequence[np.ndarray]]


def packed(parameters: Parameters) -> Packed:
    return tuple(panels(hh, ih, bias[None]) for hh, ih, bias in parameters)


def scan(
    lattice: Lattice,
    chars: np.ndarray,
    folded: Sequence[Folded],
    words: np.ndarray,
    weights: Sequence[Packed],
    keep: bool,
) -> tuple[np.ndarray, list[Tape]]:
    """The states [rows, directions * hidden], and if asked to `keep` them, the tapes.

    Args:
        words: [words, size], or [directions, words, size].
        folded, weights: one for each direction. The tapes take turns in that order too.
    """
    rows, hidden, directions = len(chars), folded[0].gates.shape[1] // 4, range(len(weights))
    edges = [sort_edges(*lattice.edges(direction), rows) for direction in directions]
    states = np.empty((rows, len(directions), hidden), np.float32)

    # All the Python comes first, or the threads would spend their time passing the GIL about.
    calls = []
    for group, d in product(deal(lattice.offsets, -(-thread_count() // len(weights))), directions):
        tape = new_tape(plan(lattice.offsets, group, edges[d], d), weights[d], hidden, keep)
        calls.append((tape, chars, folded[d], words[d] if words.ndim == 3 else words, weights[d]))
    in_parallel(lambda call: forward(*call, states), calls)
    return states.reshape(rows, -1), [tape for tape, *_ in calls if keep]


class Recurrence:
    """One batch. The arrays are the chars, the words and then each direction's `Parameters`."""

    def __init__(self, lattice: Lattice, *arrays: np.ndarray) -> None:
        self.lattice, self.chars, self.words, arrays = lattice, arrays[0], arrays[1], arrays[2:]
        layers = [arrays[i : i + 3] for i in range(0, len(arrays), 3)]
        self.parameters = [layers[i : i + 3] for i in range(0, len(layers), 3)]
        self.directions, self.hidden = len(self.parameters), len(arrays[0])
        self.tapes: list[Tape] = []

    def forward(self, keep: bool) -> np.ndarray:
        folded = [Folded.nothing(len(self.chars), self.hidden)] * self.directions
        weights = list(map(packed, self.parameters))
        states, self.tapes = scan(self.lattice, self.chars, folded, self.words, weights, keep)
        return states

    def backward(self, d_output: np.ndarray) -> list[np.ndarray]:
        """The gradients of the constructor's arrays."""
        if not self.tapes:  # An earlier backward pass through a retained graph used them up.
            self.forward(keep=True)
        tapes, self.tapes = self.tapes, []
        d_states = d_output.reshape(len(self.chars), self.directions, self.hidden)
        d_chars = np.empty((self.directions, *self.chars.shape), np.float32)
        d_words = np.empty((self.directions, *self.words.shape[-2:]), np.float32)
        transposed = list(map(_transposed, self.parameters))

        def run(index: int) -> tuple[np.ndarray, ...]:
            d = index % self.directions
            return backward(tapes[index], transposed[d], d_states, d_chars[d], d_words[d])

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


def _transposed(parameters: Parameters) -> Packed:
    return tuple(transposed_panels(hh, ih) for hh, ih, _ in parameters)
