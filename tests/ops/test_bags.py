import numpy as np
import pytest
import torch

from latticener.ops.bags import Bags, joined


@pytest.mark.parametrize("count", [0, 1, 7])
def test_the_kernel_equals_torch_in_double_precision(count):
    rng = np.random.default_rng(0)
    tables = [torch.randn(shape) for shape in ([5, 19], [3, 2, 19], [3], [4, 3])]
    offsets = np.cumsum([0, *rng.integers(3, size=count)])
    contents = [
        {"rows": rng.integers(5, size=count), "sparse": True},
        {"rows": rng.integers(6, size=(count, 2))},
        {"rows": np.zeros(count, np.int64)},
        {
            "rows": rng.integers(4, size=offsets[-1]),
            "offsets": offsets,
            "weights": rng.random(offsets[-1], np.float32),
        },
    ]
    results = []
    for dtype in torch.float32, torch.float64:
        own = [table.to(dtype, copy=True).requires_grad_() for table in tables]
        bags = [Bags(table, **rest) for table, rest in zip(own, contents, strict=True)]
        sums = joined(bags[:2], bags[2:])
        sums.sin().sum().backward()
        joined(bags[:1]).sum().backward()
        results.append([sums, *(table.grad.to_dense() for table in own)])
    torch.testing.assert_close(*results, check_dtype=False)
