"""The twins of `encoders`."""

from typing import Protocol

import numpy as np

from latticener.config.model import ModelConfig
from latticener.model.trunk.array_embedder import Inputs
from latticener.model.weights import Weights
from latticener.ops.cpu.matmul import Linear, panels
from latticener.ops.lattice.cpu import packed, scan
from latticener.ops.lattice.cpu.forward import Tape, word_shares
from latticener.ops.lattice.cpu.layers import Folded
from latticener.ops.lattice.cpu.plain import lstm
from latticener.ops.lattice.graph import Lattice


class Encoder(Protocol):
    def encode(self, inputs: Inputs, lattice: Lattice) -> np.ndarray:
        """The states, [rows, 2 * hidden]."""

    def word_shares(self, inputs: Inputs, lattice: Lattice) -> np.ndarray:
        """Each word's share of the cell that it arrives at: [words, 2], or [0, 2] if none has."""


def new_encoder(
    weights: Weights, config: ModelConfig, shared: int, own: int, hidden: int
) -> Encoder:
    """For `Inputs` of these two widths."""
    kind = _LatticeEncoder if config.encoder == "lattice" else _PlainEncoder
    return kind(weights, config, shared, own, hidden)


def _folded(inputs: Inputs, folds: list[Linear]) -> list[Folded]:
    return [Folded(fold.product(inputs.shared), inputs.kinds) for fold in folds]


class _LatticeEncoder:
    def __init__(
        self, weights: Weights, config: ModelConfig, shared: int, own: int, hidden: int
    ) -> None:
        self._packed, self._folds = [], []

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
            self._folds.append(
                Linear(np.hstack([char[1][:shared], alpha[1][:shared]]), bits=config.bits)
            )
            char, alpha = ((hh, ih[shared:], bias) for hh, ih, bias in (char, alpha))
            self._packed.append(packed([char, word, alpha], config.bits))

    def encode(self, inputs: Inputs, lattice: Lattice) -> np.ndarray:
        return self._scan(inputs, lattice, keep=False)[0]

    def word_shares(self, inputs: Inputs, lattice: Lattice) -> np.ndarray:
        shares = np.zeros((lattice.num_words, 2), np.float32)
        for number, tape in enumerate(self._scan(inputs, lattice, keep=True)[1]):
            shares[tape.schedule.edges.words, number % 2] = word_shares(tape)
        return shares

    def _scan(self, inputs: Inputs, lattice: Lattice, keep: bool) -> tuple[np.ndarray, list[Tape]]:
        folded = _folded(inputs, self._folds)
        return scan(lattice, inputs.own, folded, inputs.words, self._packed, keep)


class _PlainEncoder:
    """`BPTTLSTM`, or `nn.LSTM`, whose weights are transposed and whose gates are i, f, g, o."""

    def __init__(
        self, weights: Weights, config: ModelConfig, shared: int, own: int, hidden: int
    ) -> None:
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
        self._folds = [Linear(ih[d, :shared]) for d in range(2)]
        self._packed = [
            panels(hh[d], ih[d, shared:], bias[d, None], bits=config.bits) for d in range(2)
        ]

    def encode(self, inputs: Inputs, lattice: Lattice) -> np.ndarray:
        return lstm(lattice.offsets, inputs.own, _folded(inputs, self._folds), self._packed)

    def word_shares(self, inputs: Inputs, lattice: Lattice) -> np.ndarray:
        return np.zeros((0, 2), np.float32)
