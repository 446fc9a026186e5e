"""The processes of a run: those that `torchrun` started, or this one alone."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed, nn

from latticener.config.schema import Config
from latticener.errors import LatticenerError
from latticener.ops.backends import choose_device

Result = TypeVar("Result")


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
            except LatticenerError as error:
                outcome[1] = error
        distributed.broadcast_object_list(outcome)
        if outcome[1] is not None:
            raise outcome[1]
        return outcome[0]

    def mean(self, value: Tensor) -> float:
        if self.size > 1:
            distributed.all_reduce(value)
        return value.item() / self.size

    def share_gradients(self, module: nn.Module) -> nn.Module:
        if self.size == 1:
            return module
        # One bucket, so that a resumed run adds up its gradients in the same order.
        return nn.parallel.DistributedDataParallel(
            module, broadcast_buffers=False, bucket_cap_mb=4096
        )


@contextmanager
def join_processes(config: Config) -> Iterator[ProcessGroup]:
    device = choose_device(config.device)
    if int(os.environ.get("WORLD_SIZE", 1)) == 1 or "RANK" not in os.environ:
        yield ProcessGroup(device)
        return
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(device)
    ours = not distributed.is_initialized()
    if ours:
        # The other ranks wait while the leader's teachers label, which may take days.
        timeout = timedelta(weeks=2) if config.distill.teachers else None
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=timeout)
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
