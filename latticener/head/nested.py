"""The head for entities inside others. It finds the outer ones, then reads each as a sentence."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from latticener.config.model import ModelConfig
from latticener.features.batch import Batch
from latticener.head.decoder import Decoder, Scored
from latticener.head.flat import FlatHead, Targets
from latticener.head.tags import Bonus
from latticener.nn.crf import CRF
from latticener.ops.packing import Spans, offsets_of
from latticener.ops.tensors import to_device

_SPARE_OUTER_ANSWERS = 10


class Interiors(NamedTuple):
    """The rows of some outer entities, packed end to end.

    Attributes:
        offsets: [entities + 1].
        rows: [offsets[-1]], where each stands in the batch.
    """

    outer: Spans
    offsets: np.ndarray
    rows: np.ndarray

    @classmethod
    def of(cls, outer: Spans) -> "Interiors":
        offsets = offsets_of(lengths := outer.ends - outer.starts)
        return cls(
            outer, offsets, np.arange(offsets[-1]) + (outer.starts - offsets[:-1]).repeat(lengths)
        )

    def packed(self, spans: Spans) -> Spans:
        """Those of a batch's spans that lie in an outer entity and are not that entity."""
        owners = self.outer.starts.searchsorted(spans.starts, side="right") - 1
        around = np.array(self.outer)[:, owners]
        inside = (owners >= 0) & (spans.ends <= around[1]) & (around != spans).any(axis=0)
        shifts = self.offsets[owners] - around[0]
        return Spans(spans.starts + shifts, spans.ends + shifts, spans.labels).where(inside)

    def unpacked(self, spans: Spans) -> Spans:
        return Spans(self.rows[spans.starts], self.rows[spans.ends - 1] + 1, spans.labels)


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

    def loss(self, states: Tensor, batch: Batch, targets: Targets, margin: float) -> Tensor:
        outer = [_outermost(draw) for draw in targets.draws]
        loss = super().loss(states, batch, targets._replace(draws=outer), margin)
        # Each draw has its own interiors. One at random has the same mean, and costs less.
        draw = int(torch.randint(len(outer), ()))
        if not len(outer[draw].starts):
            return loss
        interiors = Interiors.of(outer[draw])
        sentences = batch.lattice.offsets.searchsorted(outer[draw].starts, side="right") - 1
        inner = Targets([interiors.packed(targets.draws[draw])], targets.partial[sentences])
        emissions = self._inner_emissions(states, batch, interiors)
        return loss + self._loss(emissions, interiors.offsets, self.inner_crf, inner, margin)

    def decoder(self, states: Tensor, batch: Batch, known: Spans | None = None) -> Decoder:
        @torch.inference_mode()
        def inside(interiors: Interiors) -> Decoder:
            emissions = self._inner_emissions(states, batch, interiors)
            given = known and interiors.packed(known)
            return self._decoder(emissions, interiors.offsets, self.inner_crf, given, bool(known))

        return _NestedDecoder(super().decoder(states, batch, known and _outermost(known)), inside)

    def _inner_emissions(self, states: Tensor, batch: Batch, interiors: Interiors) -> Tensor:
        """[interior rows, tags]"""
        rows, device = interiors.rows, states.device
        outer_tags = to_device(self._tags.encode(interiors.outer, len(states))[rows], device)
        own = states.index_select(0, to_device(rows, device))
        # Most of what marks an inner entity marks an outer one too, and those are far more.
        emissions = self.output(own) + self.inner_output(own)
        emissions = emissions + self.within.index_select(0, outer_tags)
        return self._favouring(emissions, interiors.packed(batch.names))


class _NestedDecoder(Decoder):
    """An inner entity's odds are those given the entity around it."""

    def __init__(self, outer: Decoder, inside: Callable[[Interiors], Decoder]) -> None:
        self._outer, self._inside, self.offsets = outer, inside, outer.offsets

    def best(self) -> Scored:
        outer = self._outer.best()
        if not len(outer.log_odds):
            return outer
        interiors = Interiors.of(outer.spans)
        spans, log_odds = self._inside(interiors).best()
        return _joined([outer, Scored(interiors.unpacked(spans), log_odds)])

    def ranked(self, count: int) -> tuple[list[Scored], np.ndarray]:
        """The best among the insides of the best few outer answers."""

        @cache
        def insides(*span: int) -> tuple[list[Scored], np.ndarray]:
            interiors = Interiors.of(Spans(*np.array(span)[:, None]))
            answers, logs = self._inside(interiors).ranked(count)
            return [Scored(interiors.unpacked(spans), odds) for spans, odds in answers], logs

        best: list[tuple[float, list[Scored]]] = []
        for outer, log in zip(*self._outer.ranked(count + _SPARE_OUTER_ANSWERS), strict=True):
            if len(best) == count and log <= best[-1][0]:
                break
            logs, parts = np.array([log]), [[outer]]
            for span in np.transpose(outer.spans).tolist():
                answers, own = insides(*span)
                totals = np.add.outer(logs, own)
                kept = np.unravel_index((-totals).argsort(axis=None)[:count], totals.shape)
                logs, parts = (
                    totals[kept],
                    [[*parts[a], answers[b]] for a, b in zip(*kept, strict=True)],
                )
            best = sorted([*best, *zip(logs, parts, strict=True)], key=lambda own: -own[0])[:count]
        return [_joined(parts) for _, parts in best], np.array([log for log, _ in best])

    def sample(self, uniforms: np.ndarray) -> list[Spans]:
        draws = []
        # The outer draw turns on each number's leading digits, which leaves the others random.
        for outer, own in zip(self._outer.sample(uniforms), uniforms * 2**26 % 1, strict=True):
            parts = [outer]
            if len(outer.starts):
                interiors = Interiors.of(outer)
                parts += map(
                    interiors.unpacked, self._inside(interiors).sample(own[None, interiors.rows])
                )
            draws.append(Spans(*np.unique(np.hstack(parts), axis=1)))
        return draws


def _outermost(spans: Spans) -> Spans:
    spans = spans.where(np.lexsort((spans.labels, -spans.ends, spans.starts)))
    return spans.where(spans.starts >= np.maximum.accumulate(np.append(0, spans.ends))[:-1])


def _joined(parts: Sequence[Scored]) -> Scored:
    """In order, and without an inner entity that only repeats its outer one."""
    table = np.hstack([part.spans for part in parts])
    order = np.lexsort(table[::-1])
    order = order[np.diff(table[:, order], prepend=-1).any(axis=0)]
    return Scored(Spans(*table[:, order]), np.hstack([part.log_odds for part in parts])[order])
