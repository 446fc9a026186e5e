"""Which implementation of an operation runs."""

import logging
import os
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Literal

import torch
from torch import Tensor

from latticener.errors import InputError, missing_extra
from latticener.ops.probe import triton_fault

logger = logging.getLogger("latticener")

Operation = Literal["lattice", "crf"]

_MODULES = {"reference": "reference", "cpu": "autograd", "triton": "gpu"}


def check_backend(backend: str) -> str:
    if backend != "auto" and backend not in _MODULES:
        raise ValueError(f"backend must be auto, reference, cpu or triton, not {backend!r}")
    return backend


def implementation(operation: Operation, backend: str, inputs: Tensor, width: int) -> Any:
    """The module that runs `operation` on these inputs, with `width` hidden units or tags."""
    if check_backend(backend) == "auto":
        backend = _best_backend(operation, inputs, width)
    elif backend == "triton":
        if not has_triton():
            raise missing_extra("triton", "gpu")
        if not inputs.is_cuda and os.environ.get("TRITON_INTERPRET") != "1":
            raise ValueError(
                f"the triton backend needs CUDA tensors, not {inputs.device.type} ones"
            )
    return _module(operation, backend)


def choose_device(name: str | torch.device) -> torch.device:
    """The device that a user named. `auto` takes a GPU only if the fused kernels run on it."""
    if name == "auto":
        if torch.cuda.is_available() and _triton_runs_on(torch.device("cuda")):
            return torch.device("cuda")
        if torch.backends.mps.is_available():
            _say_once("Triton does not support this GPU, so the CPU is used.")
        return torch.device("cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"there is no device {name!r} here", "Use auto or cpu") from error


@cache
def has_triton() -> bool:
    return find_spec("triton") is not None


def _triton_runs_on(device: torch.device) -> bool:
    if fault := triton_fault(device) if has_triton() else "Triton is not installed":
        _say_once(f"The GPU kernels cannot run here ({fault}), so the CPU is used.")
    return not fault


def _best_backend(operation: Operation, inputs: Tensor, width: int) -> str:
    if inputs.dtype == torch.float64:  # The kernels would round to float32.
        return "reference"
    if inputs.is_cuda and _triton_runs_on(inputs.device):
        gpu = _module(operation, "triton")
        if width <= (gpu.MAX_HIDDEN if operation == "lattice" else gpu.MAX_TAGS):
            return "triton"
    if not inputs.is_cpu:
        _say_once(f"No Triton kernel can run this {operation} here, so it runs on the CPU.")
    return "cpu"


@cache
def _module(operation: Operation, backend: str) -> Any:
    return import_module(f"latticener.ops.{operation}.{_MODULES[backend]}")


@cache
def _say_once(message: str) -> None:
    logger.warning(message)
