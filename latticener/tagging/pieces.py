"""The one loop that reads any number of texts, of any length, as batches of windows."""

import math
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, TypeVar

import numpy as np

from latticener.document import Entity
from latticener.model.array_network import Loaded
from latticener.model.features.batch import Batch
from latticener.model.features.featuriser import Scan
from latticener.model.head.decoder import Decoder, Scored
from latticener.ops.cpu.threads import in_parallel, one_thread, thread_count
from latticener.ops.packing import Spans
from latticener.text.reading import Reading
from latticener.text.windows import Window

Result = TypeVar("Result")

# Characters in a batch. On a CPU, a larger one would fall out of the cache.
_CPU_BATCH, _GPU_BATCH = 6000, 60_000
# Fewer characters are tagged sooner than another thread can be woken.
_WORTH_THREADS = 100
# Windows that are sorted by length together, which bounds the memory that a long text takes.
_POOL = 2000


class Piece(NamedTuple):
    """A window of the text with this number.

    Attributes:
        taken: the stretches of the text that may hold no entity.
        repeats: spans of the text that are names elsewhere in it, and the numbers of their types.
    """

    number: int
    text: str
    window: Window
    taken: Sequence[tuple[int, int]] = ()
    repeats: Sequence[tuple[int, int, int]] = ()

    @property
    def content(self) -> str:
        return self.text[self.window.start : self.window.end]


class Decoded(NamedTuple):
    """A batch of pieces that the network has read."""

    model: Loaded
    pieces: list[Piece]
    batch: Batch
    decoder: Decoder

    def entities(self, answer: Scored) -> list[list[Entity]]:
        """Each piece's, with offsets into its whole text."""
        pieces, offsets, labels = self.pieces, self.decoder.offsets.tolist(), self.model.labels
        spans, scores = answer.spans, self.model.calibration(answer.log_odds)
        if len(self.batch.forced.starts):
            forced = set(zip(*self.batch.forced, strict=True))
            scores[[span in forced for span in zip(*spans, strict=True)]] = 1
        found: list[list[Entity]] = [[] for _ in pieces]
        for start, end, label, score in zip(*(c.tolist() for c in (*spans, scores)), strict=True):
            owner = bisect(offsets, start) - 1
            text, shift = pieces[owner].text, pieces[owner].window.start - offsets[owner]
            start, end = start + shift, end + shift
            found[owner].append(Entity(start, end, labels[label], text[start:end], score))
        return found


def pieces_of(model: Loaded, readings: Iterable[Reading]) -> Iterator[Piece]:
    for number, reading in enumerate(readings):
        yield from (Piece(number, reading.text, own) for own in model.windowing(reading.text))


def scan_of(model: Loaded, pieces: Sequence[Piece]) -> Scan:
    taken: list[int] = []
    repeats: list[tuple[int, int, int]] = []
    first = 0
    for piece in pieces:
        shift, first = first - piece.window.start, first + piece.window.length
        for start, end in piece.taken:
            taken += range(max(start, piece.window.start) + shift, min(end + shift, first))
        repeats += [(start + shift, end + shift, label) for start, end, label in piece.repeats]
    scan = model.featuriser.scan([piece.content for piece in pieces])
    if taken or repeats:
        scan = scan._replace(taken=np.array(taken, np.int64), repeats=Spans.of(repeats))
    return model.gazetteer.mark(scan, model.featuriser.word_budget)


def decode(
    model: Loaded,
    pieces: Iterator[Piece],
    work: Callable[[Decoded], Iterable[Result]],
    alone: bool = False,
) -> Iterator[tuple[Piece, Result]]:
    """Each piece in order, with what `work` gives for it in a batch of similar ones, or `alone`."""

    def job(own: list[Piece]) -> Iterable[Result]:
        batch = model.featuriser.collate(scan_of(model, own))
        return work(Decoded(model, own, batch, model.network.decoder(batch)))

    on_cpu = model.network.trunk.on_cpu
    while pool := list(islice(pieces, 1 if alone else _POOL)):
        lengths = [piece.window.length for piece in pool]
        if sum(lengths) < _WORTH_THREADS:
            with one_thread():
                results = job(pool)
            yield from zip(pool, results, strict=True)
            continue
        # With a batch for each thread, one thread's Python overlaps another's kernels.
        batches = similar_lengths(lengths, batch_limit(on_cpu), thread_count() if on_cpu else 1)
        jobs = [[pool[index] for index in batch] for batch in batches]
        answers = in_parallel(job, jobs) if on_cpu else map(job, jobs)
        found = dict(zip(chain(*batches), chain(*answers), strict=True))
        yield from ((piece, found[index]) for index, piece in enumerate(pool))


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
