"""Character vectors that a lexicon gives for free: where each stands, in which parts of speech.

They tell the network that a character it never saw is a surname, say, or ends place names.
"""

import numpy as np

from latticener.lexicon import Lexicon
from latticener.model.features.batch import BEGIN, END, MIDDLE, PLACES, SINGLE
from latticener.model.features.vocabulary import FixedVectors, keys_of
from latticener.model.features.words import parts_of_speech

# None, the commonest in jieba's dictionary, and any other.
_PARTS = ("", *"n nr v i l ns m nz nrt zg nt a vn z d t j b g r s c nrfg x other".split())  # noqa: SIM905


def char_profiles(lexicon: Lexicon) -> FixedVectors:
    codes, lengths = lexicon.spellings()
    places, ends = np.full(len(codes), MIDDLE), lengths.cumsum()
    places[ends - 1] = END
    places[ends - lengths] = np.where(lengths == 1, SINGLE, BEGIN)
    roles = parts_of_speech(lexicon, _PARTS).repeat(lengths) * len(PLACES) + places
    present = np.bincount(codes) > 0
    shape = present.sum(), len(_PARTS) * len(PLACES)
    cells = (present.cumsum() - 1)[codes] * shape[1] + roles
    counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
    return FixedVectors.of(keys_of([chr(code) for code in present.nonzero()[0]]), np.log1p(counts))
