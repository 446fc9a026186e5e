"""The trunk in torch behind arrays, to tag with a GPU, a transformer or a user's encoder."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import torch
from torch import nn

from latticener.config.model import ModelConfig
from latticener.files.storage import Arrays, MisfitError
from latticener.model.features.batch import Batch, InputShapes
from latticener.model.trunk.transformer import Transformer
from latticener.model.trunk.transformer.blueprint import Blueprint
from latticener.model.trunk.trunk import Trunk
from latticener.ops.bags import Bags
from latticener.ops.tensors import to_device, to_floats


class TorchTrunk:
    def __init__(self, trunk: Trunk) -> None:
        self._trunk, self.transformer, self.output_size = (
            trunk,
            trunk.transformer,
            trunk.output_size,
        )

    @classmethod
    def of(
        cls,
        weights: Arrays,
        config: ModelConfig,
        shapes: InputShapes,
        blueprint: Mapping[str, Any] | None,
        device: str,
    ) -> Self:
        with torch.random.fork_rng(
            devices=[]
        ):  # Loading must not move the caller's random numbers.
            trunk = Trunk(
                config, shapes, Transformer(Blueprint(**blueprint)) if blueprint else None
            )
        load_weights(trunk, weights)
        return cls(trunk.to(device).eval())

    @property
    def on_cpu(self) -> bool:
        return self._device.type == "cpu"

    @property
    def precise(self) -> Self:
        return self

    @torch.inference_mode()
    def __call__(self, batch: Batch, hints: np.ndarray) -> np.ndarray:
        return to_floats(self._trunk(batch, self._as_bags(hints)))

    @torch.inference_mode()
    def word_shares(self, batch: Batch, hints: np.ndarray) -> np.ndarray:
        return to_floats(self._trunk.word_shares(batch, self._as_bags(hints)))

    def weights(self) -> Arrays:
        return weights_of(self._trunk)

    def _as_bags(self, hints: np.ndarray) -> list[Bags]:
        return [Bags(to_device(hints, self._device), np.arange(len(hints)))]

    @property
    def _device(self) -> torch.device:
        return next(self._trunk.parameters()).device


def weights_of(module: nn.Module) -> Arrays:
    return {name: tensor.numpy(force=True) for name, tensor in module.state_dict().items()}


def load_weights(module: nn.Module, weights: Arrays) -> None:
    shapes = {name: array.shape for name, array in weights.items()}
    if shapes != {name: tensor.shape for name, tensor in module.state_dict().items()}:
        raise MisfitError("its weights do not fit its network")
    module.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
