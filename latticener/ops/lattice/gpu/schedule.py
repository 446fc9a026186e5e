"""The order of the kernels' work, planned on the host so that nothing waits for the device.

A *node* is a character read in one direction, numbered `row * directions + direction`. An *edge*
is a word read in one direction, numbered `direction * words + word`. A *lane* holds one sentence,
and a program advances a group of neighbouring lanes in step.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from latticener.ops.lattice.graph import Lattice
from latticener.ops.tensors import to_device


class Schedule(NamedTuple):
    """Indices on the device. All are int64, so no address that is made from them can overflow.

    Attributes:
        starts: [lanes], the first row of each lane's sentence.
        lengths: [lanes], longest first, so that the lanes of a group finish together. Empty lanes
            fill up the last group.
        arrivals: [nodes + 1]. Node `n` is the end of `edges[arrivals[n]:arrivals[n + 1]]`.
        edges: [edges].
        sources: [edges], the node that each of `edges` leaves from.
    """

    starts: Tensor
    lengths: Tensor
    arrivals: Tensor
    edges: Tensor
    sources: Tensor


def plan(lattice: Lattice, directions: int, group: int, device: torch.device) -> Schedule:
    lengths = np.diff(lattice.offsets)
    longest_first = np.argsort(-lengths, kind="stable")
    empty_lanes = np.zeros(-len(lengths) % group, np.int64)
    starts = np.concatenate([lattice.offsets[longest_first], empty_lanes])
    lengths = np.concatenate([lengths[longest_first], empty_lanes])

    sources, targets = np.hstack(
        [np.array(lattice.edges(d), np.int64) * directions + d for d in range(directions)]
    )
    edges = np.argsort(targets, kind="stable")
    arrivals = np.bincount(targets + 1, minlength=lattice.num_chars * directions + 1).cumsum()
    return Schedule(*_send_together([starts, lengths, arrivals, edges, sources[edges]], device))


def _send_together(arrays: list[np.ndarray], device: torch.device) -> list[Tensor]:
    """One copy for all. Each lands on a 16-byte boundary, or Triton would compile once more."""
    pieces = [piece for array in arrays for piece in (array, np.zeros(len(array) % 2, np.int64))]
    joined = to_device(np.concatenate(pieces, dtype=np.int64), device)
    return list(joined.split([len(piece) for piece in pieces])[::2])
