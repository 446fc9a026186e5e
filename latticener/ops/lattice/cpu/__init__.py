"""The fused recurrence on a CPU: deals a batch out to threads, and gathers what they give.

Each job is one call of a kernel, prepared before the threads start. Otherwise they would spend
their time passing the GIL about.
"""

from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import product
from operator import iadd

import numpy as np

from latticener.ops.cpu.matmul import empty_panels, panels
from latticener.ops.cpu.threads import in_parallel, thread_count
from latticener.ops.lattice.cpu.backward import backward, new_workspace
from latticener.ops.lattice.cpu.forward import (
    Packed,
    Tape,
    forward,
    new_tape,
    pack_and_forward,
    weight_shapes,
)
from latticener.ops.lattice.cpu.layers import Folded
from latticener.ops.lattice.cpu.schedule import Schedule, deal, plan, sort_edges
from latticener.ops.lattice.graph import Lattice


def packed(layers: Sequence[Sequence[np.ndarray]], bits: int) -> Packed:
    """From each layer's weight_hh [hidden, out], weight_ih [in, out] and bias [out]."""
    return tuple(panels(hh, ih, bias[None], bits=bits) for hh, ih, bias in layers)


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
    hidden = folded[0].gates.shape[1] // 4
    states = np.empty((len(chars), len(weights), hidden), np.float32)
    jobs = _jobs(lattice, chars, words, states, keep)
    calls = [(tape, chars, folded[d], _of_direction(words, d), weights[d]) for d, tape in jobs]
    in_parallel(lambda call: forward(*call, states), calls)
    return states.reshape(len(chars), -1), [tape for _, tape in jobs if keep]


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

    def forward(self, keep: bool) -> np.ndarray:
        rows, hidden = len(self.chars), self.hidden
        states = np.empty((rows, self.directions, hidden), np.float32)
        folded = Folded.nothing(rows, hidden)
        tapes = _jobs(self.lattice, self.chars, self.words, states, keep)

        def run(job: tuple[int, Tape]) -> None:
            d, tape = job
            # Made here, so that there are only as many copies of the weights as threads.
            weights = tuple(empty_panels(*shape) for shape in weight_shapes(tape))
            words = _of_direction(self.words, d)
            pack_and_forward(self.parameters[d], tape, self.chars, folded, words, weights, states)

        in_parallel(run, tapes)
        self.tapes = tapes if keep else []
        return states.reshape(rows, -1)

    def backward(self, d_output: np.ndarray) -> list[np.ndarray]:
        """The gradients of the constructor's arrays."""
        if not self.tapes:  # An earlier backward pass through a retained graph used them up.
            self.forward(keep=True)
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


def _jobs(
    lattice: Lattice, chars: np.ndarray, words: np.ndarray, states: np.ndarray, keep: bool
) -> list[tuple[int, Tape]]:
    """A tape for each group of sentences in each direction of `states`. Directions take turns."""
    _, directions, hidden = states.shape
    plans = _plans(lattice, directions, -(-thread_count() // directions))
    sizes = chars.shape[1], words.shape[-1], hidden
    return [(number % directions, new_tape(own, *sizes, keep)) for number, own in enumerate(plans)]


@lru_cache(maxsize=1)  # Each layer reads the same lattice.
def _plans(lattice: Lattice, directions: int, hands: int) -> list[Schedule]:
    edges = [sort_edges(*lattice.edges(d), lattice.num_chars) for d in range(directions)]
    groups = product(deal(lattice.offsets, hands), range(directions))
    return [plan(lattice.offsets, group, edges[d], d) for group, d in groups]


def _of_direction(words: np.ndarray, direction: int) -> np.ndarray:
    return words[direction] if words.ndim == 3 else words
