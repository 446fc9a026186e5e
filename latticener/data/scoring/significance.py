"""How far an F1, or a gap between two, could be owed to which texts happened to be scored.

Both methods work on tallies, `[seeds, texts, 2]`: the numerator and the denominator that each text
adds to F1, which is `2 * correct / (gold + predicted)`.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from latticener.document import Document

SAMPLES = 10_000
CONFIDENCE = 0.95

_SEED = 0
_BLOCK = 2**20  # Random numbers held at a time.
_ROUNDING = 1e-9


def tally(gold: Sequence[Document], predicted: Sequence[Document]) -> np.ndarray:
    """One seed's tallies: [texts, 2]."""
    rows = []
    for truth, guess in zip(gold, predicted, strict=True):
        wanted, found = ({entity.span for entity in side.entities} for side in (truth, guess))
        rows.append((2 * len(wanted & found), len(wanted) + len(found)))
    return np.array(rows, np.float64).reshape(-1, 2)


def f1(totals: np.ndarray) -> np.ndarray:
    """From tallies that are summed over texts, [..., 2], to [...]. With no entities it is 0."""
    hits, entities = totals[..., 0], totals[..., 1]
    return np.divide(hits, entities, out=np.zeros_like(hits), where=entities > _ROUNDING)


def bootstrap(runs: Sequence[np.ndarray], samples: int = SAMPLES) -> np.ndarray:
    """Each run's mean F1 over its seeds, on texts drawn with replacement: [runs, samples].

    Every run gets the same draws, so a difference between two rows is paired.
    """
    texts = runs[0].shape[1]
    rng = np.random.default_rng(_SEED)
    blocks = []
    for size in _block_sizes(samples, texts):
        drawn = rng.integers(texts, size=(size, texts)) + texts * np.arange(size)[:, None]
        times = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(size, texts).astype(float)
        blocks.append([f1(times @ run).mean(axis=0) for run in runs])
    return np.concatenate(blocks, axis=1)


def interval(values: np.ndarray) -> tuple[float, float]:
    """The percentile interval of bootstrap samples."""
    low, high = np.quantile(values, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)


def p_value(first: np.ndarray, second: np.ndarray, samples: int = SAMPLES) -> float:
    """A paired permutation test, two-sided: how often F1 differs as much as it does, when each
    text's two results are swapped or not at the toss of a coin.

    A text's result is its mean tally over the seeds. The test is exact if the runs differ on so
    few texts that there are at most `samples` ways to swap them.
    """
    first, second = first.mean(axis=0), second.mean(axis=0)
    first_total, second_total = first.sum(axis=0), second.sum(axis=0)
    changes = (second - first)[(first != second).any(axis=1)]
    observed = abs(f1(second_total) - f1(first_total))

    def as_extreme(swaps: np.ndarray) -> int:
        moved = swaps.astype(float) @ changes
        gaps = abs(f1(second_total - moved) - f1(first_total + moved))
        return int((gaps >= observed - _ROUNDING).sum())

    if (ways := 2 ** len(changes)) <= samples:
        return as_extreme(np.arange(ways)[:, None] >> np.arange(len(changes)) & 1) / ways
    rng = np.random.default_rng(_SEED)
    sizes = _block_sizes(samples, len(changes))
    count = sum(as_extreme(rng.integers(2, size=(size, len(changes)))) for size in sizes)
    return (count + 1) / (samples + 1)  # What was observed is one of the ways, so p is never 0.


def _block_sizes(samples: int, width: int) -> Iterator[int]:
    size = max(1, _BLOCK // width)
    return (min(size, samples - done) for done in range(0, samples, size))
