"""Which examples each step learns from. All of it follows from the seed."""

import math
from collections.abc import Sequence

import numpy as np

from latticener.config.train import TrainConfig
from latticener.data.example import Example

_FINE_TUNING_BUCKET = 4  # A transformer pays for padding.


def epoch_of(examples: Sequence[Example]) -> np.ndarray:
    """The index of each example, as many times as it weighs. Checkpoints depend on the order."""
    weights = np.array([example.weight for example in examples])
    return np.concatenate([np.flatnonzero(weights >= n) for n in range(weights.max(), 0, -1)])


class Sampler:
    """Each of `ranks` processes takes a batch of its own at every step.

    Attributes:
        lengths: of all that an epoch takes.
        bucket: batches that are sorted by length together. It is faster, but costs a small corpus.
    """

    def __init__(
        self, examples: Sequence[Example], config: TrainConfig, ranks: int, fine_tunes: bool
    ) -> None:
        self._indices, self._ranks = epoch_of(examples), ranks
        self.lengths = np.array([len(example.text) for example in examples])[self._indices]
        self._held_back = np.array([example.source == "dev" for example in examples])[self._indices]
        count, least = len(self.lengths), _FINE_TUNING_BUCKET if fine_tunes else 1
        self.batch_size = config.batch_size or (8 if count < 1000 else 16 if count < 8000 else 32)
        self.steps = math.ceil(count / (self.batch_size * ranks))
        self.bucket = config.bucket or int(np.clip(self.steps // 150, least, 16))

    def batches(self, seed: int, epoch: int, rank: int, with_dev: bool = False) -> list[np.ndarray]:
        """One rank's batches, as indices of examples. The ranks' together hold every example.

        Until the run goes on `with_dev`, others come a second time in the place of those.
        """
        rng = np.random.default_rng([seed, epoch])
        count = self.steps * self._ranks
        # Only with fewer examples than batches does any come more often than it weighs.
        order = rng.permutation(len(self.lengths))
        order = np.resize(order[with_dev | ~self._held_back[order]], max(len(order), count))
        buckets = np.arange(len(order)) // (self.batch_size * self.bucket)
        order = order[np.lexsort((self.lengths[order], buckets))]
        batches = np.array_split(self._indices[order], count)
        # The ranks of one step take neighbouring batches, so that none waits long for another.
        return [batches[step * self._ranks + rank] for step in rng.permutation(self.steps)]
