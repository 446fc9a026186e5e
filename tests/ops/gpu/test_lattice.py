import json
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from latticener.ops.lattice import reference
from latticener.ops.lattice.graph import Lattice
from latticener.ops.lattice.weights import Affine, Weights

pytestmark = pytest.mark.slow


GOLDEN = Path(__file__).parents[2] / "fixtures" / "golden" / "lattice.json"
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.fixture
def gpu():
    return import_module("latticener.ops.lattice.gpu.recurrence")


class Problem(NamedTuple):
    chars: torch.Tensor
    words: torch.Tensor
    lattice: Lattice
    weights: list[Weights]

    def to(self, *where):
        def leaf(tensor):
            return None if tensor is None else tensor.detach().to(*where).requires_grad_()

        weights = [Weights(*(Affine(*map(leaf, affine)) for affine in own)) for own in self.weights]
        return Problem(leaf(self.chars), leaf(self.words), self.lattice, weights)

    def solve(self, scan):
        """The states, then the gradient of every tensor under a fixed loss."""
        parameters = (tensor for own in self.weights for affine in own for tensor in affine)
        leaves = [self.chars, self.words, *(tensor for tensor in parameters if tensor is not None)]
        h = scan(*self)
        grad_h = torch.arange(h.numel(), device=h.device, dtype=h.dtype).cos().view(-1, len(h)).T
        return h, *torch.autograd.grad(h, leaves, grad_h, materialize_grads=True)


def random_lattice(lengths, seed=0):
    """About one word to every two characters, in no order, some of them twice."""
    random = np.random.default_rng(seed)
    spans = []
    for length in lengths:
        starts = random.integers(0, length - 1, (length + 1) // 2) if length > 1 else []
        spans.append([(start, min(start + random.integers(2, 5), length)) for start in starts])
    return Lattice.from_spans(lengths, spans)


def random_problem(lattice, hidden=5, directions=2, bias=True, own_words=False):
    generator = torch.Generator().manual_seed(0)

    def noise(*shape):
        """Transposed, so that no matrix is contiguous."""
        return torch.randn(shape[::-1], generator=generator).permute(*range(len(shape))[::-1])

    def affine(size, out):
        recurrent = noise(hidden, out) / hidden**0.5
        return Affine(noise(size, out) / 2, recurrent, noise(out) if bias else None)

    weights = [
        Weights(affine(4, 3 * hidden), affine(3, 3 * hidden), affine(4, hidden))
        for _ in range(directions)
    ]
    words = noise(directions, lattice.num_words, 3) if own_words else noise(lattice.num_words, 3)
    return Problem(noise(lattice.num_chars, 4), words, lattice, weights)


def assert_twins_agree(problem, scan, device, tolerance=2e-5):
    expected = problem.to(torch.float64).solve(reference.scan)
    for ours, theirs in zip(problem.to(device).solve(scan), expected, strict=True):
        scale = max(theirs.abs().flatten().tolist(), default=0)
        assert_close(ours.cpu().double(), theirs, atol=tolerance * scale, rtol=0)


def test_matches_the_golden_file(gpu, device):
    golden = json.loads(GOLDEN.read_text(encoding="utf-8"))
    sides = golden["forward"], golden["backward"]
    names = [
        [prefix + name for name in Affine._fields]
        for prefix in ("char_cell.", "word_cell.", "char_cell.alpha_")
    ]

    def tensor(values):
        return torch.tensor(values, device=device)

    def weights_in(named):
        return Weights(*(Affine(*(tensor(named[name]) for name in affine)) for affine in names))

    chars, words, _, weights = problem = Problem(
        tensor(golden["chars"]),
        tensor([golden["words"]] * 2),
        Lattice.from_spans([len(golden["text"])], [golden["spans"]]),
        [weights_in(side["weights"]) for side in sides],
    ).to(device)

    h = gpu.scan(*problem)
    h.backward(torch.cat([tensor(side["grad_h"]) for side in sides], dim=1))

    close = {"atol": 1e-5, "rtol": 0}
    assert_close(h, torch.cat([tensor(side["h"]) for side in sides], dim=1), **close)
    assert_close(chars.grad, sum(tensor(side["grads"]["chars"]) for side in sides), **close)
    assert_close(words.grad, tensor([side["grads"]["words"] for side in sides]), **close)
    for own, side in zip(weights, sides, strict=True):
        grads = [[parameter.grad for parameter in affine] for affine in own]
        assert_close(grads, weights_in(side["grads"]), **close)


CASES = {
    "one character": (Lattice.from_spans([1], [[]]), {}),
    "no words": (Lattice.from_spans([2, 0, 1], [[], [], []]), {"own_words": True}),
    "many words end together": (
        Lattice.from_spans([5], [[(3, 5), (0, 5), (2, 5), (1, 5), (0, 5)]]),
        {"hidden": 1},
    ),
    "one way, no bias": (random_lattice([4, 3]), {"directions": 1, "bias": False}),
    "odd width": (random_lattice([3], seed=1), {"hidden": 37, "directions": 1}),
}


@pytest.mark.parametrize(("lattice", "settings"), CASES.values(), ids=CASES)
def test_equals_its_twin(gpu, device, lattice, settings):
    assert_twins_agree(random_problem(lattice, **settings), gpu.scan, device)


def test_equals_its_twin_when_sentences_share_a_program(gpu, device, monkeypatch):
    monkeypatch.setattr("latticener.ops.lattice.gpu.tiles.SPARE_PROGRAMS", 0)
    problem = random_problem(random_lattice([2, 5, 0, 1, 4], seed=2))

    assert_twins_agree(problem, gpu.scan, device)


def test_inference_keeps_no_trace_and_gives_the_same_states(gpu, device, monkeypatch):
    problem = random_problem(random_lattice([4]), directions=1).to(device)
    expected = gpu.scan(*problem)
    monkeypatch.delattr(gpu, "Trace")

    with torch.no_grad():
        assert_close(gpu.scan(*problem), expected)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_autocast_leaves_the_recurrence_in_float32(gpu, device, dtype):
    problem = random_problem(random_lattice([2]), directions=1).to(device)
    rounded = problem._replace(chars=problem.chars.to(dtype), words=problem.words.to(dtype))
    widened = problem._replace(chars=rounded.chars.float(), words=rounded.words.float())

    h, grad_chars, *_ = rounded.solve(torch.autocast(device.type, dtype)(gpu.scan))

    expected_h, expected_grad, *_ = widened.solve(gpu.scan)
    assert_close(h, expected_h)
    assert_close(grad_chars, expected_grad.to(dtype))


def test_too_wide_a_model_is_refused(gpu):
    problem = random_problem(random_lattice([2]), hidden=gpu.MAX_HIDDEN + 1, directions=1)

    with pytest.raises(ValueError, match="up to 512, not 513"):
        gpu.scan(*problem)


def test_a_lattice_of_another_size_is_refused(gpu):
    problem = random_problem(random_lattice([4]))

    with pytest.raises(ValueError, match=r"6 characters and 3 words, but chars is \[4, 4\]"):
        gpu.scan(*problem._replace(lattice=random_lattice([6])))


@needs_gpu
@pytest.mark.parametrize("sentences", [3, 70])
@pytest.mark.parametrize("hidden", [33, 100, 256, 511, 512])
def test_equals_its_twin_at_full_size(gpu, device, hidden, sentences):
    lattice = random_lattice(np.random.default_rng(0).integers(0, 30, sentences))

    assert_twins_agree(random_problem(lattice, hidden), gpu.scan, device, tolerance=1e-4)


@needs_gpu
@pytest.mark.parametrize("sentences", [32, 256])
def test_runs_agree_to_the_bit_and_never_wait(gpu, device, never_waits, sentences):
    lattice = random_lattice(np.random.default_rng(0).integers(1, 200, sentences))
    problem = random_problem(lattice, hidden=100).to(device)
    first = problem.solve(gpu.scan)

    for _ in range(20):
        assert_close(never_waits(lambda: problem.solve(gpu.scan)), first, atol=0, rtol=0)
