"""Two levels of entities: the outer ones, and then the inside of each, read as a sentence."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from latticener.model.head.decoder import Decoder, Outlook, Scored
from latticener.ops.packing import Spans, offsets_of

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

    def sentences(self, offsets: np.ndarray) -> np.ndarray:
        """In which of the batch's each one lies, [entities]."""
        return offsets.searchsorted(self.outer.starts, side="right") - 1

    def unpacked(self, spans: Spans) -> Spans:
        return Spans(self.rows[spans.starts], self.rows[spans.ends - 1] + 1, spans.labels)


class NestedDecoder(Decoder):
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

    def log_odds(self, spans: Spans) -> np.ndarray:
        outer, log_odds = _outer_indices(spans), np.empty(len(spans.starts))
        log_odds[outer] = self._outer.log_odds(spans.where(outer))
        if len(inner := np.delete(np.arange(len(log_odds)), outer)):
            interiors = Interiors.of(spans.where(outer))
            log_odds[inner] = self._inside(interiors).log_odds(interiors.packed(spans.where(inner)))
        return log_odds

    def outlook(self, wanted: np.ndarray) -> Outlook:
        return self._outer.outlook(wanted)

    def chances(self) -> np.ndarray:
        return self._outer.chances()


def outermost(spans: Spans) -> Spans:
    return spans.where(_outer_indices(spans))


def _outer_indices(spans: Spans) -> np.ndarray:
    order = np.lexsort((spans.labels, -spans.ends, spans.starts))
    reach = np.maximum.accumulate(np.append(0, spans.ends[order]))[:-1]
    return order[spans.starts[order] >= reach]


def _joined(parts: Sequence[Scored]) -> Scored:
    """In order, and without an inner entity that only repeats its outer one."""
    table = np.hstack([part.spans for part in parts])
    order = np.lexsort(table[::-1])
    order = order[np.diff(table[:, order], prepend=-1).any(axis=0)]
    return Scored(Spans(*table[:, order]), np.hstack([part.log_odds for part in parts])[order])
