"""What each character gives an encoder's gates, worked out when a text first has it."""

import os
import threading
from collections.abc import Sequence

import numpy as np

from latticener.model.features.batch import Tokens
from latticener.model.trunk.array_embedder import TokenEmbedding
from latticener.ops.cpu.matmul import Linear
from latticener.ops.lattice.cpu.layers import Folded

_lock = threading.Lock()
if hasattr(os, "register_at_fork"):  # A child would wait for ever for a thread that it has not got.
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


class CharGates:
    """Threads may share it. For an upper layer, which has no `embedding`, the gates get zeros.

    Args:
        weights: for each direction, [char size, 4 * hidden].
    """

    def __init__(
        self, embedding: TokenEmbedding | None, weights: Sequence[np.ndarray], in_bytes: bool
    ) -> None:
        self._embedding, self._in_bytes = embedding, in_bytes
        self._folds = list(map(Linear, weights)) if embedding else []
        kinds = embedding.shape.learned_rows + embedding.shape.fixed_rows if embedding else 0
        # Rows are used in the order of meeting, so the memory of the others is never touched.
        shape = len(weights), 1 + kinds, weights[0].shape[1]
        gates = np.zeros(shape, np.int8 if in_bytes else np.float32)
        self._tables = list(zip(gates, np.ones(shape[:2], np.float32), strict=True))
        self._rows, self._used = np.zeros(kinds, np.int64), 1

    def __call__(self, chars: Tokens) -> list[Folded]:
        if not self._embedding:
            rows = np.zeros(len(chars.ids), np.int64)
        else:
            # A character that has no learned row is known by its fixed one, counted from the end.
            kinds = np.where(chars.ids, chars.ids, ~chars.rows)
            if np.count_nonzero(rows := self._rows[kinds]) < len(rows):
                with _lock:
                    self._meet(self._embedding, chars, kinds)
                rows = self._rows[kinds]
        return [Folded(gates, scales, rows) for gates, scales in self._tables]

    def _meet(self, embedding: TokenEmbedding, chars: Tokens, kinds: np.ndarray) -> None:
        unmet = np.flatnonzero(self._rows[kinds] == 0)
        places = dict(zip(kinds[unmet].tolist(), unmet.tolist(), strict=True))
        vectors = np.zeros((len(places), embedding.size), np.float32)
        embedding.add(chars.at(list(places.values())), vectors)
        rows = np.arange(self._used, self._used + len(places))
        for (gates, scales), fold in zip(self._tables, self._folds, strict=True):
            found = fold(vectors)
            if self._in_bytes:
                scales[rows] = np.abs(found).max(axis=1, initial=1e-30) / 127
                found = np.rint(np.nan_to_num(found / scales[rows, None]))
            gates[rows] = found
        self._used += len(places)
        self._rows[list(places)] = rows  # Last, since other threads read these with no lock.
