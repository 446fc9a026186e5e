import pytest
import torch

from latticener.ops import backends
from latticener.ops.probe import triton_fault

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def nothing_remembered():
    yield
    triton_fault.cache_clear()
    backends._say_once.cache_clear()


@pytest.fixture
def a_gpu(monkeypatch, device):
    """Where there is none, the interpreter stands in for it."""
    triton_fault.cache_clear()
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr(backends, "triton_fault", lambda _: triton_fault(device))


def test_auto_takes_a_gpu_whose_kernels_work_and_disturbs_nothing(a_gpu, caplog):
    state = torch.get_rng_state()
    with torch.inference_mode():
        assert backends.choose_device("auto").type == "cuda"
    assert torch.equal(state, torch.get_rng_state())
    assert not caplog.text


def test_auto_falls_back_when_triton_cannot_launch(a_gpu, monkeypatch, caplog):
    def scan(*_):
        raise RuntimeError("Failed to find C compiler.\nA long traceback")

    monkeypatch.setattr("latticener.ops.lattice.gpu.scan", scan)
    assert backends.choose_device("auto").type == "cpu"
    assert "(Failed to find C compiler.), so the CPU is used" in caplog.text


def test_auto_falls_back_when_a_kernel_is_wrong(a_gpu, monkeypatch, caplog):
    from latticener.ops.crf import gpu

    right = gpu.log_partition
    monkeypatch.setattr(gpu, "log_partition", lambda *arguments: 1.1 * right(*arguments))
    assert backends.choose_device("auto").type == "cpu"
    assert "results are wrong" in caplog.text
