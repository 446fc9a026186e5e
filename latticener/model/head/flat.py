"""The head that learns entities that do not overlap: a linear layer, and a CRF over BIOES tags."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from latticener.config.model import ModelConfig
from latticener.model.features.batch import TYPED, Batch
from latticener.model.head.tags import Bonus, TagSet
from latticener.model.trunk.dropout import Dropout
from latticener.nn.crf import CRF, chain_of, fused_loss, log_partition, path_scores
from latticener.ops.bags import Bags
from latticener.ops.crf.cpu.loss import Lesson
from latticener.ops.packing import Spans
from latticener.ops.tensors import fits_kernels, to_device

_NEW_TAG_HANDICAP = 3.0
NO_DROPOUT = Dropout(0.0)


class Targets(NamedTuple):
    """The right answers for a batch.

    Attributes:
        draws: equally likely answers. A gold sentence has the same spans in each.
        further: as in `Labels`.
        scales: [rows, 1], how many times that cost an entity pays that opens at each row.
    """

    draws: list[Spans]
    further: np.ndarray
    scales: np.ndarray | float = 1.0


class FlatHead(nn.Module):
    """All of a network that knows the entity types.

    Attributes:
        marks: [TYPED + labels, 2, word size], what each of a word's marks adds to its embedding.
    """

    def __init__(self, config: ModelConfig, input_size: int, num_labels: int, bonus: Bonus) -> None:
        super().__init__()
        self._tags, self._chained, self.bonus = TagSet(num_labels), config.head == "crf", bonus
        self.output = nn.Linear(input_size, len(self._tags))
        # A softmax learns each tag alone, but still needs the chain to forbid illegal moves.
        self.crf = CRF(self._tags.names()).requires_grad_(self._chained)
        marks = torch.zeros(TYPED + num_labels, 2, config.word_size)
        self.marks = nn.Parameter(marks) if config.reads_words else None

    def hints(self, batch: Batch) -> list[Bags]:
        """What the trunk should add to each word's embedding."""
        return [] if self.marks is None else [Bags(self.marks, 2 * batch.marks + (0, 1))]

    def loss(
        self,
        states: Tensor,
        batch: Batch,
        targets: Targets,
        margin: float,
        dropout: Dropout = NO_DROPOUT,
    ) -> Tensor:
        """The cross-entropy with `targets`, summed over sentences. `states` is [rows, input]."""
        offsets, names = batch.lattice.offsets, batch.names
        if self._chained and fits_kernels(states) and not np.isfinite(targets.further).any():
            bonus = np.zeros((0, 0), np.float32)
            if len(names.starts):
                bonus = self._tags.favouring(names, len(states), self.bonus)
            drawn = self._drawn(targets, len(states))
            lesson = Lesson(offsets, drawn, float(margin), bonus, dropout.draw())
            loss = fused_loss(lesson, states, self.output, self.crf)
            if math.isfinite(loss.item()):  # Otherwise its scores are too far apart for odds.
                return loss
        emissions = self._favouring(self.output(dropout(states)), names)
        return self._loss(emissions, offsets, self.crf, targets, margin)

    def _drawn(self, targets: Targets, rows: int) -> np.ndarray:
        """The tags, [rows, draws]."""
        return np.stack([self._tags.encode(own, rows) for own in targets.draws], axis=1)

    def _loss(
        self, emissions: Tensor, offsets: np.ndarray, crf: CRF, targets: Targets, margin: float
    ) -> Tensor:
        """The twin of `fused_loss`, for any device, head and labels."""
        device, drawn = emissions.device, self._drawn(targets, len(emissions))
        is_partial, lengths = np.isfinite(targets.further).any(axis=1), np.diff(offsets)
        unknown = (drawn == 0) & is_partial.repeat(lengths)[:, None]
        tags = to_device(drawn, device)
        shares = to_device(~unknown / np.float32(len(targets.draws)), device).to(emissions.dtype)
        if margin:  # Softmax-margin: the right tags must win even with a handicap.
            emissions = emissions.scatter_add(1, tags, -margin * shares)
        if not self._chained and not unknown.any():
            return -(emissions.log_softmax(dim=1).gather(1, tags) * shares).sum()
        chain = chain_of(crf)
        right = path_scores(emissions, offsets, chain, tags)
        if is_partial.any():  # Every path that agrees with the known tags is right.
            further = targets.further.repeat(lengths, axis=0) * targets.scales
            costs = self._tags.costs(drawn[:, 0], further)
            agreeing = log_partition(emissions - to_device(costs, device), offsets, chain)
            right = agreeing.where(to_device(is_partial, device), right)
        return (log_partition(emissions, offsets, chain) - right).sum()

    def _favouring(self, emissions: Tensor, names: Spans) -> Tensor:
        """Training sees the bonus too, and so learns to offset it for a list that misleads."""
        if not len(names.starts):
            return emissions
        bonus = self._tags.favouring(names, len(emissions), self.bonus)
        return emissions + to_device(bonus, emissions.device)

    def hold(self, labels: Collection[int]) -> None:
        """Learn nothing more of these types, or of what is no entity."""
        types = torch.tensor([own not in labels for own in range(self._tags.num_labels)])
        tags = torch.tensor([n != "O" and bool(types[int(n[2:])]) for n in self._tags.names()])
        for weights, free in (
            (self.output.weight, tags[:, None]),
            (self.crf.transitions, tags[:, None] | tags),
            (self.marks, functional.pad(types, (TYPED, 0))[:, None, None]),
            *((weights, tags) for weights in (self.output.bias, self.crf.start, self.crf.end)),
        ):
            if weights is not None and weights.requires_grad:
                weights.register_hook(free.to(weights.device).mul)

    @torch.no_grad()
    def inherit(self, other: "FlatHead") -> None:
        """Take the weights of a head that knew only the first of these types."""
        # A new tag starts just behind the outside, so it displaces no entity.
        self.output.weight[:] = other.output.weight[0]
        self.output.bias[:] = other.output.bias[0] - _NEW_TAG_HANDICAP
        tags = torch.tensor(list(map(self._tags.names().index, other._tags.names())))
        for name, old in other.state_dict().items():
            is_square = name.endswith(("transitions", "within"))
            place = (tags[:, None], tags) if is_square else tags
            self.get_parameter(name)[slice(len(old)) if name == "marks" else place] = old
