"""Everything that a model folder holds."""

from dataclasses import dataclass, field
from typing import Any

from latticener.features.featuriser import Featuriser
from latticener.features.vocabulary import Index
from latticener.nn.network import Network
from latticener.nn.tags import TagSet
from latticener.nn.transformer import Transformer
from latticener.tagging.calibration import Calibration
from latticener.text.windows import Windowing


@dataclass(frozen=True, eq=False)
class Model:
    """A network, and what it needs around it.

    Attributes:
        names: the keys of the training entities' normalised text, to tell seen from unseen.
        history: one record for each epoch of training, as in `log.jsonl`.
    """

    featuriser: Featuriser
    network: Network
    windowing: Windowing
    names: Index
    calibration: Calibration = field(default_factory=Calibration)
    history: tuple[dict[str, Any], ...] = ()

    @property
    def tags(self) -> TagSet:
        return TagSet(len(self.featuriser.labels))


def new_network(featuriser: Featuriser, transformer: Transformer | None) -> Network:
    tags = TagSet(len(featuriser.labels))
    return Network(featuriser.config, featuriser.shapes, tags, transformer)
