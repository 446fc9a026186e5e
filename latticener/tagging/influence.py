"""How much each word of a lattice adds to each entity's score, found by leaving it out."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from latticener.model.array_network import Loaded
from latticener.ops.packing import Spans
from latticener.tagging.pieces import Piece, scan_of

# A word is taken to have no say over an entity that is further away than this. So words that lie
# far apart are left out together, and the cost grows with the text and not with its square.
REACH = 32
# Ordinary text needs about 50.
MAX_READINGS = 128
# A reading costs by its characters and its words. Ordinary text has under this cost a character.
_USUAL_COST = 4
_BATCH_COST = 16_000


def influences(
    model: Loaded, piece: Piece, entities: Spans, words: Sequence[tuple[int, int]]
) -> list[dict[int, float]]:
    """For each of these spans of a window, what it adds to the score of each entity near it.

    Where words are too dense to try them all, the later ones get none. The denser they are, the
    fewer are tried, so that no text takes much longer than an ordinary one of its length.
    """
    near = [
        np.flatnonzero((entities.starts <= end + REACH) & (entities.ends >= start - REACH)).tolist()
        for start, end in words
    ]
    found: list[dict[int, float]] = [{} for _ in words]
    if not any(near):
        return found
    cost = _cost(model, piece)
    most = min(MAX_READINGS, math.ceil(MAX_READINGS * _USUAL_COST * piece.window.length / cost))
    (whole,) = _scores(model, piece, entities, [[]])
    readings, at_once = _apart(near, most), max(1, _BATCH_COST // cost)
    for first in range(0, len(readings), at_once):
        batch = readings[first : first + at_once]
        gaps = [[words[word] for word in reading] for reading in batch]
        for reading, scores in zip(batch, _scores(model, piece, entities, gaps), strict=True):
            for word in reading:
                found[word] = {entity: whole[entity] - scores[entity] for entity in near[word]}
    return found


def _cost(model: Loaded, piece: Piece) -> int:
    """A word counts as a character does, and a little more for each one that it covers."""
    starts, ends = scan_of(model, [piece]).spans("words")
    return piece.window.length + len(starts) + int((ends - starts).sum()) // 16


def _apart(near: Sequence[list[int]], most: int) -> list[list[int]]:
    """Up to `most` groups of words, in none of which two are near the same entity."""
    groups: list[tuple[list[int], set[int]]] = [([], set()) for _ in range(most)]
    for word, entities in enumerate(near):
        for members, taken in groups if entities else ():
            if taken.isdisjoint(entities):
                members.append(word)
                taken.update(entities)
                break
    return [members for members, _ in groups if members]


def _scores(
    model: Loaded, piece: Piece, entities: Spans, gaps: list[list[tuple[int, int]]]
) -> Iterator[list[float]]:
    """Read a copy of the text for each list of words to leave out."""
    firsts = piece.window.length * np.arange(len(gaps))
    moved = [np.add(gap, first) for own, first in zip(gaps, firsts, strict=True) for gap in own]
    starts, ends = np.array(moved, np.int64).reshape(-1, 2).T
    batch = model.featuriser.collate(scan_of(model, [piece] * len(gaps)).without(starts, ends))
    shifts, tiled = firsts.repeat(len(entities.starts)), Spans(*np.tile(entities, len(gaps)))
    copies = Spans(tiled.starts + shifts, tiled.ends + shifts, tiled.labels)
    # Rounding to 8 bits moves a score by as much as most words do.
    network = replace(model.network, trunk=model.network.trunk.precise)
    scores = model.calibration(network.decoder(batch).log_odds(copies))
    yield from scores.reshape(len(gaps), -1).tolist()
