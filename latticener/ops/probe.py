"""Tries the Triton kernels on a tiny batch, since an installed Triton may still fail to launch."""

from functools import cache
from importlib import import_module

import torch
from torch import Tensor

from latticener.ops.crf.chain import Chain
from latticener.ops.lattice.graph import Lattice
from latticener.ops.lattice.weights import Affine, Weights

_SIZE = 16
_TOLERANCE = 1e-2  # The user may have allowed TF32.


@cache
def triton_fault(device: torch.device) -> str | None:
    """Why the kernels cannot be used on `device`, or None if they equal the reference."""
    try:
        with (
            torch.inference_mode(False),
            torch.enable_grad(),
            torch.autocast(device.type, enabled=False),
        ):
            fused, plain = _results("gpu", device), _results("reference", torch.device("cpu"))
    except Exception as error:  # A missing compiler, driver or header: each has a class of its own.
        return str(error).strip().partition("\n")[0] or type(error).__name__
    agree = torch.allclose(fused, plain, rtol=_TOLERANCE, atol=_TOLERANCE)
    return None if agree else "their results are wrong"


def _results(backend: str, device: torch.device) -> Tensor:
    """The states, log Z and every gradient, end to end on the host."""
    generator, leaves = torch.Generator().manual_seed(0), []

    def leaf(*shape: int) -> Tensor:
        leaves.append((torch.rand(shape, generator=generator) - 0.5).to(device).requires_grad_())
        return leaves[-1]

    def affine(gates: int) -> Affine:
        return Affine(leaf(_SIZE, gates * _SIZE), leaf(_SIZE, gates * _SIZE), leaf(gates * _SIZE))

    lattice = Lattice.from_spans([4, 2], [[(0, 2), (0, 3), (1, 3)], []])
    weights = [Weights(affine(3), affine(3), affine(1)) for _ in range(2)]
    scan = import_module(f"latticener.ops.lattice.{backend}").scan
    states = scan(leaf(lattice.num_chars, _SIZE), leaf(lattice.num_words, _SIZE), lattice, weights)
    chain = Chain(leaf(2 * _SIZE), leaf(2 * _SIZE, 2 * _SIZE), leaf(2 * _SIZE))
    log_z = import_module(f"latticener.ops.crf.{backend}").log_partition(
        states, lattice.offsets, chain
    )
    gradients = torch.autograd.grad(log_z.sum(), leaves)
    return torch.cat([result.detach().flatten() for result in (states, log_z, *gradients)]).cpu()
