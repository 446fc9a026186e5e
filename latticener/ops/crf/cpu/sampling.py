"""Taggings drawn from a CRF's distribution: filter forward, then sample backward."""

import numpy as np

from latticener.ops.crf.cpu.trellis import Trellis


def draw_paths(trellis: Trellis, uniforms: np.ndarray) -> np.ndarray:
    """Return independent paths [draws, rows], each as likely as the CRF finds it.

    Args:
        uniforms: [draws, rows], random numbers from 0 up to but not including 1.
    """
    offsets, into = trellis.offsets, trellis.moves.odds_into
    paths, lengths = np.empty(uniforms.shape, np.int64), np.diff(offsets)
    for from_end in range(lengths.max(initial=0)):
        rows = offsets[1:][lengths > from_end] - 1 - from_end
        totals = (trellis.forward[rows] * into[paths[:, rows + 1] if from_end else -1]).cumsum(-1)
        paths[:, rows] = (totals <= uniforms[:, rows, None] * totals[..., -1:]).sum(axis=-1)
    return paths
