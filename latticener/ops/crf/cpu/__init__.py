"""The fused CRF on a CPU. It also decodes for every other backend."""

from collections.abc import Callable
from itertools import pairwise
from typing import TypeVar

import numpy as np

from latticener.ops.cpu.threads import in_parallel, thread_count
from latticener.ops.crf.chain import Chain
from latticener.ops.crf.cpu import kernels

Result = TypeVar("Result")
_Run = tuple[np.ndarray, np.ndarray, kernels.Arrays]  # emissions, offsets and chain

# Fewer rows than this take less time than waking a thread.
_ROWS_PER_THREAD = 400
# Keeps the odds finite where the kernels have rounded a probability to 0.
_NEVER = 1e-30


class Trellis:
    """Every tagging of a packed batch, on the host.

    Attributes:
        emissions: [rows, tags], contiguous float32 like the chain.
        offsets: [sentences + 1].
    """

    def __init__(self, emissions: np.ndarray, offsets: np.ndarray, chain: Chain) -> None:
        self.emissions, self.offsets, self.chain = emissions, offsets, chain
        rows, tags = emissions.shape
        self._incoming = np.empty((rows, kernels.padded_width(tags)), np.float32)

    def best_path(self) -> np.ndarray:
        """The best tag for each row, [rows]."""
        path, scratch = np.empty(len(self.emissions), np.int64), np.empty_like(self._incoming)
        self._share_out(lambda batch, _: kernels.viterbi(*batch, scratch, path))
        return path

    def log_partition(self) -> np.ndarray:
        """log Z, [sentences]."""
        log_z = np.zeros(len(self.offsets) - 1, np.float32)
        self._share_out(lambda batch, own: kernels.forward(*batch, self._incoming, log_z[own]))
        return log_z

    def forward_scores(self) -> np.ndarray:
        """The log-sum over the paths that end in each tag, [rows, tags], less a constant a row."""
        self.log_partition()
        return self._incoming[:, : self.emissions.shape[1]] + self.emissions

    def gradients(self, d_log_z: np.ndarray) -> tuple[np.ndarray, ...]:
        """After `log_partition`: the gradients of the emissions, then of the chain's fields."""
        d_emissions, d_transitions = self._backward(d_log_z)
        starts, stops = self.offsets[:-1], self.offsets[1:]
        firsts, lasts = starts[starts < stops], stops[starts < stops] - 1
        d_start, d_end = d_emissions[firsts].sum(axis=0), d_emissions[lasts].sum(axis=0)
        return d_emissions, d_start, np.sum(d_transitions, axis=0), d_end

    def marginals(self) -> np.ndarray:
        """The probability of each tag, [rows, tags]."""
        return self._backward(np.ones_like(self.log_partition()))[0]

    def span_log_odds(self, path: np.ndarray, spans: np.ndarray) -> np.ndarray:
        """For half-open spans of rows [spans, 2], the log-odds that all agree with `path`."""
        last = spans[:, 1] - 1
        marginals = self.marginals()[last].astype(np.float64) + _NEVER
        own = np.arange(marginals.shape[1]) == path[last, None]
        given_last = kernels.stretch_scores(
            self.emissions, tuple(self.chain), self._incoming, path, spans
        )
        log_probabilities = given_last - np.log1p(
            marginals.sum(axis=1, where=~own) / marginals[own]
        )
        return log_probabilities - np.log(-np.expm1(log_probabilities))

    def _backward(self, d_log_z: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
        """The gradient of the emissions, and each thread's share of the transitions'."""
        d_emissions = np.empty_like(self.emissions)
        return d_emissions, self._share_out(
            lambda batch, own: kernels.backward(*batch, self._incoming, d_log_z[own], d_emissions)
        )

    def _share_out(self, run: Callable[[_Run, slice], Result]) -> list[Result]:
        """Give each thread a run of sentences, with about as many rows as the others."""
        offsets, rows = self.offsets, len(self.emissions)
        threads = min(thread_count(), rows // _ROWS_PER_THREAD)
        if threads < 2:
            return [run((self.emissions, offsets, tuple(self.chain)), slice(None))]
        cuts = offsets.searchsorted([rows * thread // threads for thread in range(threads)])

        def job(bounds: tuple[int, int]) -> Result:
            first, stop = bounds
            return run(
                (self.emissions, offsets[first : stop + 1], tuple(self.chain)), slice(*bounds)
            )

        return in_parallel(job, list(pairwise([*cuts, len(offsets) - 1])))
