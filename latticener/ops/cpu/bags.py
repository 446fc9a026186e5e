"""Sums over the rows of an embedding table."""

import numpy as np

from latticener.ops.cpu.compiling import kernel
from latticener.ops.cpu.simd import lanes, vector


def sum_rows(table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For `rows` [bags, count] of a float32 `table` [any, size], each bag's sum: [bags, size]."""
    offsets = np.arange(0, rows.size + 1, rows.shape[1])
    return sum_bags(table, offsets, rows.ravel(), np.ones(rows.size, np.float32))


def sum_bags(
    table: np.ndarray, offsets: np.ndarray, rows: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The same for weighted bags in CSR form. An empty one gives zeros."""
    out = np.empty((len(offsets) - 1, table.shape[1]), np.float32)
    _sum(np.ascontiguousarray(table), offsets, rows, weights, out)
    return out


@kernel
def _sum(
    table: np.ndarray, offsets: np.ndarray, rows: np.ndarray, weights: np.ndarray, out: np.ndarray
) -> None:
    for bag in range(len(out)):
        for u in lanes(out.shape[1]):
            total = vector(0)
            for item in range(offsets[bag], offsets[bag + 1]):
                total += weights[item] * table[rows[item]][u]
            out[bag][u] = total
