"""The Lattice LSTM encoder."""

from collections.abc import Sequence
from typing import cast

from torch import Tensor, nn

from latticener.nn.cells import MultiInputLSTMCell, WordLSTMCell, weights_of
from latticener.nn.padding import Padding
from latticener.ops.backends import check_backend, implementation
from latticener.ops.lattice.graph import Lattice
from latticener.ops.lattice.weights import Weights


class LatticeLSTM(nn.Module):
    """An LSTM over characters, in which each word is a shortcut from its first to its last.

    Args:
        backend: `auto`, `reference`, `cpu` or `triton`. All share one `state_dict`.

    Attributes:
        char_cells, word_cells: one for each direction, left to right first.
        output_size: directions * hidden.
    """

    def __init__(
        self,
        input_size: int,
        word_size: int,
        hidden_size: int,
        bidirectional: bool = True,
        backend: str = "auto",
        use_bias: bool = True,
    ) -> None:
        super().__init__()
        self.input_size, self.word_size, self.hidden_size = input_size, word_size, hidden_size
        self.bidirectional, self.backend = bidirectional, check_backend(backend)
        directions = range(2 if bidirectional else 1)
        self.output_size = len(directions) * hidden_size
        self.char_cells = nn.ModuleList(
            MultiInputLSTMCell(input_size, hidden_size, use_bias) for _ in directions
        )
        self.word_cells = nn.ModuleList(
            WordLSTMCell(word_size, hidden_size, use_bias) for _ in directions
        )

    def forward(self, chars: Tensor, words: Tensor, lattice: Lattice) -> Tensor:
        """Encode a batch.

        Args:
            chars: packed [rows, input], or padded [batch, time, input].
            words: [words, size] in the lattice's order, or [directions, words, size].

        Returns:
            [rows, output], or [batch, time, output] with zeros past the end of each sentence.
        """
        padding = Padding.of("chars", chars, self.input_size, lattice)
        shape = [lattice.num_words, self.word_size]
        if list(words.shape) not in (shape, [len(self.word_cells), *shape]):
            raise ValueError(
                f"words must be {shape} or {[len(self.word_cells), *shape]} for this lattice, "
                f"not {list(words.shape)}"
            )
        rows = padding.pack(chars)
        if not len(rows):
            return padding.unpack(rows.sum(dim=1, keepdim=True).expand(0, self.output_size))
        backend = implementation("lattice", self.backend, rows, self.hidden_size)
        states = backend.scan(rows, words, lattice, self._weights())
        return padding.unpack(states.to(self.char_cells[0].weight_hh.dtype))

    def _weights(self) -> list[Weights]:
        char_cells = cast(Sequence[MultiInputLSTMCell], self.char_cells)
        word_cells = cast(Sequence[WordLSTMCell], self.word_cells)
        weights = list(map(weights_of, char_cells, word_cells))
        # Weights that were assigned by hand may have any shape, and the kernels check no bounds.
        chars, words, hidden = self.input_size, self.word_size, self.hidden_size
        sizes = (chars, 3 * hidden), (words, 3 * hidden), (chars, hidden)
        for own in weights:
            for (weight_ih, weight_hh, bias), (inputs, gates) in zip(own, sizes, strict=True):
                shapes = weight_ih.shape, weight_hh.shape, (gates,) if bias is None else bias.shape
                if shapes != (expected := ((inputs, gates), (hidden, gates), (gates,))):
                    raise ValueError(f"a cell's weights must be {expected}, not {shapes}")
        return weights

    def extra_repr(self) -> str:
        return f"backend={self.backend!r}"
