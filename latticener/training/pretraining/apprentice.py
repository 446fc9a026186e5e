"""A network that learns to predict a transformer's states, beside its entities."""

from collections.abc import Collection, Sequence
from itertools import compress

import numpy as np
import torch
from torch import Tensor, nn

from latticener.files.storage import Arrays
from latticener.model.features.batch import Batch
from latticener.model.head.flat import Targets
from latticener.model.network import Network
from latticener.ops.tensors import to_device
from latticener.training.pretraining.states import States, principal_axes

_COMPONENTS = 256
_RIDGE = 1e-2


class Apprentice(Network):
    """Shares the trunk and the head of `network`, and adds a layer that only pretraining needs.

    Of sentences that the teacher has not `read`, it learns only the entities.

    Attributes:
        centre, axes: [state size] and [state size, components], from a state to its target.
    """

    def __init__(self, network: Network, states: States, read: Collection[str]) -> None:
        nn.Module.__init__(self)
        self.trunk, self.head = network.trunk, network.head
        # A copy of the network shares what is in a function.
        self._states, self._was_read = lambda texts: states(texts), lambda text: text in read
        size, components = states.size, min(_COMPONENTS, states.size)
        self.readout = nn.Linear(self.trunk.output_size, components)
        self.centre = nn.Parameter(torch.zeros(size), requires_grad=False)
        self.axes = nn.Parameter(torch.zeros(size, components), requires_grad=False)

    @torch.no_grad()
    def prepare(self, sample: Batch) -> None:
        """Choose the targets, and fit the readout, so that a base that goes on is not shaken."""
        self.centre[:], self.axes[:] = principal_axes(self._states(sample.texts), _COMPONENTS)
        own = self.trunk(sample)
        mean = own.mean(dim=0)
        spread = (own - mean).T @ (own - mean) + _RIDGE * len(own) * torch.eye(len(mean))
        self.readout.weight[:] = torch.linalg.solve(spread, own.T @ self._targets(sample.texts)).T
        self.readout.bias[:] = -self.readout.weight @ mean

    def targets(self) -> Arrays:
        """For a checkpoint: another processor might choose other axes."""
        return {name: self.get_parameter(name).numpy(force=True) for name in ("centre", "axes")}

    def restore_targets(self, state: Arrays) -> None:
        for name in self.targets():
            self.get_parameter(name).copy_(torch.from_numpy(state[name]))

    def _loss(self, states: Tensor, batch: Batch, targets: Targets, margin: float) -> Tensor:
        states = self.trunk.dropout(states)
        return self._error(states, batch) + self.head.loss(states, batch, targets, margin)

    @torch.inference_mode()
    def unexplained(self, batch: Batch) -> float:
        """The share of the targets' variance that the network misses."""
        states = self.trunk(batch, self.head.hints(batch))
        return self._error(states, batch).item() / len(states)

    def _error(self, states: Tensor, batch: Batch) -> Tensor:
        read = np.array(list(map(self._was_read, batch.texts)))
        rows = to_device(np.flatnonzero(read.repeat(np.diff(batch.lattice.offsets))), states.device)
        guesses = self.readout(states.index_select(0, rows))
        targets = self._targets(list(compress(batch.texts, read)))
        return nn.functional.mse_loss(guesses, targets, reduction="sum") / self.readout.out_features

    def _targets(self, texts: Sequence[str]) -> Tensor:
        """[rows, components], with a mean variance of 1."""
        states = to_device(self._states(texts), self.axes.device)
        return torch.addmm(-self.centre @ self.axes, states, self.axes)
