"""The processes of a run: those that `torchrun` started, or this one alone."""

import logging
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from importlib import import_module
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, distributed

from latticener.config.schema import Config
from latticener.errors import LatticenerError
from latticener.ops.backends import choose_device

Result = TypeVar("Result")

# The other ranks wait while the leader loads vectors, or for days while its teachers label.
# torchrun stops them all if one dies.
_TIMEOUT = timedelta(weeks=2)


@dataclass(frozen=True)
class ProcessGroup:
    """Rank 0 leads: it alone scores dev and touches the output folder."""

    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def from_leader(self, work: Callable[[], Result]) -> Result:
        """Have the leader do `work`, and give every rank its result or its error."""
        if self.size == 1:
            return work()
        outcome: list[Any] = [None, None]
        if self.leads:
            try:
                outcome[0] = work()
            except (LatticenerError, OSError) as error:
                outcome[1] = error
        distributed.broadcast_object_list(outcome)
        if outcome[1] is not None:
            raise outcome[1]
        return outcome[0]

    def mean(self, value: Tensor) -> float:
        if self.size > 1:
            distributed.all_reduce(value)
        return value.item() / self.size

    def average_gradients(self, parameters: Collection[Tensor]) -> None:
        """Give every rank the mean gradients, summed in the same order each time.

        DistributedDataParallel would send sparse ones through gloo's sparse all-reduce, which
        corrupts memory in torch 2.13.
        """
        if self.size == 1:
            return
        dense = []
        for parameter in parameters:
            if parameter.grad is None:
                parameter.grad = torch.zeros_like(parameter)
            if parameter.grad.is_sparse:
                parameter.grad = self._sparse_mean(parameter.grad.coalesce())
            else:
                dense.append(parameter.grad)
        total = torch.cat([gradient.flatten() for gradient in dense])
        distributed.all_reduce(total)
        means = total.div_(self.size).split([gradient.numel() for gradient in dense])
        for gradient, mean in zip(dense, means, strict=True):
            gradient.copy_(mean.view_as(gradient))

    def _sparse_mean(self, gradient: Tensor) -> Tensor:
        shares: list[Any] = [None] * self.size
        distributed.all_gather_object(
            shares, (gradient.indices().numpy(), gradient.values().numpy())
        )
        ids, values = zip(*shares, strict=True)
        rows, means = torch.from_numpy(np.hstack(ids)), np.vstack(values) / self.size
        return torch.sparse_coo_tensor(rows, means, gradient.shape, check_invariants=False)


@contextmanager
def join_processes(config: Config) -> Iterator[ProcessGroup]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1 or "RANK" not in os.environ:
        yield ProcessGroup(choose_device(config.device))
        return
    if config.device != "cpu" and torch.cuda.is_available():  # So that each tries its own GPU.
        torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))
    device = choose_device(config.device)
    if device.type == "cuda":
        device = torch.device("cuda", torch.cuda.current_device())
    ours = not distributed.is_initialized()
    if ours:
        # torch.optim imports this, whose default arguments would keep our group alive for good.
        # Its threads could then abort the process as it exits.
        import_module("torch.distributed.nn")
        backend = "nccl" if device.type == "cuda" else "gloo"
        distributed.init_process_group(backend, timeout=_TIMEOUT)
    group = ProcessGroup(device, distributed.get_rank(), distributed.get_world_size())
    logger = logging.getLogger("latticener")
    level = logger.level
    if not group.leads:
        logger.setLevel(logging.ERROR)
    try:
        yield group
    finally:
        logger.setLevel(level)
        if ours:
            distributed.destroy_process_group()
