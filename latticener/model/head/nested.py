"""The head that learns entities inside others."""

import torch
from torch import Tensor, nn

from latticener.config.model import ModelConfig
from latticener.model.features.batch import Batch
from latticener.model.head.flat import NO_DROPOUT, FlatHead, Targets
from latticener.model.head.nested_decoder import Interiors, outermost
from latticener.model.head.tags import Bonus
from latticener.model.trunk.dropout import Dropout
from latticener.nn.crf import CRF
from latticener.ops.tensors import to_device


class NestedHead(FlatHead):
    """A second CRF tags the inside of each entity. A tagging's probability is the product of both.

    Attributes:
        within: [tags, tags], what each outer tag adds to the scores of the inner ones.
    """

    def __init__(self, config: ModelConfig, input_size: int, num_labels: int, bonus: Bonus) -> None:
        super().__init__(config, input_size, num_labels, bonus)
        self.inner_output = nn.Linear(input_size, len(self._tags))
        self.inner_crf = CRF(self._tags.names()).requires_grad_(self._chained)
        self.within = nn.Parameter(torch.zeros(len(self._tags), len(self._tags)))

    def loss(
        self,
        states: Tensor,
        batch: Batch,
        targets: Targets,
        margin: float,
        dropout: Dropout = NO_DROPOUT,
    ) -> Tensor:
        states, outer = dropout(states), [outermost(draw) for draw in targets.draws]
        loss = super().loss(states, batch, targets._replace(draws=outer), margin)
        # Each draw has its own interiors. One at random has the same mean, and costs less.
        draw = int(torch.randint(len(outer), ()))
        if not len(outer[draw].starts):
            return loss
        interiors = Interiors.of(outer[draw])
        further = targets.further[interiors.sentences(batch.lattice.offsets)]
        inner = Targets([interiors.packed(targets.draws[draw])], further)
        emissions = self._inner_emissions(states, batch, interiors)
        return loss + self._loss(emissions, interiors.offsets, self.inner_crf, inner, margin)

    def _inner_emissions(self, states: Tensor, batch: Batch, interiors: Interiors) -> Tensor:
        """[interior rows, tags]"""
        rows, device = interiors.rows, states.device
        outer_tags = to_device(self._tags.encode(interiors.outer, len(states))[rows], device)
        own = states.index_select(0, to_device(rows, device))
        # Most of what marks an inner entity marks an outer one too, and those are far more.
        emissions = self.output(own) + self.inner_output(own)
        emissions = emissions + self.within.index_select(0, outer_tags)
        return self._favouring(emissions, interiors.packed(batch.names))
