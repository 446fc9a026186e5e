"""Made-up text, on which a trunk rehearses the many words that its new data lacks."""

import string

import numpy as np

from latticener.lexicon import Lexicon

_SENTENCES, _PIECES = 6, 18
# Below 1, so that rare words, as most names are, come more often than they do in real text.
_FREQUENCY_POWER = 0.7
# What a lexicon lacks: the characters of each kind of piece, its greatest length, and its share.
_FILLERS = (string.ascii_letters, 6, 0.06), (string.digits, 4, 0.06), ("，，，。、《》", 1, 0.12)


class Rehearsal:
    """Words in a random order. They need no labels, since only the trunk's states are compared."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._bounds = ((lexicon.frequencies + 1) ** _FREQUENCY_POWER).cumsum()

    def sentences(self, rng: np.random.Generator) -> list[str]:
        return ["".join(self._piece(rng) for _ in range(_PIECES)) for _ in range(_SENTENCES)]

    def _piece(self, rng: np.random.Generator) -> str:
        for characters, longest, share in _FILLERS:
            if rng.random() < share:
                return "".join(rng.choice(list(characters), 1 + rng.integers(longest)))
        return self._lexicon.word(int(self._bounds.searchsorted(rng.random() * self._bounds[-1])))
