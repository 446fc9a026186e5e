"""What decides a model's entities apart from its network. None of it is learned."""

from dataclasses import dataclass, field
from typing import NamedTuple

from latticener.model.features.added import AddedNames


class Pattern(NamedTuple):
    """A user's regular expression, and the type of what it matches."""

    expression: str
    label: str


@dataclass(frozen=True)
class Rules:
    """The default is a newly trained model's.

    Attributes:
        repeats: whether a text is read again where it repeats a name that was missed.
        forms: the built-in types that are found by their form.
        ignored: the strings that are never entities.
    """

    repeats: bool = True
    forms: tuple[str, ...] = ()
    patterns: tuple[Pattern, ...] = ()
    ignored: AddedNames = field(default_factory=AddedNames)

    @property
    def labels(self) -> tuple[str, ...]:
        return *self.forms, *(pattern.label for pattern in self.patterns)
