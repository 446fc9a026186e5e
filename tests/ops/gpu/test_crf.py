from importlib import import_module

import pytest
import torch
from torch.testing import assert_close

from latticener.ops.crf import reference
from latticener.ops.crf.chain import Chain
from latticener.ops.packing import offsets_of

pytestmark = pytest.mark.slow


needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.fixture
def gpu():
    return import_module("latticener.ops.crf.gpu")


def random_scores(lengths, tags):
    """Emissions and a chain, not contiguous. A third of the chain is forbidden, but not tag 0."""
    generator = torch.Generator().manual_seed(0)

    def noise(*shape):
        return 2 * torch.randn(shape, generator=generator)

    def with_gaps(scores):
        forbidden = torch.rand(scores.shape, generator=generator) < 1 / 3
        forbidden.view(-1)[0] = False
        return scores.masked_fill(forbidden, -torch.inf)

    chain = with_gaps(noise(tags)), with_gaps(noise(tags, tags)).T, with_gaps(noise(tags))
    return [noise(tags, sum(lengths)).T, *chain]


def solve(log_partition, scores, lengths):
    """log Z, then every score's gradient under a loss that weighs each sentence its own way."""
    emissions, *chain = leaves = [tensor.detach().requires_grad_() for tensor in scores]
    log_z = log_partition(emissions, offsets_of(lengths), Chain(*chain))
    weights = torch.arange(len(lengths), device=log_z.device, dtype=log_z.dtype).cos()
    return log_z, *torch.autograd.grad(log_z, leaves, weights, materialize_grads=True)


def assert_twins_agree(gpu, device, scores, lengths):
    log_z, *grads = solve(gpu.log_partition, [tensor.to(device) for tensor in scores], lengths)
    expected_log_z, *expected_grads = solve(
        reference.log_partition, [tensor.double() for tensor in scores], lengths
    )
    loosely = {"check_device": False, "check_dtype": False}
    assert_close(log_z, expected_log_z, atol=1e-5, rtol=1e-6, **loosely)
    assert_close(grads, expected_grads, atol=2e-5, rtol=2e-5, **loosely)


@pytest.mark.parametrize(
    ("lengths", "tags"), [([2], 1), ([1], 2), ([0, 5, 1, 0, 3], 13), ([4], 41), ([3], 70)]
)
def test_equals_its_twin(gpu, device, lengths, tags):
    assert_twins_agree(gpu, device, random_scores(lengths, tags), lengths)


def test_a_large_log_z_costs_no_accuracy(gpu, device):
    emissions, *chain = random_scores([25], tags=5)

    assert_twins_agree(gpu, device, [emissions + 100, *chain], [25])


def test_the_only_legal_path_may_be_far_from_the_best(gpu, device):
    emissions = torch.tensor([[500.0, -500.0]]).repeat(3, 1)
    stay = torch.eye(2).log()

    assert_twins_agree(gpu, device, [emissions, torch.zeros(2), stay, stay[1]], [3])


def test_a_sentence_with_no_legal_path_spoils_no_gradient(gpu, device):
    emissions, *chain = random_scores([3, 2], tags=4)
    emissions[1] = -torch.inf

    assert_twins_agree(gpu, device, [emissions, *chain], [3, 2])


def test_nan_reaches_its_own_sentence_only(gpu, device):
    emissions, *chain = (tensor.to(device) for tensor in random_scores([3, 2], tags=4))
    emissions[1, 2] = torch.nan

    log_z = gpu.log_partition(emissions, offsets_of([3, 2]), Chain(*chain))

    assert log_z.isnan().tolist() == [True, False]


@pytest.mark.parametrize("lengths", [[], [0, 0]])
def test_an_empty_batch_gives_zeros(gpu, device, lengths):
    scores = [tensor.to(device) for tensor in random_scores(lengths, tags=3)]

    log_z, *grads = solve(gpu.log_partition, scores, lengths)

    assert log_z.tolist() == [0] * len(lengths)
    assert_close(grads, [torch.zeros_like(tensor) for tensor in scores])


def test_inference_gives_the_same_log_z(gpu, device):
    emissions, *chain = scores = [tensor.to(device) for tensor in random_scores([3, 2], tags=5)]

    log_z = gpu.log_partition(emissions, offsets_of([3, 2]), Chain(*chain))

    assert torch.equal(log_z, solve(gpu.log_partition, scores, [3, 2])[0])


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_autocast_leaves_log_z_in_float32(gpu, device, dtype):
    emissions, *chain = (tensor.to(device) for tensor in random_scores([3], tags=5))
    rounded = emissions.to(dtype)

    autocast = torch.autocast(device.type, dtype)
    log_z, grad_emissions, *_ = solve(autocast(gpu.log_partition), [rounded, *chain], [3])

    expected_log_z, expected_grad, *_ = solve(gpu.log_partition, [rounded.float(), *chain], [3])
    assert_close(log_z, expected_log_z)
    assert_close(grad_emissions, expected_grad.to(dtype))


def test_too_many_tags_are_refused(gpu):
    with pytest.raises(ValueError, match="up to 512 tags, not 513"):
        solve(gpu.log_partition, random_scores([1], gpu.MAX_TAGS + 1), [1])


def test_emissions_of_another_size_are_refused(gpu):
    with pytest.raises(ValueError, match=r"must be \[4, 3\], not \[2, 3\]"):
        solve(gpu.log_partition, random_scores([2], tags=3), [4])


@needs_gpu
@pytest.mark.parametrize(("lengths", "tags"), [([3000, 40], 17), ([50, 9], 129), ([20, 9], 512)])
def test_equals_its_twin_at_full_size(gpu, device, lengths, tags):
    assert_twins_agree(gpu, device, random_scores(lengths, tags), lengths)


@needs_gpu
def test_runs_agree_to_the_bit_and_never_wait(gpu, device, never_waits):
    lengths = list(range(256))
    scores = [tensor.to(device) for tensor in random_scores(lengths, tags=41)]
    first = solve(gpu.log_partition, scores, lengths)

    for _ in range(20):
        again = never_waits(lambda: solve(gpu.log_partition, scores, lengths))
        assert_close(again, first, atol=0, rtol=0)
