"""Everything that a model folder holds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, TypeVar, cast

import numpy as np

from latticener.model.calibration import Calibration
from latticener.model.features.batch import Batch
from latticener.model.features.featuriser import Featuriser, Scan
from latticener.model.features.gazetteer import Gazetteer
from latticener.model.features.vocabulary import Index, keys_of
from latticener.model.rules import Rules
from latticener.text.windows import Windowing

Net = TypeVar("Net")
Other = TypeVar("Other")


@dataclass(frozen=True, eq=False)
class Model(Generic[Net]):
    """A network that learns or one that tags, and what it needs around it.

    Attributes:
        seen: the keys of the gold entities' normalised text.
        history: one record for each epoch of training, as in `log.jsonl`.
        pretrained: whether its trunk is a base, or began as one.
        hidden: the types that it finds, but that its caller does not want. They are not saved.
    """

    featuriser: Featuriser
    gazetteer: Gazetteer
    network: Net
    windowing: Windowing
    seen: Index
    calibration: Calibration = field(default_factory=Calibration)
    history: tuple[dict[str, Any], ...] = ()
    pretrained: bool = False
    rules: Rules = field(default_factory=Rules)
    hidden: frozenset[str] = frozenset()

    @property
    def labels(self) -> tuple[str, ...]:
        """Those of the head."""
        return self.gazetteer.labels

    @property
    def all_labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.labels + self.rules.labels))

    @cached_property
    def wanted(self) -> np.ndarray:
        """Whether each of `labels` is given to the caller."""
        return np.array([label not in self.hidden for label in self.labels], bool)

    def with_network(self, network: Other) -> "Model[Other]":
        return replace(cast(Model[Other], self), network=network)

    def scan(self, texts: Sequence[str]) -> Scan:
        return self.gazetteer.mark(self.featuriser.scan(texts), self.featuriser.word_budget)

    def collate(self, texts: Sequence[str]) -> Batch:
        return self.featuriser.collate(self.scan(texts))

    def has_seen(self, names: Sequence[str]) -> list[bool]:
        """Whether each string was an entity in training."""
        shown = [self.featuriser.read(name).text for name in names]
        keys = keys_of(self.featuriser.normaliser.each(shown))
        return (self.seen(keys) > 0).tolist()
