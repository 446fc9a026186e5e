"""What a run may conclude from its dev set: scores, the epoch to keep, and when to stop."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass

from latticener.config.schema import Config
from latticener.data import Splits
from latticener.training.output import Record

logger = logging.getLogger("latticener")

_HELD_BACK = 2 / 3  # Of the epochs. The saved weights are a mean over about the last third.


@dataclass(frozen=True)
class Judge:
    """Reads a run's history, which has a record for each epoch.

    Attributes:
        trusted: whether dev is large enough to tell one epoch from another.
        lends_dev: whether dev is too small, and was taken from train, which so gets it back.
    """

    trusted: bool
    lends_dev: bool
    patience: float

    @classmethod
    def of(cls, splits: Splits, config: Config) -> "Judge":
        entities, data = sum(len(document.entities) for document in splits.dev), config.data
        trusted = bool(splits.dev) and entities >= config.train.least_dev
        lends_dev = splits.dev_is_share and not (trusted or data.dev_share or data.limit)
        if not splits.dev:
            logger.warning(
                "There is no complete record to score, so the run keeps its last epoch and has no "
                "dev F1. To get one, label some texts in full and name them as data.dev."
            )
        elif not trusted:
            logger.warning(
                f"dev has only {entities:,} entities, so its F1 may be far from the true one, and "
                "the run keeps its last epoch. "
                + "dev is scored for two thirds of the run, and then learned from too. " * lends_dev
                + f"To choose one takes {config.train.least_dev} entities (train.least_dev)."
            )
        return cls(trusted, lends_dev, (trusted and config.train.patience) or math.inf)

    def learns_dev(self, history: Sequence[Record], epochs: int) -> bool:
        """In the next epoch. Once it has, it does for good, even if the run is given more."""
        is_late = len(history) >= max(1, round(_HELD_BACK * epochs))
        return self.lends_dev and (is_late or any("dev_learned" in row for row in history))

    def best_epoch(self, history: Sequence[Record]) -> int:
        """Counted from 1. The later of equals wins, as it has learned more."""
        if not self.trusted:
            return len(history)
        return max((row["dev"]["f1"], row["epoch"]) for row in history)[1]

    def has_stalled(self, history: Sequence[Record]) -> bool:
        """A run that is still at an F1 of 0 has yet to begin, and is not stopped."""
        scores = [row["dev"]["f1"] for row in history] if self.trusted else []
        return any(scores) and len(scores) - 1 - scores.index(max(scores)) >= self.patience
