"""The kernels' elementary functions, against numpy in float64."""

import numpy as np
import pytest

from latticener.ops.cpu.compiling import kernel
from latticener.ops.cpu.functions import exp_of_gate, sigmoid, tanh
from latticener.ops.cpu.simd import lanes

INPUTS = np.r_[np.linspace(-30, 30, 60_001), -np.inf, -1e30, 1e30, np.inf].astype(np.float32)


@kernel
def _apply(x, rough, out):
    for u in lanes(len(x)):
        out[0][u], out[1][u] = tanh(x[u], rough), sigmoid(x[u], rough)
        out[2][u] = exp_of_gate(x[u])


def applied(x, rough=False):
    _apply(x, rough, out := np.empty((3, len(x)), np.float32))
    return out


@pytest.mark.parametrize(("rough", "most"), [(False, 6e-7), (True, 8e-4)])
def test_gates_are_near_their_true_values_everywhere(rough, most):
    (tanhs, sigmoids, _), x = applied(INPUTS, rough), INPUTS.astype(float)
    assert np.abs(tanhs - np.tanh(x)).max() < most
    assert np.abs(sigmoids - (1 + np.tanh(x / 2)) / 2).max() < most / 2
    assert np.isnan(applied(np.array([np.nan], np.float32), rough)).all()


def test_the_exponential_of_a_gate():
    gates = np.linspace(0, 1, 1001, dtype=np.float32)
    np.testing.assert_allclose(applied(gates)[2], np.exp(gates.astype(float)), rtol=2e-6)
