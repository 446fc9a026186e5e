"""Which sentences each step learns from, and at what rate. All of it follows from the seed."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from latticener.config.train import TrainConfig

# What `epochs: null` aims for, so that a small corpus is not left half learned.
_STEPS, _MIN_EPOCHS, _MAX_EPOCHS = 2000, 12, 60
_FINE_TUNING_STEPS, _FINE_TUNING_MIN_EPOCHS, _FINE_TUNING_BUCKET = 400, 3, 4


@dataclass(frozen=True, eq=False)
class Plan:
    """The steps of a run. Settings that were left out follow the size of the corpus.

    Attributes:
        lengths: [sentences].
        ranks: the number of processes. Each takes a batch of its own at every step.
        fine_tunes: whether a transformer learns too. It needs few epochs, and pays for padding.
    """

    config: TrainConfig
    lengths: np.ndarray
    seed: int
    ranks: int
    fine_tunes: bool = False

    @cached_property
    def batch_size(self) -> int:
        sentences = len(self.lengths)
        return self.config.batch_size or (8 if sentences < 1000 else 16 if sentences < 8000 else 32)

    @cached_property
    def steps_per_epoch(self) -> int:
        return math.ceil(len(self.lengths) / (self.batch_size * self.ranks))

    @cached_property
    def epochs(self) -> int:
        steps, least = _STEPS, _MIN_EPOCHS
        if self.fine_tunes:
            steps, least = _FINE_TUNING_STEPS, _FINE_TUNING_MIN_EPOCHS
        enough = math.ceil(steps / self.steps_per_epoch)
        return self.config.epochs or int(np.clip(enough, least, _MAX_EPOCHS))

    @property
    def bucket(self) -> int:
        """Batches that are sorted by length together. It is faster, but a small corpus loses F1."""
        least = _FINE_TUNING_BUCKET if self.fine_tunes else 1
        return self.config.bucket or int(np.clip(self.steps_per_epoch // 150, least, 16))

    @property
    def steps(self) -> int:
        return self.epochs * self.steps_per_epoch

    @property
    def dropout(self) -> float:
        if self.config.dropout is not None:
            return self.config.dropout
        if self.fine_tunes:
            return 0.3
        characters = self.lengths.sum()
        return 0.5 if characters < 200_000 else 0.4 if characters < 1_000_000 else 0.3

    def batches(self, epoch: int, rank: int) -> list[np.ndarray]:
        """One rank's batches, as indices of sentences. The ranks' together hold every sentence."""
        rng = np.random.default_rng([self.seed, epoch])
        count = self.steps_per_epoch * self.ranks
        # Only with fewer sentences than batches does any come twice.
        order = np.resize(rng.permutation(len(self.lengths)), max(len(self.lengths), count))
        buckets = np.arange(len(order)) // (self.batch_size * self.bucket)
        batches = np.array_split(order[np.lexsort((self.lengths[order], buckets))], count)
        # The ranks of one step take neighbouring batches, so that none waits long for another.
        return [batches[step * self.ranks + rank] for step in rng.permutation(self.steps_per_epoch)]

    def learning_rate(self, step: int) -> float:
        """The rate for a step, counted from 0 over the whole run."""
        config = self.config
        rate = config.learning_rate * min(1, (step + 1) / max(1, config.warmup))
        if config.schedule == "linear":
            return rate * (1 - step / self.steps)
        if config.schedule == "exponential":
            return rate * config.decay ** (step // self.steps_per_epoch)
        return rate

    def transformer_rate(self, step: int) -> float:
        """It rises in a line over the warm-up, and falls in a line to the end of the run."""
        rising = max(1, self.config.transformer_warmup * self.steps)
        falling = max(1, self.steps - rising)
        return self.config.transformer_rate * min(
            1, (step + 1) / rising, (self.steps - step) / falling
        )
