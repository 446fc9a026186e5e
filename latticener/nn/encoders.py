"""The encoders that a config can name, all behind one contract."""

import numpy as np
import torch
from torch import Tensor, nn

from latticener.config.model import ModelConfig
from latticener.nn.bptt import BPTTLSTM
from latticener.nn.lattice import LatticeLSTM
from latticener.ops.lattice import reference
from latticener.ops.lattice.graph import Lattice
from latticener.ops.tensors import pack, pad


class Encoder(nn.Module):
    """Reads chars [rows, input] and words [words, size] or [2, words, size], both ways."""

    def encode(self, chars: Tensor, words: Tensor, lattice: Lattice) -> Tensor:
        """The states, [rows, 2 * hidden]."""
        return self(chars, lattice)

    def word_shares(self, chars: Tensor, words: Tensor, lattice: Lattice) -> Tensor:
        """Each word's share of the cell that it arrives at: [words, 2], or [0, 2] if none has."""
        return chars.new_zeros(0, 2)


def new_encoder(config: ModelConfig, input_size: int, hidden_size: int) -> Encoder:
    if config.encoder == "lattice":
        return _LatticeEncoder(input_size, config.word_size, hidden_size)
    if config.encoder == "bptt":
        return _BPTTEncoder(input_size, hidden_size, bidirectional=True)
    return _TorchEncoder(input_size, hidden_size)


class _LatticeEncoder(LatticeLSTM, Encoder):
    def encode(self, chars: Tensor, words: Tensor, lattice: Lattice) -> Tensor:
        return self(chars, words, lattice)

    def word_shares(self, chars: Tensor, words: Tensor, lattice: Lattice) -> Tensor:
        shares = chars.new_zeros(lattice.num_words, 2)
        for direction, weights in enumerate(self._weights()):
            own_words = words[direction] if words.dim() == 3 else words
            for step in reference.steps(chars, own_words, lattice, weights, direction):
                shares[step.words, direction] = step.shares[1:].mean(dim=1)
        return shares


class _BPTTEncoder(BPTTLSTM, Encoder):
    pass


class _TorchEncoder(Encoder):
    """Two padded one-way passes are faster on a CPU than one packed pass both ways."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(input_size, hidden_size, batch_first=True)
        self.leftward = nn.LSTM(input_size, hidden_size, batch_first=True)

    def forward(self, chars: Tensor, lattice: Lattice) -> Tensor:
        offsets = lattice.offsets
        # Packed rows turned upside down are the same sentences, each of them mirrored.
        mirrored = _read(self.leftward, chars.flip(0), offsets[-1] - offsets[::-1])
        return torch.cat([_read(self.rightward, chars, offsets), mirrored.flip(0)], dim=1)


def _read(lstm: nn.LSTM, rows: Tensor, offsets: np.ndarray) -> Tensor:
    states, _ = lstm(pad(rows, offsets, np.diff(offsets).max()))
    return pack(states, offsets)
