"""A user's names, kept so that adding one does not cost as much as all the others."""

from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from latticener.lexicon.entries import Entries
from latticener.lexicon.lexicon import Lexicon
from latticener.text.normalise import Normaliser

# A shelf is built again with the new names unless it has this many times as many, and this many.
_RATIO, _FEW = 8, 64


class Name(NamedTuple):
    """Its type, if that is known, and whether it is an entity wherever it stands."""

    label: str | None
    forced: bool = False


class Shelf(NamedTuple):
    """Some normalised names, a lexicon that tags each with its type, and by id which are forced."""

    names: dict[str, Name]
    lexicon: Lexicon
    forced: np.ndarray

    @classmethod
    def of(cls, names: dict[str, Name], normaliser: Normaliser) -> Self:
        entries = Entries(list(names), [0] * len(names), [own.label for own in names.values()])
        lexicon = Lexicon(entries, normaliser=normaliser)
        forced = np.zeros(len(lexicon), bool)
        forced[lexicon.ids(word for word, own in names.items() if own.forced)] = True
        return cls(names, lexicon, forced)


@dataclass(frozen=True, eq=False)
class AddedNames:
    """Shelves from the smallest and newest to the largest. A name's newest entry holds."""

    shelves: tuple[Shelf, ...] = ()

    @property
    def names(self) -> Mapping[str, Name]:
        return ChainMap(*(shelf.names for shelf in self.shelves))

    @property
    def forced(self) -> list[str]:
        return [word for word, own in self.names.items() if own.forced]

    def adding(self, names: dict[str, Name], normaliser: Normaliser) -> Self:
        shelves = self.shelves
        while shelves and len(shelves[0].names) < max(_RATIO * len(names), _FEW):
            names, shelves = shelves[0].names | names, shelves[1:]
        return type(self)((Shelf.of(names, normaliser), *shelves) if names else shelves)
