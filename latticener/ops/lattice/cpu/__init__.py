"""The fused CPU backend: deals a batch out to threads, and joins the kernels to autograd."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from latticener.ops.cpu.threads import in_parallel
from latticener.ops.lattice.cpu.backward import backward
from latticener.ops.lattice.cpu.forward import forward
from latticener.ops.lattice.cpu.schedule import sort_edges
from latticener.ops.lattice.graph import Lattice
from latticener.ops.lattice.weights import Weights
from latticener.ops.packing import to_floats

# Enough sentences to reuse each weight loaded, and few enough that a step stays in the cache.
_GROUP_SIZE = 48


class _Job(NamedTuple):
    direction: int
    group: np.ndarray


def scan(chars: Tensor, words: Tensor, lattice: Lattice, weights: Sequence[Weights]) -> Tensor:
    """See `reference.scan`. Computes in float32, on the host, wherever the tensors are."""
    parameters = [
        tensor
        for own_weights in weights
        for weight_ih, weight_hh, bias in own_weights
        for tensor in (
            weight_hh,
            weight_ih,
            torch.zeros_like(weight_hh[0]) if bias is None else bias,
        )
    ]
    tensors = chars, words, *parameters
    if torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors):
        return _Scan.apply(lattice, *tensors)
    return _Recurrence(lattice, *tensors).forward(keep=False)


class _Recurrence:
    """One batch, as the kernels take it."""

    def __init__(self, lattice: Lattice, chars: Tensor, words: Tensor, *parameters: Tensor) -> None:
        self.lattice, self.device = lattice, chars.device
        self.chars, self.words = to_floats(chars), to_floats(words)
        arrays = [to_floats(tensor) for tensor in parameters]
        layers = [(*arrays[i : i + 2], arrays[i + 2][None]) for i in range(0, len(arrays), 3)]
        self.parameters: list[Any] = [tuple(layers[i : i + 3]) for i in range(0, len(layers), 3)]
        self.directions, self.hidden = len(self.parameters), len(arrays[0])
        self.jobs = _deal(lattice.offsets, self.directions)
        self.tapes: list[Any] = []

    def forward(self, keep: bool) -> Tensor:
        lattice, rows = self.lattice, len(self.chars)
        edges = [sort_edges(*lattice.edges(d), rows) for d in range(self.directions)]
        states = np.empty((rows, self.directions, self.hidden), np.float32)

        def run(job: _Job) -> Any:
            d = job.direction
            words = self.words[d] if self.words.ndim == 3 else self.words
            batch = self.chars, words, lattice.offsets, edges[d]
            return forward(*batch, job.group, d, self.parameters[d], states, keep)

        self.tapes = in_parallel(run, self.jobs)
        return torch.from_numpy(states.reshape(rows, -1)).to(self.device)

    def backward(self, d_output: Tensor) -> list[Tensor]:
        """The gradients of the constructor's tensors."""
        if not self.tapes:  # An earlier backward pass through a retained graph used them up.
            self.forward(keep=True)
        tapes, self.tapes = self.tapes, []
        d_states = to_floats(d_output).reshape(len(self.chars), self.directions, self.hidden)
        d_chars = np.empty((self.directions, *self.chars.shape), np.float32)
        d_words = np.empty((self.directions, *self.words.shape[-2:]), np.float32)

        def run(index: int) -> tuple[np.ndarray, ...]:
            d = self.jobs[index].direction
            return backward(tapes[index], d, self.parameters[d], d_states, d_chars[d], d_words[d])

        results = in_parallel(run, range(len(tapes)))
        gradients = [torch.from_numpy(d_chars).sum(dim=0), torch.from_numpy(d_words)]
        if self.words.ndim == 2:
            gradients[1] = gradients[1].sum(dim=0)
        for direction in range(self.directions):
            for first, *others in zip(*results[direction :: self.directions], strict=True):
                for other in others:
                    first += other
                parts = first[: self.hidden], first[self.hidden : -1], first[-1]
                gradients += map(torch.from_numpy, parts)
        return [gradient.to(self.device) for gradient in gradients]


def _deal(offsets: np.ndarray, directions: int) -> list[_Job]:
    """Deal the sentences like cards, longest first, so that the groups have equal work."""
    order = (offsets[:-1] - offsets[1:]).argsort(kind="stable")
    for_threads = -(-torch.get_num_threads() // directions)
    rounds = -(-len(order) // (for_threads * _GROUP_SIZE))
    groups = min(len(order), for_threads * rounds)
    return [_Job(d, order[i::groups].copy()) for i in range(groups) for d in range(directions)]


class _Scan(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, lattice: Lattice, *tensors: Tensor) -> Tensor:
        ctx.save_for_backward(*tensors)
        ctx.recurrence = _Recurrence(lattice, *tensors)
        return ctx.recurrence.forward(keep=True)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_output: Tensor) -> tuple[Tensor | None, ...]:
        _ = ctx.saved_tensors  # Raises if one has been changed in place since the forward pass.
        return None, *ctx.recurrence.backward(d_output)
