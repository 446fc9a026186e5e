"""The best few taggings of one sentence: Viterbi that keeps several paths to each tag."""

import numpy as np

from latticener.ops.crf.cpu import Trellis


def best_paths(trellis: Trellis, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return up to `count` legal paths [paths, rows], best first, and their log-probabilities."""
    rows, (start, transitions, end) = trellis.emissions, trellis.chain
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
    return np.stack(trail[::-1], axis=1) % tags, totals[winners] - trellis.log_partition()[0]
