"""Updates of a matrix by rows, such as the few of an embedding table that a batch used."""

import numpy as np

from latticener.ops.cpu.compiling import kernel
from latticener.ops.cpu.functions import add
from latticener.ops.cpu.simd import lanes, sqrt, sum_of_lanes, vector


def sum_repeats(
    ids: np.ndarray, values: np.ndarray, places: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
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
def sum_of_squares(matrix: np.ndarray) -> float:
    total = 0.0
    for row in matrix:
        squares = vector(0)
        for u in lanes(len(row)):
            squares += row[u] * row[u]
        total += sum_of_lanes(squares)
    return total


@kernel
def descend(
    weights: np.ndarray, rows: np.ndarray, gradients: np.ndarray, rate: float, kept: float
) -> None:
    """Update these rows, of which weight decay leaves the share `kept`."""
    for index, row in enumerate(rows):
        for u in lanes(weights.shape[1]):
            weights[row][u] = kept * weights[row][u] - rate * gradients[index][u]


@kernel
def adam(
    arrays: tuple[np.ndarray, ...],
    rows: np.ndarray,
    gradients: np.ndarray,
    rate: float,
    kept: float,
    scale: float,
    betas: tuple[float, float],
    epsilon: float,
) -> None:
    """The same for the weights and their mean and mean square gradients, which get a `scale`."""
    for index, row in enumerate(rows):
        weights, means, squares = arrays[0][row], arrays[1][row], arrays[2][row]
        for u in lanes(len(weights)):
            gradient = scale * gradients[index][u]
            mean = means[u] + (1 - betas[0]) * (gradient - means[u])
            square = squares[u] + (1 - betas[1]) * (gradient * gradient - squares[u])
            weights[u] = kept * weights[u] - rate * mean / (sqrt(square) + epsilon)
            means[u], squares[u] = mean, square
