"""From texts to entities: windows, batches, the network, and back to the user's offsets."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np
import torch

from latticener.document import Entity, Tagging
from latticener.nn.tags import Spans
from latticener.ops.cpu.threads import in_parallel
from latticener.ops.crf.cpu import Trellis
from latticener.ops.crf.ranking import best_paths
from latticener.tagging.model import Model
from latticener.text.windows import Window, take_over

# Characters in a batch. On a CPU, a larger one would fall out of the cache.
_CPU_BATCH, _GPU_BATCH = 3000, 60_000
# Windows that are sorted by length together, which bounds the memory that a long text takes.
_POOL = 2000
# Training adds wrong words and misses right ones far more often than users do, and sees few names
# of a rare type. So a word that is added with a type starts with these log-odds in its favour.
_TRUST = 6.0


class _Piece(NamedTuple):
    """A window of the text with this number."""

    number: int
    text: str
    window: Window

    @property
    def content(self) -> str:
        return self.text[self.window.start : self.window.end]


def find_entities(model: Model, texts: Sequence[str]) -> list[list[Entity]]:
    entities: list[list[Entity]] = [[] for _ in texts]
    pieces = (_Piece(n, text, w) for n, text in enumerate(texts) for w in model.windowing(text))
    device = model.network.output.weight.device
    on_cpu = device.type == "cpu"
    # With a batch for each thread, one thread's Python overlaps another's kernels.
    threads = torch.get_num_threads() if on_cpu else 1
    while pool := list(islice(pieces, _POOL)):
        batches = similar_lengths([p.window.length for p in pool], batch_limit(device), threads)
        jobs = [[pool[index] for index in batch] for batch in batches]
        results = (in_parallel if on_cpu else map)(partial(_decode, model), jobs)
        found = dict(zip(chain(*batches), chain(*results), strict=True))
        for index, piece in enumerate(pool):
            take_over(entities[piece.number], piece.window, found[index])
    return entities


@torch.inference_mode()
def best_taggings(model: Model, text: str, count: int) -> list[Tagging]:
    """Windows are independent, so the best taggings of a text combine the best of each window."""
    best: dict[tuple[Entity, ...], float] = {(): 0.0}
    for window in model.windowing(text):
        piece = _Piece(0, text, window)
        emissions, offsets = emissions_of(model, [piece.content])
        trellis = Trellis(emissions, offsets, model.network.head._chain())
        paths, scores = best_paths(emissions, model.network.head._chain(), count)
        options = [_entities(model, [piece], offsets, trellis, path)[0] for path in paths]
        totals = np.add.outer(list(best.values()), scores - trellis.log_partition()[0])
        earlier, best = list(best), {}
        for pair in zip(*np.unravel_index((-totals).argsort(axis=None), totals.shape), strict=True):
            take_over(kept := list(earlier[pair[0]]), window, options[pair[1]])
            best.setdefault(tuple(kept), totals[pair])
            if len(best) == count:
                break
    return [Tagging(list(found), min(float(np.exp(score)), 1.0)) for found, score in best.items()]


def batch_limit(device: torch.device) -> int:
    return _CPU_BATCH if device.type == "cpu" else _GPU_BATCH


def similar_lengths(lengths: list[int], limit: int, threads: int = 1) -> list[list[int]]:
    """Indices of similar lengths, in one batch or in equal batches of up to about `limit`."""
    if sum(lengths) <= limit:
        return [list(range(len(lengths)))]
    order = np.argsort(lengths, kind="stable")
    totals = np.take(lengths, order).cumsum()
    count = threads * math.ceil(totals[-1] / (limit * threads))
    cuts = np.flatnonzero(np.diff((totals - 1) * count // totals[-1])) + 1
    return [batch.tolist() for batch in np.split(order, cuts)]


@torch.inference_mode()
def _decode(model: Model, pieces: Sequence[_Piece]) -> Iterable[list[Entity]]:
    emissions, offsets = emissions_of(model, [piece.content for piece in pieces])
    trellis = Trellis(emissions, offsets, model.network.head._chain())
    return _entities(model, pieces, offsets, trellis, trellis.best_path())


def emissions_of(model: Model, texts: Sequence[str]) -> tuple[torch.Tensor, np.ndarray]:
    """The emissions [rows, tags] on the host, and the offsets [texts + 1]."""
    batch = model.featuriser(texts)
    emissions = model.network(batch).cpu()
    if len(batch.named.starts):
        np.add.at(emissions.numpy(), model.tags.ends_of(batch.named), _TRUST / 2)
    return emissions, batch.lattice.offsets


def _entities(
    model: Model, pieces: Sequence[_Piece], offsets: np.ndarray, trellis: Trellis, path: np.ndarray
) -> list[list[Entity]]:
    """Each piece's entities under `path`, with offsets into its whole text."""
    spans: Spans = model.tags.decode(path)
    scores = model.calibration(trellis.span_probabilities(path, np.stack(spans[:2], axis=1)))
    owners = offsets.searchsorted(spans.starts, side="right") - 1
    shifts = (np.array([piece.window.start for piece in pieces]) - offsets[:-1])[owners]
    columns = owners, spans.starts + shifts, spans.ends + shifts, spans.labels, scores
    labels = model.featuriser.labels
    entities = [
        Entity(start, end, labels[label], pieces[owner].text[start:end], score)
        for owner, start, end, label, score in zip(*(c.tolist() for c in columns), strict=True)
    ]
    return [entities[a:b] for a, b in pairwise(spans.starts.searchsorted(offsets).tolist())]
