"""Vectors that are sums of tables' rows. On a CPU, one step of autograd makes a whole input."""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from latticener.ops.cpu.compiling import kernel
from latticener.ops.cpu.simd import lanes
from latticener.ops.tensors import fits_kernels, to_device, to_floats

_Contents = tuple[np.ndarray, np.ndarray, np.ndarray]


class Bags(NamedTuple):
    """For each of some vectors, the rows of `table` [..., size] that add up to it.

    Attributes:
        rows: [bags] or [bags, count]. Or, with `offsets` [bags + 1] and `weights`, in CSR form.
        sparse: whether the table takes a sparse gradient. Then each bag has one row.
    """

    table: Tensor
    rows: np.ndarray
    offsets: np.ndarray | None = None
    weights: np.ndarray | None = None
    sparse: bool = False


def joined(*parts: Sequence[Bags]) -> Tensor:
    """The sum of each part's bags, side by side: [bags, the parts' sizes]."""
    tables = [bags.table for part in parts for bags in part]
    if fits_kernels(tables[0]):
        return _Joined.apply(parts, *tables)
    return torch.cat([reduce(torch.add, map(_summed, part)) for part in parts], dim=1)


def _summed(bags: Bags) -> Tensor:
    table = bags.table.view(-1, bags.table.shape[-1])
    rows = to_device(bags.rows, table.device)
    if bags.offsets is None or bags.weights is None:
        vectors = functional.embedding(rows, table)
        return vectors.sum(dim=1) if rows.dim() > 1 else vectors
    starts, weights = (to_device(own, table.device) for own in (bags.offsets[:-1], bags.weights))
    weights = weights.to(table.dtype)
    return functional.embedding_bag(rows, table, starts, mode="sum", per_sample_weights=weights)


class _Joined(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, parts: Sequence[Sequence[Bags]], *tables: Tensor) -> Tensor:
        ctx.terms, width = [], 0
        for part in parts:
            ctx.terms += [(bags, _in_csr(bags), width) for bags in part]
            width += part[0].table.shape[-1]
        sums = np.zeros((len(ctx.terms[0][1][0]) - 1, width), np.float32)
        for bags, contents, column in ctx.terms:
            table = to_floats(bags.table).reshape(-1, bags.table.shape[-1])
            _pour(table, contents, sums, column, False)
        return torch.from_numpy(sums)

    @staticmethod
    def backward(ctx: Any, d_joined: Tensor) -> tuple[Tensor | None, ...]:
        d_sums = to_floats(d_joined)

        def gradient(bags: Bags, contents: _Contents, column: int) -> Tensor:
            shape = bags.table.shape
            if bags.sparse:  # Copies, since autograd resizes them to add another gradient.
                rows = torch.from_numpy(bags.rows[None]).clone()
                values = d_joined.narrow_copy(1, column, shape[-1])
                return torch.sparse_coo_tensor(rows, values, shape, check_invariants=False)
            d_table = np.zeros(shape, np.float32)
            _pour(d_table.reshape(-1, shape[-1]), contents, d_sums, column, True)
            return torch.from_numpy(d_table)

        needs = zip(ctx.terms, ctx.needs_input_grad[1:], strict=True)
        return None, *(gradient(*term) if needed else None for term, needed in needs)


def _in_csr(bags: Bags) -> _Contents:
    rows, offsets, weights = bags.rows, bags.offsets, bags.weights
    if offsets is None or weights is None:
        offsets = np.arange(0, rows.size + 1, rows.shape[1] if rows.ndim > 1 else 1)
        weights = np.ones(rows.size, np.float32)
    return offsets, rows.ravel(), weights


@kernel
def _pour(
    table: np.ndarray, contents: _Contents, sums: np.ndarray, column: int, back: bool
) -> None:
    """Add the table's rows to their bags' `sums`, from `column` on, or the sums `back` to them."""
    offsets, rows, weights = contents
    for bag in range(len(sums)):
        own = sums[bag, column:]
        for item in range(offsets[bag], offsets[bag + 1]):
            source, target = (own, table[rows[item]]) if back else (table[rows[item]], own)
            for u in lanes(table.shape[1]):
                target[u] += weights[item] * source[u]
