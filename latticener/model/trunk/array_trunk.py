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
from latticener.ops.cpu.memory import matrix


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
        chars, below = self._embedder.chars, 2 * config.hidden_size
        inputs = [(chars, self._embedder.own_size), *[(None, below)] * (config.layers - 1)]
        self._first, *self._upper = (
            new_encoder(weights.under(f"encoders.{layer}"), config, *own, config.hidden_size)
            for layer, own in enumerate(inputs)
        )
        self._top = None
        if config.top_size:
            self._top = new_encoder(weights.under("top"), config, None, below, config.top_size)

    def __reduce__(self) -> tuple[Any, ...]:
        # Weights are packed for one processor, and a pickle may go to another.
        return ArrayTrunk, self._arguments

    @cached_property
    def precise(self) -> "ArrayTrunk":
        weights, config, shapes = self._arguments
        finer = config.model_copy(update={"bits": 16})
        return self if config == finer else ArrayTrunk(weights, finer, shapes)

    def __call__(self, batch: Batch, hints: np.ndarray) -> np.ndarray:
        inputs, lattice = self._embedder(batch, hints), batch.lattice
        rows, width = len(batch.segments), 2 * self._arguments[1].hidden_size
        # With a spare row, each direction's columns have the type of a `matrix`.
        states = np.empty((rows + 1, self.output_size), np.float32)
        self._first.encode(inputs, lattice, states[:, :width])
        inputs = inputs._replace(own=states[:, :width])
        for encoder in self._upper:
            encoder.encode(inputs, lattice, further := matrix(rows, width))
            states[:rows, :width] += further[:rows]
        if self._top:
            self._top.encode(inputs, lattice, states[:, width:])
        return states[:rows]

    def word_shares(self, batch: Batch, hints: np.ndarray) -> np.ndarray:
        return self.precise._first.word_shares(self._embedder(batch, hints), batch.lattice)

    def weights(self) -> Arrays:
        return self._arguments[0].as_saved()
