"""From the scores of a batch's tags to spans, on the host."""

from typing import NamedTuple

import numpy as np

from latticener.model.head.tags import TagSet
from latticener.ops.crf.cpu.ranking import best_paths
from latticener.ops.crf.cpu.sampling import draw_paths
from latticener.ops.crf.cpu.trellis import Trellis
from latticener.ops.packing import Spans


class Scored(NamedTuple):
    """Spans in order, and the log-odds of each [spans]."""

    spans: Spans
    log_odds: np.ndarray


class Labels(NamedTuple):
    """Spans that are known to be right, and what they leave open.

    Attributes:
        further: [sentences, labels], the cost in nats of one more entity. It is infinite for a
            type that is labelled in full.
    """

    spans: Spans
    further: np.ndarray


class Outlook(NamedTuple):
    """For each row, the probability that its likeliest tag is wrong, and that an entity opens."""

    doubts: np.ndarray
    openings: np.ndarray


class Decoder:
    """Every way to find entities in a batch whose sentences have these `offsets`."""

    def __init__(self, tags: TagSet, trellis: Trellis) -> None:
        self._tags, self._trellis, self.offsets = tags, trellis, trellis.offsets

    def best(self) -> Scored:
        return self._scored(self._trellis.best_path())

    def ranked(self, count: int) -> tuple[list[Scored], np.ndarray]:
        """Up to `count` answers for a batch of one sentence, and their log-probabilities."""
        paths, log_probabilities = best_paths(self._trellis, count)
        return [self._scored(path) for path in paths], log_probabilities

    def sample(self, uniforms: np.ndarray) -> list[Spans]:
        """An answer for each row of `uniforms` [draws, rows], as likely as the model finds it."""
        return [self._tags.decode(path) for path in draw_paths(self._trellis, uniforms)]

    def log_odds(self, spans: Spans) -> np.ndarray:
        """Of any spans that could be one answer: [spans]."""
        path = self._tags.encode(spans, self.offsets[-1])
        return self._trellis.span_log_odds(path, spans.starts, spans.ends)

    def outlook(self, wanted: np.ndarray) -> Outlook:
        """Types that are not `wanted` [labels] count as no entity."""
        marginals = self._trellis.marginals()
        self._tags.keep_only(marginals, wanted)
        doubts = np.maximum(1 - marginals.max(axis=1), 0)  # A sum may round to just over 1.
        return Outlook(doubts, marginals[:, self._tags.opening].sum(axis=1))

    def chances(self) -> np.ndarray:
        """The probability that each row lies in an entity of each type, [rows, labels]."""
        return self._tags.by_type(self._trellis.marginals())

    def _scored(self, path: np.ndarray) -> Scored:
        spans = self._tags.decode(path)
        return Scored(spans, self._trellis.span_log_odds(path, spans.starts, spans.ends))
