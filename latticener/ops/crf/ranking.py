"""The best few taggings of one sentence: Viterbi that keeps several paths to each tag."""

import numpy as np
from torch import Tensor

from latticener.ops.crf.chain import Chain
from latticener.ops.packing import to_floats


def best_paths(emissions: Tensor, chain: Chain, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return up to `count` legal paths [paths, rows], best first, and their scores [paths].

    Args:
        emissions: [rows, tags], with one row or more.
    """
    rows = to_floats(emissions)
    start, transitions, end = map(to_floats, chain)
    tags = len(start)
    # A partial path is numbered rank * tags + its last tag.
    scores = np.full((count, tags), -np.inf)
    scores[0] = start + rows[0]
    previous = []
    for row in rows[1:]:
        extended = (scores[:, :, None] + transitions).reshape(-1, tags)
        best = np.argpartition(-extended, count - 1, axis=0)[:count]
        scores = np.take_along_axis(extended, best, axis=0) + row
        previous.append(best.ravel().astype(np.int32))
    totals = (scores + end).ravel()
    winners = np.argsort(-totals, kind="stable")[:count]
    winners = winners[np.isfinite(totals[winners])]
    trail = [winners]
    for pointers in reversed(previous):
        trail.append(pointers[trail[-1]])
    return np.stack(trail[::-1], axis=1) % tags, totals[winners]
