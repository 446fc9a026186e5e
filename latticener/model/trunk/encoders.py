"""The built-in encoders, behind the contract that a user's own meets too."""

import numpy as np
import torch
from torch import Tensor, nn

from latticener.config.model import ModelConfig
from latticener.nn.bptt import BPTTLSTM
from latticener.nn.encoder import Encoder, checked_options, registered_encoder
from latticener.nn.lattice import LatticeLSTM
from latticener.ops.lattice import reference
from latticener.ops.lattice.graph import Lattice
from latticener.ops.tensors import pack, pad


def new_encoder(config: ModelConfig, input_size: int, hidden_size: int) -> Encoder:
    sizes, name = (input_size, config.word_size, hidden_size), config.encoder
    if config.is_built_in:
        return _BUILT_IN[name](*sizes)
    return registered_encoder(name)(*sizes, **checked_options(name, config.encoder_options))


class _LatticeEncoder(LatticeLSTM, Encoder):
    def word_shares(self, chars: Tensor, words: Tensor, lattice: Lattice) -> Tensor:
        shares = chars.new_zeros(lattice.num_words, 2)
        for direction, weights in enumerate(self._weights()):
            own_words = words[direction] if words.dim() == 3 else words
            for step in reference.steps(chars, own_words, lattice, weights, direction):
                shares[step.words, direction] = step.shares[1:].mean(dim=1)
        return shares


class _CharEncoder(Encoder):
    """It takes no shortcuts, so it has no words to explain."""

    def word_shares(self, chars: Tensor, words: Tensor, lattice: Lattice) -> Tensor:
        return chars.new_zeros(0, 2)


class _BPTTEncoder(BPTTLSTM, _CharEncoder):
    def __init__(self, input_size: int, word_size: int, hidden_size: int) -> None:
        super().__init__(input_size, hidden_size, bidirectional=True)

    def forward(self, chars: Tensor, words: Tensor, lattice: Lattice) -> Tensor:  # type: ignore[override]
        return super().forward(chars, lattice)


class _TorchEncoder(_CharEncoder):
    """Two padded one-way passes are faster on a CPU than one packed pass both ways."""

    def __init__(self, input_size: int, word_size: int, hidden_size: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(input_size, hidden_size, batch_first=True)
        self.leftward = nn.LSTM(input_size, hidden_size, batch_first=True)
        self.output_size = 2 * hidden_size

    def forward(self, chars: Tensor, words: Tensor, lattice: Lattice) -> Tensor:
        offsets = lattice.offsets
        # Packed rows turned upside down are the same sentences, each of them mirrored.
        mirrored = _read(self.leftward, chars.flip(0), offsets[-1] - offsets[::-1])
        return torch.cat([_read(self.rightward, chars, offsets), mirrored.flip(0)], dim=1)


def _read(lstm: nn.LSTM, rows: Tensor, offsets: np.ndarray) -> Tensor:
    states, _ = lstm(pad(rows, offsets, np.diff(offsets).max()))
    return pack(states, offsets)


_BUILT_IN: dict[str, type[Encoder]] = {
    "lattice": _LatticeEncoder,
    "bptt": _BPTTEncoder,
    "lstm": _TorchEncoder,
    "softlexicon": _TorchEncoder,
}
