"""Taggings drawn from a CRF's distribution: filter forward, then sample backward."""

import numpy as np

from latticener.ops.crf.cpu import Trellis


def draw_paths(trellis: Trellis, uniforms: np.ndarray) -> np.ndarray:
    """Return independent paths [draws, rows], each as likely as the CRF finds it.

    Args:
        uniforms: [draws, rows], random numbers from 0 up to but not including 1.
    """
    forward = trellis.forward_scores().astype(np.float64)
    offsets, (_, transitions, end) = trellis.offsets, trellis.chain
    paths, lengths = np.empty(uniforms.shape, np.int64), np.diff(offsets)
    for from_end in range(lengths.max(initial=0)):
        rows = offsets[1:][lengths > from_end] - 1 - from_end
        scores = forward[rows] + (transitions.T[paths[:, rows + 1]] if from_end else end)
        totals = np.exp(scores - scores.max(axis=-1, keepdims=True)).cumsum(axis=-1)
        paths[:, rows] = (totals <= uniforms[:, rows, None] * totals[..., -1:]).sum(axis=-1)
    return paths
