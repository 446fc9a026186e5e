"""A trunk under a head: the part of a model that learns."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from latticener.features.batch import Batch
from latticener.features.featuriser import Featuriser
from latticener.head.flat import Bonus, FlatHead, Targets
from latticener.head.inference import InferenceHead
from latticener.head.nested import NestedHead
from latticener.inference.torch_trunk import TorchTrunk, load_weights, weights_of
from latticener.inference.trunk import ArrayTrunk, InferenceTrunk
from latticener.inference.weights import Weights
from latticener.nn.transformer import Transformer
from latticener.nn.trunk import Trunk
from latticener.tagging.inference import InferenceNetwork, Loaded
from latticener.tagging.model import Model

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
        loss = self._loss(self.trunk.dropout(states), batch, targets, margin)
        return loss + penalty(states, batch) if penalty else loss

    def _loss(self, states: Tensor, batch: Batch, targets: Targets, margin: float) -> Tensor:
        return self.head.loss(states, batch, targets, margin)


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


def for_inference(model: Trainable) -> Loaded:
    """On a CPU and with no transformer, a snapshot. Otherwise it reads through the same trunk."""
    network, config = model.network, model.featuriser.config
    trunk: InferenceTrunk = TorchTrunk(network.trunk)
    if trunk.on_cpu and not trunk.transformer:
        trunk = ArrayTrunk(_snapshot(network.trunk), config, model.featuriser.shapes)
    sizes = trunk.output_size, len(model.labels)
    head = InferenceHead(_snapshot(network.head), config, *sizes, network.head.bonus)
    return model.with_network(InferenceNetwork(trunk, head))


def _snapshot(module: nn.Module) -> Weights:
    return Weights({name: array.copy() for name, array in weights_of(module).items()})
