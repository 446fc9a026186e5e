"""The baseline encoder: a plain LSTM whose backward pass is derived by hand."""

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from latticener.nn.padding import Padding
from latticener.ops import bptt
from latticener.ops.lattice.graph import Lattice
from latticener.ops.tensors import pack, pad


class BPTTLSTM(nn.Module):
    """An LSTM over characters alone. With `candidate="tanh"` it computes what `nn.LSTM` does.

    Args:
        candidate: the activation of the candidate cell, `tanh` or `sigmoid`.

    Attributes:
        weight_ih: [directions, input, 4 * hidden], left to right first, gates in order f, i, o, g.
        weight_hh: [directions, hidden, 4 * hidden].
        bias: [directions, 4 * hidden].
        output_size: directions * hidden.
    """

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bidirectional: bool = False,
        candidate: str = "tanh",
    ) -> None:
        super().__init__()
        if min(input_size, hidden_size) < 1:
            raise ValueError(f"sizes must be 1 or more, not {input_size} and {hidden_size}")
        if candidate not in bptt.CANDIDATES:
            raise ValueError(f"candidate must be {' or '.join(bptt.CANDIDATES)}, not {candidate!r}")
        self.input_size, self.hidden_size = input_size, hidden_size
        self.bidirectional, self.candidate = bidirectional, candidate
        directions = 2 if bidirectional else 1
        self.output_size = directions * hidden_size
        self.weight_ih = nn.Parameter(torch.empty(directions, input_size, 4 * hidden_size))
        self.weight_hh = nn.Parameter(torch.empty(directions, hidden_size, 4 * hidden_size))
        self.bias = nn.Parameter(torch.empty(directions, 4 * hidden_size))
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draw from the range that `nn.LSTM` draws from."""
        bound = self.hidden_size**-0.5
        for parameter in self.parameters():
            nn.init.uniform_(parameter, -bound, bound)

    def forward(self, inputs: Tensor, lengths: ArrayLike | Lattice | None = None) -> Tensor:
        """Encode a batch, packed or padded.

        Args:
            inputs: packed [rows, input], or padded [batch, time, input].
            lengths: the sentences' lengths, or a lattice, whose words are ignored. Left out,
                packed rows are one sentence, and every sentence of a padded batch is full.

        Returns:
            [rows, output], or [batch, time, output] with zeros past the end of each sentence.
        """
        padding = Padding.of("inputs", inputs, self.input_size, lengths)
        return padding.unpack(self._encode(padding.pack(inputs), padding.offsets))

    def _encode(self, rows: Tensor, offsets: np.ndarray) -> Tensor:
        """[rows, input] -> [rows, output]"""
        states = self._read(rows, offsets, direction=0)
        if not self.bidirectional:
            return states
        # Packed rows turned upside down are the same sentences, each of them mirrored.
        mirrored = self._read(rows.flip(0), offsets[-1] - offsets[::-1], direction=1)
        return torch.cat([states, mirrored.flip(0)], dim=1)

    def _read(self, rows: Tensor, offsets: np.ndarray, direction: int) -> Tensor:
        """[rows, input] -> [rows, hidden], from the first row of each sentence to its last."""
        weights = bptt.Weights(
            self.weight_ih[direction], self.weight_hh[direction], self.bias[direction]
        )
        steps = pad(rows, offsets, time=np.diff(offsets).max(initial=0)).transpose(0, 1)
        states = bptt.lstm(steps.contiguous(), weights, bptt.CANDIDATES[self.candidate])
        return pack(states.transpose(0, 1), offsets)

    def extra_repr(self) -> str:
        return (
            f"{self.input_size}, {self.hidden_size}, "
            f"bidirectional={self.bidirectional}, candidate={self.candidate!r}"
        )
