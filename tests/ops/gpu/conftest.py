"""The kernels run on a GPU if there is one, and in Triton's interpreter if not."""

import os
from importlib.util import find_spec

import pytest
import torch

if not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"  # Triton reads it as each kernel is defined


@pytest.fixture(autouse=True, scope="session")
def needs_triton():
    if find_spec("triton") is None:
        stop = pytest.fail if "CI" in os.environ else pytest.skip
        stop('triton is not installed: on Linux, run pip install ".[gpu]"')


@pytest.fixture
def device():
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@pytest.fixture
def never_waits():
    """On a GPU, run a function with every wait for the device turned into an error."""

    def run(function):
        torch.cuda.set_sync_debug_mode("error")
        try:
            return function()
        finally:
            torch.cuda.set_sync_debug_mode("default")

    return run
