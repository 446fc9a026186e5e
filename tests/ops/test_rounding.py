"""Products in 16-bit integers, against float64. Any processor can run them, if only slowly."""

import numpy as np
import pytest

from latticener.ops.cpu import rounding
from latticener.ops.cpu.matmul import Linear, panels


@pytest.fixture(autouse=True)
def on_any_processor(monkeypatch):
    monkeypatch.setattr(rounding, "_IS_FASTER", True)


def errors(left, right):
    """As shares of the product of the two vectors' lengths."""
    left, right = left.astype(np.float32), right.astype(np.float32)
    assert panels(right).dtype == np.int32
    found, left, right = Linear(right)(left), left.astype(float), right.astype(float)
    lengths = np.outer(np.linalg.norm(left, axis=1), np.linalg.norm(right, axis=0))
    return np.abs(found - left @ right) / lengths


@pytest.mark.parametrize("terms", [64, 65, 241, 4095, 4096])
def test_the_error_is_small_at_every_shape_and_scale(terms):
    rng = np.random.default_rng(terms)
    for rows, columns in (1, 1), (2, 13), (7, 24), (23, 49), (200, 100):
        left = rng.normal(size=(rows, terms)) * 10.0 ** rng.integers(-6, 6, (rows, 1))
        right = rng.normal(size=(terms, columns)) * 10.0 ** rng.integers(-6, 6, columns)
        assert errors(left, right).max() < 1e-4


@pytest.mark.parametrize("terms", [64, 4096])
def test_the_largest_terms_and_sums_do_not_overflow(terms):
    extremes = np.vstack([np.ones(terms), -np.ones(terms), np.eye(terms)[-1], -np.eye(terms)[0]])
    assert errors(extremes, extremes.T).max() < 1e-3


def test_zeros_stay_zeros_and_nan_is_kept():
    left, right = np.ones((3, 65), np.float32), np.ones((65, 3), np.float32)
    left[0], right[:, 0], left[1, 5], right[5, 1] = 0, 0, np.nan, np.nan
    np.testing.assert_allclose(Linear(right)(left), left @ right, rtol=1e-3)


def test_a_row_does_not_depend_on_its_batch():
    rng = np.random.default_rng(0)
    left, layer = rng.normal(size=(50, 99)).astype(np.float32), Linear(rng.normal(size=(99, 30)))
    np.testing.assert_array_equal(layer(left), np.vstack([layer(row[None]) for row in left]))


@pytest.mark.parametrize("terms", [0, 63, 4097])
def test_short_and_very_long_sums_stay_in_floats(terms):
    assert panels(np.ones((terms, 5), np.float32)).dtype == np.float32
