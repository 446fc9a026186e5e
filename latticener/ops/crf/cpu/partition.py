"""log Z and its gradients, shared out among threads."""

from collections.abc import Callable
from itertools import pairwise
from typing import TypeVar

import numpy as np

from latticener.ops.cpu.threads import in_parallel, thread_count
from latticener.ops.crf.chain import Chain
from latticener.ops.crf.cpu import kernels

Result = TypeVar("Result")

# Fewer rows than this take less time than waking a thread.
_ROWS_PER_THREAD = 400


def share_out(offsets: np.ndarray) -> list[tuple[np.ndarray, slice]]:
    """Each thread's offsets and run of sentences, with about as many rows as the others."""
    rows = int(offsets[-1])
    threads = max(1, min(thread_count(), rows // _ROWS_PER_THREAD))
    cuts = offsets.searchsorted([rows * thread // threads for thread in range(threads)]).tolist()
    return [(offsets[a : b + 1], slice(a, b)) for a, b in pairwise([*cuts, len(offsets) - 1])]


class Partition:
    """The sum over every tagging of a packed batch. `emissions` [rows, tags] is contiguous float32.

    Attributes:
        log_z: [sentences].
    """

    def __init__(self, emissions: np.ndarray, offsets: np.ndarray, chain: Chain) -> None:
        self._emissions, self._offsets, self._table = emissions, offsets, kernels.Table.of(chain)
        self._incoming = np.empty((len(emissions), len(self._table.start)), np.float32)
        self.log_z = np.zeros(len(offsets) - 1, np.float32)
        self._share_out(self._forward)

    def gradients(self, d_log_z: np.ndarray) -> tuple[np.ndarray, ...]:
        """Those of the emissions, which are the marginals times `d_log_z`, and of the chain."""
        d_emissions, table = np.empty_like(self._emissions), self._table

        def run(offsets: np.ndarray, own: slice) -> np.ndarray:
            d_transitions = np.zeros_like(table.transitions)
            scratch = np.zeros((3, len(table.start)), np.float32)
            batch = table, self._emissions, offsets, self._incoming
            kernels.backward(*batch, d_log_z[own], d_emissions, d_transitions, scratch)
            return d_transitions[:, : len(d_transitions)]

        d_transitions = np.sum(self._share_out(run), axis=0)
        starts, stops = self._offsets[:-1], self._offsets[1:]
        firsts, lasts = starts[starts < stops], stops[starts < stops] - 1
        d_start, d_end = d_emissions[firsts].sum(axis=0), d_emissions[lasts].sum(axis=0)
        return d_emissions, d_start, d_transitions, d_end

    def _forward(self, offsets: np.ndarray, own: slice) -> None:
        batch = self._table, self._emissions, offsets, self._incoming
        kernels.forward(*batch, self.log_z[own], np.zeros_like(self._table.start))

    def _share_out(self, run: Callable[[np.ndarray, slice], Result]) -> list[Result]:
        return in_parallel(lambda own: run(*own), share_out(self._offsets))
