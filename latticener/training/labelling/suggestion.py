"""Which texts would teach a model most for the characters that someone must read.

A character is worth what the model doubts there, and more where an entity may open. A text is worth
the mean of its characters. Each one that is chosen makes its pairs of characters worth less in the
others, so that the choice covers many doubts and not the same one many times.
"""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from latticener.errors import InputError
from latticener.model.array_network import Loaded
from latticener.ops.packing import offsets_of
from latticener.tagging.pieces import Decoded, decode, pieces_of
from latticener.training.labelling.repeats import Seen

_ENTITY_WORTH = 1.5
# With less doubt than this, an entity has little left to teach.
_SETTLED = 0.02
_LEFT_ONCE_CHOSEN = 0.5
# In characters: what it costs to open a text at all. It keeps mere fragments from coming first.
_OVERHEAD = 8


def by_worth(model: Loaded, texts: Sequence[str], labelled: Iterable[str]) -> Iterator[int]:
    """The indices of `texts`, the most worth labelling first, without near repeats."""
    if not model.wanted.any():
        cause = "the chosen types are found by their form, so labels could teach nothing of them"
        raise InputError(cause, f"Choose some of {', '.join(model.labels)}")
    offsets, keys, worth = _rows(model, texts)
    distinct, bigrams = np.unique(keys, return_inverse=True)
    left = np.ones(len(distinct), np.float32)

    def value(index: int) -> float:
        start, end = offsets[index : index + 2].tolist()
        return float(worth[start:end] @ left[bigrams[start:end]]) / (end - start + _OVERHEAD)

    waiting = [(-value(index), index) for index in np.flatnonzero(np.diff(offsets)).tolist()]
    heapq.heapify(waiting)
    seen = Seen(labelled, model.featuriser.normaliser)
    while waiting:
        # Values only fall, so one that has not changed since it was queued is still the highest.
        queued, index = heapq.heappop(waiting)
        if (now := -value(index)) > queued:
            heapq.heappush(waiting, (now, index))
        elif texts[index] not in seen:
            seen.add(texts[index])
            left[bigrams[offsets[index] : offsets[index + 1]]] *= _LEFT_ONCE_CHOSEN
            yield index


def _rows(model: Loaded, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Offsets [texts + 1] into the rows that the model reads, and each row's bigram and worth."""
    sizes, keys, worth = [0] * len(texts), [np.zeros(0, np.int64)], [np.zeros(0, np.float32)]
    pieces = pieces_of(model, map(model.featuriser.read, texts))
    for piece, (own_keys, own_worth) in decode(model, pieces, _weighed):
        sizes[piece.number] += len(own_keys)
        keys.append(own_keys)
        worth.append(own_worth)
    return offsets_of(sizes), np.concatenate(keys), np.concatenate(worth)


def _weighed(decoded: Decoded) -> Iterable[tuple[np.ndarray, np.ndarray]]:
    model, _, batch, decoder = decoded
    doubts, openings = decoder.outlook(model.wanted)
    # The root lets faint doubts count: they are all that shows of an entity that the model misses.
    worth = (np.sqrt(doubts) + _ENTITY_WORTH * openings * np.minimum(doubts / _SETTLED, 1)).astype(
        np.float32
    )
    keys = batch.bigrams.keys.view(np.int64)
    return [(keys[a:b], worth[a:b]) for a, b in pairwise(batch.lattice.offsets.tolist())]
