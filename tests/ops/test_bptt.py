import json
from pathlib import Path

import pytest
import torch
from torch.testing import assert_close

from latticener.ops import bptt

GOLDEN = Path(__file__).parents[1] / "fixtures" / "golden" / "bptt.json"


def random_problem(time=4, batch=2, inputs=3, hidden=2, dtype=torch.float64):
    generator = torch.Generator().manual_seed(0)
    shapes = (time, batch, inputs), (inputs, 4 * hidden), (hidden, 4 * hidden), (4 * hidden,)
    x, *weights = (
        torch.randn(shape, generator=generator, dtype=dtype, requires_grad=True) for shape in shapes
    )
    return x, bptt.Weights(*weights)


def test_matches_the_worked_example():
    golden = json.loads(GOLDEN.read_text(encoding="utf-8"))
    gates = [golden["gates"][name] for name in ("forget", "input", "output", "candidate")]
    weights = bptt.Weights(
        *(torch.cat([torch.tensor(gate[key]) for gate in gates], dim=-1) for key in "UWb")
    )

    h, trace = bptt.forward(torch.tensor(golden["x"])[:, None], weights, bptt.SIGMOID)

    assert_close(h[:, 0], torch.tensor(golden["h"]), atol=1e-4, rtol=0)
    assert_close(trace.c[-1, 0], torch.tensor(golden["c_last"]), atol=1e-4, rtol=0)


@pytest.mark.parametrize("time", [1, 4])
@pytest.mark.parametrize("candidate", bptt.CANDIDATES.values(), ids=bptt.CANDIDATES)
def test_passes_gradcheck(candidate, time):
    def run(x, *weights):
        return bptt.lstm(x, bptt.Weights(*weights), candidate)

    x, weights = random_problem(time)
    assert torch.autograd.gradcheck(run, (x, *weights))


def test_neither_pass_uses_autograd():
    x, weights = random_problem()

    h, trace = bptt.forward(x, weights)
    grad_x, grad_weights = bptt.backward(torch.ones_like(h), trace, weights)

    assert not any(tensor.requires_grad for tensor in (h, grad_x, *grad_weights))


def test_huge_inputs_do_not_overflow():
    x, weights = random_problem(dtype=torch.float32)

    h = bptt.lstm(1e6 * x, weights)
    gradients = torch.autograd.grad(h.sum(), (x, *weights))

    assert all(tensor.isfinite().all() for tensor in (h, *gradients))


def test_autocast_leaves_the_recurrence_in_float32():
    x, weights = random_problem(dtype=torch.float32)
    rounded = x.bfloat16()

    with torch.autocast("cpu", torch.bfloat16):
        h = bptt.lstm(rounded, weights)

    assert torch.equal(h, bptt.lstm(rounded.float(), weights))
