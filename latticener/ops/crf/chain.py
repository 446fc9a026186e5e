"""The scores of a linear-chain CRF that do not depend on the text."""

from typing import Generic, NamedTuple, TypeVar

Scores = TypeVar("Scores")


class Chain(NamedTuple, Generic[Scores]):
    """Log-potentials, as arrays or as tensors, with `-inf` for whatever is forbidden.

    Attributes:
        start: [tags], for the first tag of a sentence.
        transitions: [tags, tags], from the row's tag to the column's.
        end: [tags], for the last tag.
    """

    start: Scores
    transitions: Scores
    end: Scores
