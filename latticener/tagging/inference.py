"""A trunk under a head: the part of a model that tags."""

from dataclasses import dataclass

import numpy as np

from latticener.features.batch import Batch
from latticener.head.decoder import Decoder
from latticener.head.inference import InferenceHead
from latticener.inference.trunk import InferenceTrunk
from latticener.ops.packing import Spans
from latticener.storage import Arrays, prefixed
from latticener.tagging.model import Model


@dataclass(frozen=True)
class InferenceNetwork:
    trunk: InferenceTrunk
    head: InferenceHead

    def decoder(self, batch: Batch, known: Spans | None = None) -> Decoder:
        return self.head.decoder(self.trunk(batch, self.head.hints(batch)), batch, known)

    def word_shares(self, batch: Batch) -> np.ndarray:
        return self.trunk.word_shares(batch, self.head.hints(batch))

    def weights(self) -> Arrays:
        """As the `state_dict` of the network that learned them."""
        return prefixed("trunk", self.trunk.weights()) | prefixed("head", self.head.weights())


Loaded = Model[InferenceNetwork]
