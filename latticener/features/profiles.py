"""Character vectors that a lexicon gives for free: where each stands, in words of which tag.

They tell the network that a character it never saw is a surname, say, or ends place names.
"""

import numpy as np

from latticener.features.vocabulary import FixedVectors, keys_of
from latticener.lexicon import Lexicon
from latticener.nn.inputs import BEGIN, END, MIDDLE, PLACES, SINGLE

_MAX_TAGS = 24


def char_profiles(lexicon: Lexicon) -> FixedVectors:
    codes, lengths = lexicon.spellings()
    if not len(codes):
        return FixedVectors.none()
    places, ends = np.full(len(codes), MIDDLE), lengths.cumsum()
    places[ends - 1] = END
    places[ends - lengths] = np.where(lengths == 1, SINGLE, BEGIN)
    ranks = (-np.bincount(lexicon.tags)).argsort(kind="stable").argsort()
    roles = np.minimum(ranks, _MAX_TAGS)[lexicon.tags].repeat(lengths) * len(PLACES) + places
    chars, roles = _dense(codes), _dense(roles)
    shape = chars.max() + 1, roles.max() + 1
    counts = np.bincount(np.ravel_multi_index((chars, roles), shape), minlength=np.prod(shape))
    counts = counts.reshape(shape)
    keys = keys_of([chr(code) for code in np.bincount(codes).nonzero()[0]])
    return FixedVectors.of(keys, np.log1p(counts))


def _dense(values: np.ndarray) -> np.ndarray:
    """Renumber from 0 with no gaps, in the same order."""
    return (np.bincount(values) > 0).cumsum()[values] - 1
