"""The best few taggings of one sentence. Each is an earlier one with one more detour from it."""

import heapq

import numpy as np

from latticener.ops.crf.cpu.trellis import Trellis, backtrack


def best_paths(trellis: Trellis, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return up to `count` legal paths [paths, rows], best first, and their log-probabilities."""
    best, into, path = trellis.best_scores, trellis.moves.into, trellis.best_path()
    rows = np.arange(len(path))
    (log_odds,) = trellis.span_log_odds(path, rows[:1], rows[-1:] + 1)
    paths, costs = [path], [np.logaddexp(0, -log_odds)]
    detours: list[tuple[float, int, int, int]] = []  # The cost, the path to leave, a row and a tag.
    while len(paths) < count:
        # Before its own detour, a path is the best way there, and may take any other.
        scores = best[rows] + into[np.append(path[1:], -1)[rows]]
        losses = scores[rows, path[rows], None] - scores
        losses[rows, path[rows]] = np.inf
        for place in _least(losses.ravel(), count):
            detour = costs[-1] + losses.flat[place], len(paths) - 1, *divmod(place, len(best[0]))
            heapq.heappush(detours, detour)
        if not detours:
            break
        cost, parent, row, tag = heapq.heappop(detours)
        path, rows = paths[parent].copy(), np.arange(row)
        path[row] = tag
        backtrack(best, np.array([0, row]), into, tag, path)
        paths.append(path)
        costs.append(cost)
    return np.stack(paths), -np.array(costs)


def _least(values: np.ndarray, count: int) -> list[int]:
    """The places of up to `count` of the least finite values."""
    finite = np.isfinite(values).nonzero()[0]
    return (
        finite[values[finite].argpartition(count)[:count]] if len(finite) > count else finite
    ).tolist()
