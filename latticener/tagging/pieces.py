"""Reading any number of texts, of any length, as batches of windows."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple, TypeVar

import numpy as np

from latticener.ops.cpu.threads import in_parallel, thread_count
from latticener.tagging.inference import Loaded
from latticener.text.windows import Window

Result = TypeVar("Result")

# Characters in a batch. On a CPU, a larger one would fall out of the cache.
_CPU_BATCH, _GPU_BATCH = 3000, 60_000
# Windows that are sorted by length together, which bounds the memory that a long text takes.
_POOL = 2000


class Piece(NamedTuple):
    """A window of the text with this number."""

    number: int
    text: str
    window: Window

    @property
    def content(self) -> str:
        return self.text[self.window.start : self.window.end]


def read_pieces(
    model: Loaded, texts: Iterable[str], work: Callable[[list[Piece]], Iterable[Result]]
) -> Iterator[tuple[Piece, Result]]:
    """Each piece in order, with what `work` gives for it in a batch of similar ones."""
    pieces = (Piece(n, text, w) for n, text in enumerate(texts) for w in model.windowing(text))
    on_cpu = model.network.trunk.on_cpu
    # With a batch for each thread, one thread's Python overlaps another's kernels.
    threads = thread_count() if on_cpu else 1
    while pool := list(islice(pieces, _POOL)):
        batches = similar_lengths([p.window.length for p in pool], batch_limit(on_cpu), threads)
        jobs = [[pool[index] for index in batch] for batch in batches]
        results = (in_parallel if on_cpu else map)(work, jobs)
        found = dict(zip(chain(*batches), chain(*results), strict=True))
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
