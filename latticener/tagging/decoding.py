"""From texts to entities: windows, batches, the network, and back to the user's offsets."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np

from latticener.document import Document, Entity, Tagging
from latticener.head.decoder import Scored
from latticener.ops.cpu.threads import in_parallel, thread_count
from latticener.tagging.inference import Loaded
from latticener.text.invisible import Original
from latticener.text.windows import Window, merge_window

# Characters in a batch. On a CPU, a larger one would fall out of the cache.
_CPU_BATCH, _GPU_BATCH = 3000, 60_000
# Windows that are sorted by length together, which bounds the memory that a long text takes.
_POOL = 2000


class _Piece(NamedTuple):
    """A window of the text with this number."""

    number: int
    text: str
    window: Window

    @property
    def content(self) -> str:
        return self.text[self.window.start : self.window.end]


def find_entities(model: Loaded, texts: Sequence[str]) -> list[list[Entity]]:
    shown = list(map(model.featuriser.normaliser.visible, texts))
    found = zip(texts, shown, _find_entities(model, shown), strict=True)
    return [
        own if text is seen else Original(text, seen).entities(own) for text, seen, own in found
    ]


def _find_entities(model: Loaded, texts: Sequence[str]) -> list[list[Entity]]:
    entities: list[list[Entity]] = [[] for _ in texts]
    pieces = (_Piece(n, text, w) for n, text in enumerate(texts) for w in model.windowing(text))
    on_cpu = model.network.trunk.on_cpu
    # With a batch for each thread, one thread's Python overlaps another's kernels.
    threads = thread_count() if on_cpu else 1
    while pool := list(islice(pieces, _POOL)):
        batches = similar_lengths([p.window.length for p in pool], batch_limit(on_cpu), threads)
        jobs = [[pool[index] for index in batch] for batch in batches]
        results = (in_parallel if on_cpu else map)(partial(_decode, model), jobs)
        found = dict(zip(chain(*batches), chain(*results), strict=True))
        for index, piece in enumerate(pool):
            merge_window(entities[piece.number], piece.window, found[index])
    return entities


def tag_documents(model: Loaded, documents: Sequence[Document]) -> list[Document]:
    """The same documents with predicted entities in place of their own."""
    found = find_entities(model, [document.text for document in documents])
    return [replace(d, entities=tuple(own)) for d, own in zip(documents, found, strict=True)]


def best_taggings(model: Loaded, text: str, count: int) -> list[Tagging]:
    """Windows are independent, so the best taggings of a text combine the best of each window."""
    best: dict[tuple[Entity, ...], float] = {(): 0.0}
    shown = model.featuriser.normaliser.visible(text)
    for window in model.windowing(shown):
        piece = _Piece(0, shown, window)
        decoder = model.network.decoder(model.collate([piece.content]))
        answers, log_probabilities = decoder.ranked(count)
        options = [_entities(model, [piece], decoder.offsets, answer)[0] for answer in answers]
        totals = np.add.outer(list(best.values()), log_probabilities)
        earlier, best, seen = list(best), {}, set()
        for pair in zip(*np.unravel_index((-totals).argsort(axis=None), totals.shape), strict=True):
            merge_window(kept := list(earlier[pair[0]]), window, options[pair[1]])
            if (spans := tuple(entity.span for entity in kept)) not in seen:
                seen.add(spans)
                best[tuple(kept)] = totals[pair]
            if len(best) == count:
                break
    original = Original(text, shown)
    return [
        Tagging(original.entities(list(found)), float(f"{np.exp(min(log, 0)):.6g}"))
        for found, log in best.items()
    ]


def batch_limit(on_cpu: bool) -> int:
    return _CPU_BATCH if on_cpu else _GPU_BATCH


def similar_lengths(lengths: list[int], limit: int, threads: int = 1) -> list[list[int]]:
    """Indices of similar lengths, in one batch or in equal batches of up to about `limit`."""
    if sum(lengths) <= limit:
        return [list(range(len(lengths)))]
    order = np.argsort(lengths, kind="stable")
    totals = np.take(lengths, order).cumsum()
    count = threads * math.ceil(totals[-1] / (limit * threads))
    cuts = np.flatnonzero(np.diff((totals - 1) * count // totals[-1])) + 1
    return [batch.tolist() for batch in np.split(order, cuts)]


def _decode(model: Loaded, pieces: Sequence[_Piece]) -> Iterable[list[Entity]]:
    decoder = model.network.decoder(model.collate([piece.content for piece in pieces]))
    return _entities(model, pieces, decoder.offsets, decoder.best())


def _entities(
    model: Loaded, pieces: Sequence[_Piece], offsets: np.ndarray, answer: Scored
) -> list[list[Entity]]:
    """Each piece's entities, with offsets into its whole text."""
    spans, scores = answer.spans, model.calibration(answer.log_odds)
    owners = offsets.searchsorted(spans.starts, side="right") - 1
    shifts = (np.array([piece.window.start for piece in pieces]) - offsets[:-1])[owners]
    columns = owners, spans.starts + shifts, spans.ends + shifts, spans.labels, scores
    labels = model.labels
    entities = [
        Entity(start, end, labels[label], pieces[owner].text[start:end], score)
        for owner, start, end, label, score in zip(*(c.tolist() for c in columns), strict=True)
    ]
    return [entities[a:b] for a, b in pairwise(spans.starts.searchsorted(offsets).tolist())]
