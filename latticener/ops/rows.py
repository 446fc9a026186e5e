"""Adam on the few rows of an embedding table that a batch used."""

import numpy as np

from latticener.ops.cpu.compiling import kernel
from latticener.ops.cpu.functions import add
from latticener.ops.cpu.simd import lanes, sqrt


def sum_repeats(ids: np.ndarray, values: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, ...]:
    """The distinct `ids`, and the sum of each one's `values` [ids, size].

    `places` [table rows] is scratch that spares a sort. Whatever it holds does no harm.
    """
    rows, sums = np.zeros(len(ids), np.int64), np.zeros(values.shape, np.float32)
    count = _sum_repeats(ids, values, places, rows, sums)
    return rows[:count], sums[:count]


@kernel
def _sum_repeats(
    ids: np.ndarray, values: np.ndarray, places: np.ndarray, rows: np.ndarray, sums: np.ndarray
) -> int:
    count = 0
    for index, row in enumerate(ids):
        if places[row] >= count or rows[places[row]] != row:
            places[row], rows[count] = count, row
            count += 1
        add(values[index], sums[places[row]])
    return count


@kernel
def adam(
    tables: tuple[np.ndarray, np.ndarray, np.ndarray],
    rows: np.ndarray,
    gradients: np.ndarray,
    rate: float,
    betas: tuple[float, float],
    epsilon: float,
) -> None:
    """Update these rows of the weights, and of their mean and mean square gradients."""
    for index, row in enumerate(rows):
        weights, mean, square = tables[0][row], tables[1][row], tables[2][row]
        for u in lanes(len(weights)):
            gradient = gradients[index][u]
            mean[u] += (1 - betas[0]) * (gradient - mean[u])
            square[u] += (1 - betas[1]) * (gradient * gradient - square[u])
            weights[u] -= rate * mean[u] / (sqrt(square[u]) + epsilon)
