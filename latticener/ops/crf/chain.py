"""The scores of a linear-chain CRF that do not depend on the text."""

from typing import NamedTuple

from torch import Tensor


class Chain(NamedTuple):
    """Log-potentials, with `-inf` for whatever is forbidden.

    Attributes:
        start: [tags], for the first tag of a sentence.
        transitions: [tags, tags], from the row's tag to the column's.
        end: [tags], for the last tag.
    """

    start: Tensor
    transitions: Tensor
    end: Tensor
