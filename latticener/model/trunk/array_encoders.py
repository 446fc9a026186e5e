"""The twins of `encoders`."""

from typing import Protocol

import numpy as np

from latticener.config.model import ModelConfig
from latticener.model.trunk.array_embedder import Inputs, TokenEmbedding
from latticener.model.trunk.char_gates import CharGates
from latticener.model.weights import Weights
from latticener.ops.cpu.matmul import panels
from latticener.ops.cpu.rounding import BYTES
from latticener.ops.lattice.cpu import packed, scan, word_shares
from latticener.ops.lattice.cpu.plain import lstm
from latticener.ops.lattice.graph import Lattice


class Encoder(Protocol):
    def encode(self, inputs: Inputs, lattice: Lattice, states: np.ndarray) -> None:
        """Fill `states` [rows or more, 2 * hidden]."""

    def word_shares(self, inputs: Inputs, lattice: Lattice) -> np.ndarray:
        """Each word's share of the cell that it arrives at: [words, 2], or [0, 2] if none has."""


def new_encoder(
    weights: Weights, config: ModelConfig, chars: TokenEmbedding | None, own: int, hidden: int
) -> Encoder:
    """It reads each character's vector, if it has `chars`, and then `own` more inputs."""
    kind = _LatticeEncoder if config.encoder == "lattice" else _PlainEncoder
    return kind(weights, config, chars, own, hidden)


class _LatticeEncoder:
    def __init__(
        self,
        weights: Weights,
        config: ModelConfig,
        chars: TokenEmbedding | None,
        own: int,
        hidden: int,
    ) -> None:
        self._packed, folds, shared = [], [], chars.size if chars else 0

        def affine(prefix: str, size: int, gates: int) -> tuple[np.ndarray, ...]:
            return (
                weights(f"{prefix}weight_hh", hidden, gates * hidden),
                weights(f"{prefix}weight_ih", size, gates * hidden),
                weights(f"{prefix}bias", gates * hidden),
            )

        for direction in range(2):
            char = affine(f"char_cells.{direction}.", shared + own, 3)
            alpha = affine(f"char_cells.{direction}.alpha_", shared + own, 1)
            word = affine(f"word_cells.{direction}.", config.word_size, 3)
            folds.append(np.hstack([char[1][:shared], alpha[1][:shared]]))
            char, alpha = ((hh, ih[shared:], bias) for hh, ih, bias in (char, alpha))
            self._packed.append(packed([char, word, alpha], config.bits))
        self._gates = CharGates(chars, folds, self._packed[0][0].dtype == BYTES)

    def encode(self, inputs: Inputs, lattice: Lattice, states: np.ndarray) -> None:
        folded = self._gates(inputs.chars)
        scan(lattice, inputs.own, folded, inputs.words, self._packed.__getitem__, states)

    def word_shares(self, inputs: Inputs, lattice: Lattice) -> np.ndarray:
        folded = self._gates(inputs.chars)
        return word_shares(lattice, inputs.own, folded, inputs.words, self._packed)


class _PlainEncoder:
    """`BPTTLSTM`, or `nn.LSTM`, whose weights are transposed and whose gates are i, f, g, o."""

    def __init__(
        self,
        weights: Weights,
        config: ModelConfig,
        chars: TokenEmbedding | None,
        own: int,
        hidden: int,
    ) -> None:
        shared = chars.size if chars else 0
        size = shared + own
        if config.encoder == "bptt":
            ih, hh = (
                weights("weight_ih", 2, size, 4 * hidden),
                weights("weight_hh", 2, hidden, 4 * hidden),
            )
            bias = weights("bias", 2, 4 * hidden)
        else:
            fiog = np.arange(4 * hidden).reshape(4, hidden)[[1, 0, 3, 2]].ravel()

            def both(name: str, *shape: int) -> np.ndarray:
                names = f"rightward.{name}_l0", f"leftward.{name}_l0"
                return np.stack([weights(own, 4 * hidden, *shape)[fiog].T for own in names])

            ih, hh = both("weight_ih", size), both("weight_hh", hidden)
            bias = both("bias_ih") + both("bias_hh")
        self._packed = [
            panels(hh[d], ih[d, shared:], bias[d, None], bits=config.bits) for d in range(2)
        ]
        self._gates = CharGates(chars, list(ih[:, :shared]), self._packed[0].dtype == BYTES)

    def encode(self, inputs: Inputs, lattice: Lattice, states: np.ndarray) -> None:
        lstm(lattice.offsets, inputs.own, self._gates(inputs.chars), self._packed, states)

    def word_shares(self, inputs: Inputs, lattice: Lattice) -> np.ndarray:
        return np.zeros((0, 2), np.float32)
