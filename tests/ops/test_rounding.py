"""Products in integers, against float64. Any processor can run them, if only slowly."""

from itertools import product

import numpy as np
import pytest

from latticener.ops.cpu import rounding
from latticener.ops.cpu.compiling import kernel
from latticener.ops.cpu.matmul import Linear, multiply, panels, set_row
from latticener.ops.cpu.memory import matrix

KINDS = {8: np.uint32, 16: np.int32}


@pytest.fixture(autouse=True)
def on_any_processor(monkeypatch):
    monkeypatch.setattr(rounding, "_FASTER", {8: True, 16: True})


def errors(left, right, bits):
    """As shares of the product of the two vectors' lengths."""
    left, right = left.astype(np.float32), right.astype(np.float32)
    assert panels(right, bits=bits).dtype == KINDS[bits]
    found, left, right = Linear(right, bits=bits)(left), left.astype(float), right.astype(float)
    lengths = np.outer(np.linalg.norm(left, axis=1), np.linalg.norm(right, axis=0))
    return np.abs(found - left @ right) / lengths


@pytest.mark.parametrize(("bits", "longest", "most"), [(16, 4096, 1e-4), (8, 1024, 0.012)])
def test_the_error_is_small_at_every_shape_and_scale(bits, longest, most):
    rng = np.random.default_rng(0)
    for terms in 64, 65, 66, 241, longest - 1, longest:
        for rows, columns in (1, 1), (1, 250), (2, 13), (7, 24), (23, 49), (200, 100):
            left = rng.normal(size=(rows, terms)) * 10.0 ** rng.integers(-6, 6, (rows, 1))
            right = rng.normal(size=(terms, columns)) * 10.0 ** rng.integers(-6, 6, columns)
            assert errors(left, right, bits).max() < most


@pytest.mark.parametrize(
    ("bits", "terms", "most"), [(16, 64, 1e-3), (16, 4096, 1e-3), (8, 64, 0.1), (8, 1024, 0.1)]
)
def test_the_largest_terms_and_sums_do_not_overflow(bits, terms, most):
    places = np.arange(terms)
    vectors = np.array([places >= 0, places == terms - 1, places < 2, places % 4 < 2], float)
    extremes = np.vstack([vectors, -vectors])
    assert errors(extremes, extremes.T, bits).max() < most


@kernel
def _multiply_joined(first, second, right, left, out):
    set_row(left[0], first, second, 1.0, right)
    multiply(left[:1], right, out)


@pytest.mark.parametrize(("bits", "most"), [(16, 1e-3), (8, 0.1)])
def test_a_row_may_be_joined_from_parts_of_any_size(bits, most):
    places = np.arange(131)
    rows = np.array([places >= 0, places % 4 < 2, (places + 1) % 4 < 2, places % 4 > 1], np.float32)
    rows[:, -1] = 1
    right, left, out = panels(rows.T, bits=bits), matrix(1, len(places)), matrix(1, len(rows))
    for row, cut in product(rows, [0, 1, 2, 3, 32, 65, 130]):
        _multiply_joined(row[:cut], row[cut:-1], right, left, out)
        np.testing.assert_allclose(out[0], rows @ row, atol=most * 64)


@pytest.mark.parametrize(("bits", "most"), [(16, 1e-3), (8, 0.05)])
def test_zeros_stay_zeros_and_nan_is_kept(bits, most):
    left, right = np.ones((3, 65), np.float32), np.ones((65, 3), np.float32)
    left[0], right[:, 0], left[1, 5], right[5, 1] = 0, 0, np.nan, np.nan
    np.testing.assert_allclose(Linear(right, bits=bits)(left), left @ right, rtol=most)


@pytest.mark.parametrize("bits", KINDS)
def test_a_row_does_not_depend_on_its_batch(bits):
    rng = np.random.default_rng(0)
    left = rng.normal(size=(50, 99)).astype(np.float32)
    layer = Linear(rng.normal(size=(99, 30)), bits=bits)
    np.testing.assert_array_equal(layer(left), np.vstack([layer(row[None]) for row in left]))


def test_short_sums_stay_in_floats_and_long_ones_get_more_bits():
    kinds = [panels(np.ones((terms, 5)), bits=8).dtype for terms in (0, 47, 63, 1025, 4097)]
    assert kinds == [np.float32, np.float32, np.int32, np.int32, np.float32]
