"""A trunk under a head: the part of a model that tags."""

from dataclasses import dataclass

import numpy as np

from latticener.files.storage import Arrays, prefixed
from latticener.model.features.batch import Batch
from latticener.model.head.array_head import ArrayHead
from latticener.model.head.decoder import Decoder, Labels
from latticener.model.model import Model
from latticener.model.trunk.array_trunk import TaggingTrunk


@dataclass(frozen=True)
class ArrayNetwork:
    trunk: TaggingTrunk
    head: ArrayHead

    def decoder(self, batch: Batch, known: Labels | None = None) -> Decoder:
        return self.head.decoder(self.trunk(batch, self.head.hints(batch)), batch, known)

    def word_shares(self, batch: Batch) -> np.ndarray:
        return self.trunk.word_shares(batch, self.head.hints(batch))

    def weights(self) -> Arrays:
        """As the `state_dict` of the network that learned them."""
        return prefixed("trunk", self.trunk.weights()) | prefixed("head", self.head.weights())


Loaded = Model[ArrayNetwork]
