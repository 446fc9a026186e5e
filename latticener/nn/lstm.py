"""torch's own LSTM, behind the interface of the other encoders."""

import numpy as np
import torch
from torch import Tensor, nn

from latticener.ops.lattice.graph import Lattice
from latticener.ops.packing import pack, pad


class TorchLSTM(nn.Module):
    """Bidirectional. Two padded one-way passes are faster on a CPU than one packed pass."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(input_size, hidden_size, batch_first=True)
        self.leftward = nn.LSTM(input_size, hidden_size, batch_first=True)
        self.output_size = 2 * hidden_size

    def forward(self, chars: Tensor, lattice: Lattice) -> Tensor:
        """[rows, input] -> [rows, output]"""
        offsets = lattice.offsets
        # Packed rows turned upside down are the same sentences, each of them mirrored.
        mirrored = _read(self.leftward, chars.flip(0), offsets[-1] - offsets[::-1])
        return torch.cat([_read(self.rightward, chars, offsets), mirrored.flip(0)], dim=1)


def _read(lstm: nn.LSTM, rows: Tensor, offsets: np.ndarray) -> Tensor:
    states, _ = lstm(pad(rows, offsets, np.diff(offsets).max()))
    return pack(states, offsets)
