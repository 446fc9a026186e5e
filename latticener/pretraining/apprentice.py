"""A network that learns to predict a transformer's states, beside its entities."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from latticener.features.batch import Batch
from latticener.head.flat import Targets
from latticener.ops.tensors import to_device
from latticener.storage import Arrays
from latticener.tagging.network import Network

ReadStates = Callable[[Sequence[str]], np.ndarray]

_COMPONENTS = 256
# Each component is divided by this power of its variance. With 0, a few would drown the others
# out, and with a half, the faintest would count as much as they do.
_WHITENING = 0.25
_RIDGE = 1e-2


class Apprentice(Network):
    """Shares the trunk and the head of `network`, and adds a layer that only pretraining needs.

    Attributes:
        centre, axes: [state size] and [state size, components], from a state to its target.
    """

    def __init__(self, network: Network, read_states: ReadStates, size: int) -> None:
        nn.Module.__init__(self)
        self.trunk, self.head = network.trunk, network.head
        self._read_states = lambda texts: read_states(texts)  # A copy of the network shares it.
        components = min(_COMPONENTS, size)
        self.readout = nn.Linear(self.trunk.output_size, components)
        self.centre = nn.Parameter(torch.zeros(size), requires_grad=False)
        self.axes = nn.Parameter(torch.zeros(size, components), requires_grad=False)

    @torch.no_grad()
    def prepare(self, sample: Batch) -> None:
        """Choose the targets, and fit the readout, so that a base that goes on is not shaken."""
        states = torch.from_numpy(self._read_states(sample.texts)).double()
        variances, axes = torch.linalg.eigh(states.T.cov(correction=0))
        variances, axes = variances[-self.axes.shape[1] :], axes[:, -self.axes.shape[1] :]
        scales = variances.clamp(min=1e-6 * variances.max() + 1e-12) ** -_WHITENING
        self.centre[:] = states.mean(dim=0)
        self.axes[:] = axes * scales / (variances * scales**2).mean().clamp(min=1e-12).sqrt()

        own = self.trunk(sample)
        mean = own.mean(dim=0)
        spread = (own - mean).T @ (own - mean) + _RIDGE * len(own) * torch.eye(len(mean))
        self.readout.weight[:] = torch.linalg.solve(spread, own.T @ self._targets(sample)).T
        self.readout.bias[:] = -self.readout.weight @ mean

    def targets(self) -> Arrays:
        """For a checkpoint: another processor might choose other axes."""
        return {name: self.get_parameter(name).numpy(force=True) for name in ("centre", "axes")}

    def restore_targets(self, state: Arrays) -> None:
        for name in self.targets():
            self.get_parameter(name).copy_(torch.from_numpy(state[name]))

    def _loss(self, states: Tensor, batch: Batch, targets: Targets, margin: float) -> Tensor:
        return self._error(states, batch) + self.head.loss(states, batch, targets, margin)

    @torch.inference_mode()
    def unexplained(self, batch: Batch) -> float:
        """The share of the targets' variance that the network misses."""
        states = self.trunk(batch, self.head.hints(batch))
        return self._error(states, batch).item() / len(states)

    def _error(self, states: Tensor, batch: Batch) -> Tensor:
        error = nn.functional.mse_loss(self.readout(states), self._targets(batch), reduction="sum")
        return error / self.readout.out_features

    def _targets(self, batch: Batch) -> Tensor:
        """[rows, components], with a mean variance of 1."""
        states = to_device(self._read_states(batch.texts), self.axes.device)
        return torch.addmm(-self.centre @ self.axes, states, self.axes)
