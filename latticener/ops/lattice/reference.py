"""The Lattice LSTM as its equations are written: one character at a time, under autograd."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor

from latticener.ops.lattice.graph import Lattice
from latticener.ops.lattice.weights import Affine, Weights


class Step(NamedTuple):
    """What one character computed.

    Attributes:
        words: the rows in `words` of those that end at this character.
        shares: [1 + len(words), hidden], the weight in `c` of the character, then of each word.
    """

    row: int
    h: Tensor
    c: Tensor
    words: list[int]
    shares: Tensor


def affine(weights: Affine, inputs: Tensor, state: Tensor) -> Tensor:
    product = inputs @ weights.weight_ih + state @ weights.weight_hh
    return product if weights.bias is None else product + weights.bias


def word_cell(word: Affine, w: Tensor, h: Tensor, c: Tensor) -> Tensor:
    """The cell state [..., hidden] of word `w`, given the state after its first character."""
    f, i, g = affine(word, w, h).chunk(3, dim=-1)
    return f.sigmoid() * c + i.sigmoid() * g.tanh()


def char_cell(
    char: Affine, alpha: Affine, x: Tensor, word_cells: Sequence[Tensor], h: Tensor, c: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """The next `h` and `c` [..., hidden], and the shares [1 + words, ..., hidden] that made `c`."""
    i, o, g = affine(char, x, h).chunk(3, dim=-1)
    i, o, g = i.sigmoid(), o.sigmoid(), g.tanh()
    if len(word_cells):
        gates = [affine(alpha, x, cell).sigmoid() for cell in word_cells]
        shares = torch.stack([i, *gates]).softmax(dim=0)
        c = (shares * torch.stack([g, *word_cells])).sum(dim=0)
    else:
        shares = i[None]
        c = (1 - i) * c + i * g
    return o * c.tanh(), c, shares


def steps(
    chars: Tensor, words: Tensor, lattice: Lattice, weights: Weights, direction: int
) -> Iterator[Step]:
    """Read chars [rows, input] and words [words, size] in one direction."""
    leaves, arrives = (rows.tolist() for rows in lattice.edges(direction))
    arriving = defaultdict(list)
    for word, row in enumerate(arrives):
        arriving[row].append(word)
    # Indexing a row at a time would make the backward pass quadratic.
    xs, ws = chars.unbind(), words.unbind()
    for start, end in pairwise(lattice.offsets.tolist()):
        h = c = chars.new_zeros(len(weights.char.weight_hh))
        states: dict[int, tuple[Tensor, Tensor]] = {}
        for row in range(start, end) if direction == 0 else reversed(range(start, end)):
            cells = [word_cell(weights.word, ws[k], *states[leaves[k]]) for k in arriving[row]]
            h, c, shares = char_cell(weights.char, weights.alpha, xs[row], cells, h, c)
            states[row] = h, c
            yield Step(row, h, c, arriving[row], shares)


def scan(chars: Tensor, words: Tensor, lattice: Lattice, weights: Sequence[Weights]) -> Tensor:
    """Encode a packed batch of one character or more. Every backend has this function.

    Args:
        chars: [rows, input].
        words: [words, size], or [directions, words, size] to give each direction its own.
        weights: one for each direction, left to right first.

    Returns:
        The states `h`, [rows, directions * hidden].
    """
    states = []
    for direction, own_weights in enumerate(weights):
        own_words = words[direction] if words.dim() == 3 else words
        h = {step.row: step.h for step in steps(chars, own_words, lattice, own_weights, direction)}
        states.append(torch.stack([h[row] for row in range(len(chars))]))
    return torch.cat(states, dim=1)
