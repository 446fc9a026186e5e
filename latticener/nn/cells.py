"""The two cells of a Lattice LSTM. Parameters are named and shaped as in the authors' code."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from latticener.ops.lattice import reference
from latticener.ops.lattice.weights import Affine, Weights


class _Cell(nn.Module):
    """Three gates from an input and a hidden state. Weights are stored [in, out]."""

    def __init__(self, input_size: int, hidden_size: int, use_bias: bool) -> None:
        super().__init__()
        if min(input_size, hidden_size) < 1:
            raise ValueError(f"sizes must be 1 or more, not {input_size} and {hidden_size}")
        self.input_size, self.hidden_size, self.use_bias = input_size, hidden_size, use_bias
        self.weight_ih, self.weight_hh, self.bias = self._new_affine(gates=3)

    def _new_affine(self, gates: int) -> tuple[nn.Parameter, nn.Parameter, nn.Parameter | None]:
        size = gates * self.hidden_size
        return (
            nn.Parameter(torch.empty(self.input_size, size)),
            nn.Parameter(torch.empty(self.hidden_size, size)),
            nn.Parameter(torch.empty(size)) if self.use_bias else None,
        )

    @torch.no_grad()
    def reset_parameters(self) -> None:
        """Orthogonal input weights, identities side by side as recurrent weights, zero biases."""
        for name, parameter in self.named_parameters():
            if name.endswith("weight_ih"):
                nn.init.orthogonal_(parameter)
            elif name.endswith("weight_hh"):
                gates = parameter.shape[1] // self.hidden_size
                parameter.copy_(torch.eye(self.hidden_size).repeat(1, gates))
            else:
                parameter.zero_()

    def _state(self, inputs: Tensor, state: tuple[Tensor, Tensor] | None) -> tuple[Tensor, Tensor]:
        if inputs.shape[-1:] != (self.input_size,):
            raise ValueError(
                f"the input must be [..., {self.input_size}], not {list(inputs.shape)}"
            )
        if state is None:
            zeros = inputs.new_zeros(*inputs.shape[:-1], self.hidden_size)
            return zeros, zeros
        return state

    def extra_repr(self) -> str:
        return f"{self.input_size}, {self.hidden_size}, use_bias={self.use_bias}"


class WordLSTMCell(_Cell):
    """Makes a word's cell state. It has no output gate, since only characters are tagged."""

    def __init__(self, input_size: int, hidden_size: int, use_bias: bool = True) -> None:
        super().__init__(input_size, hidden_size, use_bias)
        self.reset_parameters()

    def forward(self, w: Tensor, state: tuple[Tensor, Tensor] | None = None) -> Tensor:
        """Return the cell [batch, hidden] of the word `w` [batch, input].

        Args:
            state: `h` and `c`, each [batch, hidden], after the word's first character.
        """
        return reference.word_cell(_gates(self), w, *self._state(w, state))


class MultiInputLSTMCell(_Cell):
    """Reads a character, and merges in the cells of the words that end at it."""

    def __init__(self, input_size: int, hidden_size: int, use_bias: bool = True) -> None:
        super().__init__(input_size, hidden_size, use_bias)
        self.alpha_weight_ih, self.alpha_weight_hh, self.alpha_bias = self._new_affine(gates=1)
        self.reset_parameters()

    def forward(
        self,
        x: Tensor,
        word_cells: Sequence[Tensor] = (),
        state: tuple[Tensor, Tensor] | None = None,
    ) -> tuple[Tensor, Tensor]:
        """Return `h` and `c`, each [batch, hidden], after the character `x` [batch, input].

        Args:
            word_cells: one [batch, hidden] for each word that ends here. There may be none.
            state: `h` and `c` before this character. Left out, they are zero.
        """
        h, c = self._state(x, state)
        h, c, _ = reference.char_cell(_gates(self), _alpha(self), x, word_cells, h, c)
        return h, c


def weights_of(char: MultiInputLSTMCell, word: WordLSTMCell) -> Weights:
    return Weights(_gates(char), _gates(word), _alpha(char))


def _gates(cell: _Cell) -> Affine:
    return Affine(cell.weight_ih, cell.weight_hh, cell.bias)


def _alpha(cell: MultiInputLSTMCell) -> Affine:
    return Affine(cell.alpha_weight_ih, cell.alpha_weight_hh, cell.alpha_bias)
