"""Which texts would teach a model most for the characters that someone must read."""

import heapq
import os
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from latticener.labelling.repeats import Seen
from latticener.ops.packing import offsets_of
from latticener.tagging.inference import Loaded
from latticener.tagging.pieces import Piece, read_pieces

P, KEEP, FREQ, OVERHEAD, NOVEL = map(float, os.environ.get("SUG", "0.5,0.5,0,8,0").split(","))


def by_worth(model: Loaded, texts: Sequence[str], labelled: Sequence[str]) -> Iterator[int]:
    """The indices of `texts`, the most worth labelling first, without near repeats."""
    normaliser = model.featuriser.normaliser
    shown = list(map(normaliser.visible, texts))
    sizes, keys, doubts = np.zeros(len(texts), np.int64), [], []
    for piece, (own_keys, own) in read_pieces(model, shown, partial(_doubts, model)):
        sizes[piece.number] += len(own)
        keys.append(own_keys)
        doubts.append(own)
    if not keys:
        return
    distinct, bigrams, counts = np.unique(np.concatenate(keys), False, True, True)
    offsets, worth = offsets_of(sizes), np.concatenate(doubts) ** P
    if NOVEL:
        known = model.featuriser.scan(labelled).keys("bigrams")
        worth *= np.where(np.isin(distinct, known), NOVEL, 1)[bigrams]
    open_ = counts**FREQ

    def value(index: int) -> float:
        rows = slice(offsets[index], offsets[index + 1])
        return float(worth[rows] @ open_[bigrams[rows]]) / (sizes[index] + OVERHEAD)

    waiting = [(-value(index), index) for index in np.flatnonzero(sizes).tolist()]
    heapq.heapify(waiting)
    seen = Seen(labelled, normaliser)
    while waiting:
        before, index = heapq.heappop(waiting)
        if (now := -value(index)) > before:
            heapq.heappush(waiting, (now, index))
        elif texts[index] not in seen:
            seen.add(texts[index])
            open_[bigrams[offsets[index] : offsets[index + 1]]] *= KEEP
            yield index


def _doubts(model: Loaded, pieces: list[Piece]) -> list[tuple[np.ndarray, np.ndarray]]:
    batch = model.collate([piece.content for piece in pieces])
    doubts, cuts = model.network.decoder(batch).doubts().clip(0), batch.lattice.offsets[1:-1]
    return list(zip(np.split(batch.bigrams.keys, cuts), np.split(doubts, cuts), strict=True))
