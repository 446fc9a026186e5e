"""A trunk under a head: the part of a model that learns."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from latticener.model.array_network import ArrayNetwork, Loaded
from latticener.model.features.batch import Batch
from latticener.model.features.featuriser import Featuriser
from latticener.model.head.array_head import ArrayHead
from latticener.model.head.flat import Bonus, FlatHead, Targets
from latticener.model.head.nested import NestedHead
from latticener.model.model import Model
from latticener.model.trunk.array_trunk import ArrayTrunk, TaggingTrunk
from latticener.model.trunk.bridge import TorchTrunk, load_weights, weights_of
from latticener.model.trunk.transformer import Transformer
from latticener.model.trunk.trunk import Trunk
from latticener.model.weights import Weights

Penalty = Callable[[Tensor, Batch], Tensor]


class Network(nn.Module):
    def __init__(
        self, featuriser: Featuriser, transformer: Transformer | None, num_labels: int, bonus: Bonus
    ) -> None:
        super().__init__()
        self.trunk = Trunk(featuriser.config, featuriser.shapes, transformer)
        kind = NestedHead if featuriser.config.nested else FlatHead
        self.head = kind(featuriser.config, self.trunk.output_size, num_labels, bonus)

    def forward(
        self, batch: Batch, targets: Targets, margin: float, penalty: Penalty | None = None
    ) -> Tensor:
        """The summed loss."""
        states = self.trunk(batch, self.head.hints(batch))
        loss = self._loss(states, batch, targets, margin)
        return loss + penalty(states, batch) if penalty else loss

    def _loss(self, states: Tensor, batch: Batch, targets: Targets, margin: float) -> Tensor:
        return self.head.loss(states, batch, targets, margin, self.trunk.dropout)


Trainable = Model[Network]


def for_training(model: Loaded) -> Trainable:
    """With a network of its own, but for any transformer, which the two share."""
    old = model.network
    with torch.random.fork_rng(devices=[]):  # It must not move the caller's random numbers.
        network = Network(
            model.featuriser, old.trunk.transformer, len(model.labels), old.head.bonus
        )
    load_weights(network, old.weights())
    return model.with_network(network.eval())


def for_tagging(model: Trainable) -> Loaded:
    """A snapshot, where the trunk has a twin in arrays. Otherwise it reads through the same one."""
    network, config = model.network, model.featuriser.config
    trunk: TaggingTrunk = twin_of(network.trunk, model.featuriser) or TorchTrunk(network.trunk)
    sizes = trunk.output_size, len(model.labels)
    head = ArrayHead(_snapshot(network.head), config, *sizes, network.head.bonus)
    return model.with_network(ArrayNetwork(trunk, head))


def twin_of(trunk: Trunk, featuriser: Featuriser) -> ArrayTrunk | None:
    """A snapshot in arrays, unless it has a GPU, a transformer or a user's encoder."""
    if not TorchTrunk(trunk).on_cpu or trunk.transformer or not featuriser.config.is_built_in:
        return None
    return ArrayTrunk(_snapshot(trunk), featuriser.config, featuriser.shapes)


def _snapshot(module: nn.Module) -> Weights:
    return Weights({name: array.copy() for name, array in weights_of(module).items()})
