"""Sums over the rows of an embedding table."""

import numpy as np

from latticener.ops.cpu.compiling import kernel
from latticener.ops.cpu.functions import copy
from latticener.ops.cpu.simd import AHEAD, lanes, prefetch


@kernel
def add_rows(
    table: np.ndarray, rows: np.ndarray, scale: float, out: np.ndarray, column: int
) -> None:
    """Add to each row of `out`, from `column` on, its equal share of the `rows` of `table`."""
    count = len(rows) // len(out) if len(out) else 0
    for bag in range(len(out)):
        total = out[bag, column:]
        for item in range(bag * count, (bag + 1) * count):
            prefetch(table, rows[min(item + AHEAD, len(rows) - 1)])
            for u in lanes(table.shape[1]):
                total[u] += scale * table[rows[item]][u]


@kernel
def pool(
    table: np.ndarray,
    offsets: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray | None,
    bias: np.ndarray,
    out: np.ndarray,
    column: int,
) -> None:
    """Fill `out` from `column` on with `bias` and the sum of a few bags, which are in CSR form.

    Each of those bags has its own columns of `table` [any, bags * size]. With no `weights`, it
    gives the mean of its rows.
    """
    size, bags = len(bias), table.shape[1] // len(bias)
    for row in range(len(out)):
        total = out[row, column:]
        copy(bias, total)
        for bag in range(bags):
            first, stop = offsets[row * bags + bag], offsets[row * bags + bag + 1]
            for item in range(first, stop):
                own = table[rows[item], bag * size :]
                weight = 1 / (stop - first) if weights is None else weights[item]
                for u in lanes(size):
                    total[u] += weight * own[u]
