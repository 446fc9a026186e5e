"""How long a run is, and at what rates it learns."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from latticener.config.train import TrainConfig

# What `epochs: null` aims for, so that a small corpus is not left half learned.
_STEPS, _MIN_EPOCHS, _MAX_EPOCHS = 2000, 12, 60
_FINE_TUNING_STEPS, _FINE_TUNING_MIN_EPOCHS = 400, 3
_PRETRAINED_STEPS = 1600


@dataclass(frozen=True, eq=False)
class Schedule:
    """Settings that were left out follow the `characters` of an epoch, and its steps."""

    config: TrainConfig
    steps_per_epoch: int
    characters: int
    fine_tunes: bool = False
    pretrained: bool = False

    @cached_property
    def epochs(self) -> int:
        steps, least = _STEPS, _MIN_EPOCHS
        if self.fine_tunes:
            steps, least = _FINE_TUNING_STEPS, _FINE_TUNING_MIN_EPOCHS
        elif self.pretrained:
            steps, least = _PRETRAINED_STEPS, 10 if self.characters < 1_000_000 else 6
        enough = math.ceil(steps / self.steps_per_epoch)
        return self.config.epochs or int(np.clip(enough, least, _MAX_EPOCHS))

    @property
    def steps(self) -> int:
        return self.epochs * self.steps_per_epoch

    @property
    def dropout(self) -> float:
        if self.config.dropout is not None:
            return self.config.dropout
        if self.fine_tunes:
            return 0.3
        return 0.5 if self.characters < 200_000 else 0.4 if self.characters < 1_000_000 else 0.3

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
