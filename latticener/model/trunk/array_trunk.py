"""The twin of `trunk`, for a network with no transformer."""

from functools import cached_property
from typing import Any, Protocol

import numpy as np

from latticener.config.model import ModelConfig
from latticener.files.storage import Arrays
from latticener.model.features.batch import Batch, InputShapes
from latticener.model.trunk.array_embedder import Embedder
from latticener.model.trunk.array_encoders import new_encoder
from latticener.model.weights import Weights


class TaggingTrunk(Protocol):
    """Its `hints` [words, word size] are whatever a head adds to each word's embedding."""

    output_size: int

    @property
    def on_cpu(self) -> bool: ...

    @property
    def transformer(self) -> Any: ...

    @property
    def precise(self) -> "TaggingTrunk":
        """The same, with no products in 8 bits."""

    def __call__(self, batch: Batch, hints: np.ndarray) -> np.ndarray:
        """The states, [rows, output]."""

    def word_shares(self, batch: Batch, hints: np.ndarray) -> np.ndarray:
        """As the first encoder gives them."""

    def weights(self) -> Arrays: ...


class ArrayTrunk:
    on_cpu, transformer = True, None

    def __init__(self, weights: Weights, config: ModelConfig, shapes: InputShapes) -> None:
        self._arguments, self.output_size = (
            (weights, config, shapes),
            2 * (config.hidden_size + config.top_size),
        )
        self._embedder = Embedder(weights.under("embedder"), config, shapes)
        widths = [(config.char_size, self._embedder.own_size)]
        widths += [(0, below := 2 * config.hidden_size)] * (config.layers - 1)
        self._first, *self._upper = (
            new_encoder(weights.under(f"encoders.{layer}"), config, *own, config.hidden_size)
            for layer, own in enumerate(widths)
        )
        self._top = None
        if config.top_size:
            self._top = new_encoder(weights.under("top"), config, 0, below, config.top_size)

    def __reduce__(self) -> tuple[Any, ...]:
        # Weights are packed for one processor, and a pickle may go to another.
        return ArrayTrunk, self._arguments

    @cached_property
    def precise(self) -> "ArrayTrunk":
        weights, config, shapes = self._arguments
        finer = config.model_copy(update={"bits": 16})
        return self if config == finer else ArrayTrunk(weights, finer, shapes)

    def __call__(self, batch: Batch, hints: np.ndarray) -> np.ndarray:
        inputs = self._embedder(batch, hints)
        states = self._first.encode(inputs, batch.lattice)
        upper = inputs._replace(shared=inputs.shared[:1, :0], kinds=0 * inputs.kinds)
        for encoder in self._upper:
            states = states + encoder.encode(upper._replace(own=states), batch.lattice)
        if self._top:
            above = self._top.encode(upper._replace(own=states), batch.lattice)
            states = np.concatenate([states, above], axis=1)
        return states

    def word_shares(self, batch: Batch, hints: np.ndarray) -> np.ndarray:
        return self.precise._first.word_shares(self._embedder(batch, hints), batch.lattice)

    def weights(self) -> Arrays:
        return self._arguments[0].as_saved()
