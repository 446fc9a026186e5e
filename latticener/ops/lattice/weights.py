"""The parameters of one direction, as every backend receives them. A layer is `x @ W`."""

from typing import NamedTuple

from torch import Tensor


class Affine(NamedTuple):
    """`input @ weight_ih + state @ weight_hh + bias`: [in, out], [hidden, out] and [out]."""

    weight_ih: Tensor
    weight_hh: Tensor
    bias: Tensor | None


class Weights(NamedTuple):
    """The three affine maps of the recurrence.

    Attributes:
        char: a character and the previous `h` -> the gates i, o, g. 3 * hidden wide.
        word: a word and the `h` that it leaves from -> the gates f, i, g. 3 * hidden wide.
        alpha: a character and the cell of a word that ends there -> that word's gate. hidden wide.
    """

    char: Affine
    word: Affine
    alpha: Affine
