"""The words in a batch, and what is known of each besides its spelling."""

from typing import NamedTuple, Self

import numpy as np

from latticener.features import kernels
from latticener.lexicon import Lexicon
from latticener.nn.inputs import PLACES
from latticener.nn.tags import Spans

# What a word was added as, after training. Entity type `k` is `TYPED + k`.
NOT_ADDED, UNTYPED, TYPED = range(3)

_FREQUENCY_CLASSES, _LENGTH_CLASSES = 24, 8
# Costs are whole numbers, so that a tie breaks the same way wherever in a batch it falls.
_COST_SCALE = 2**16


class Matches(NamedTuple):
    """Words by length and then by start. All int64 [words].

    Attributes:
        ids: in the lexicon, or -1 for a word that was only added.
        added: `NOT_ADDED`, or what the word was added as.
    """

    starts: np.ndarray
    ends: np.ndarray
    ids: np.ndarray
    added: np.ndarray

    @classmethod
    def find(cls, lexicon: Lexicon, codes: np.ndarray, offsets: np.ndarray) -> Self:
        starts, ends, ids = lexicon.find(codes)
        within = ends <= offsets[1:].repeat(np.diff(offsets))[starts]
        return cls(starts, ends, ids, np.full(len(ids), NOT_ADDED)).where(within)

    def where(self, wanted: np.ndarray) -> Self:
        return type(self)(*(column[wanted] for column in self))

    def adding(self, spans: Spans) -> Self:
        """Mark these spans with their labels, as new words where the lexicon lacks them."""
        own, new = ((ends - starts) << 32 | starts for starts, ends, *_ in (self, spans))
        keys = np.sort(np.concatenate([own, new]))
        keys = keys[np.diff(keys, prepend=-1) > 0]  # np.union1d would take ten times as long.
        ids, added = np.full(len(keys), -1), np.full(len(keys), NOT_ADDED)
        kept = keys.searchsorted(own)
        ids[kept], added[kept] = self.ids, self.added
        added[keys.searchsorted(new)] = spans.labels
        lengths, starts = np.divmod(keys, 1 << 32)
        return type(self)(starts, starts + lengths, ids, added)


class WordFacts:
    """Turns what a lexicon knows into rows of the network's small tables."""

    def __init__(self, lexicon: Lexicon, num_labels: int) -> None:
        # Each array ends with the entry for id -1.
        self._tags, self._labels = np.append(lexicon.tags, 0), np.append(lexicon.labels, 0)
        frequencies = np.append(lexicon.frequencies, 0).astype(np.float64)
        self._frequency_classes = np.minimum(np.frexp(frequencies)[1], _FREQUENCY_CLASSES - 1)
        self.counts = np.maximum(frequencies, 1)
        self._costs = (np.log(self.counts.sum() / self.counts) * _COST_SCALE).astype(np.int64)
        tags, labels = len(lexicon.tag_names), len(lexicon.label_names)
        # The last has room to grow, when a model is trained further on new types.
        sizes = [tags, _FREQUENCY_CLASSES, 2 * _LENGTH_CLASSES, labels, TYPED + num_labels]
        self._firsts = np.cumsum([0, *sizes[:-1]])
        self.num_features, self.num_segments = sum(sizes), tags * len(PLACES)

    def describe(self, words: Matches, rows: int, detailed: bool) -> tuple[np.ndarray, np.ndarray]:
        """Return `Batch.word_features` and `Batch.segments`, with few facts unless `detailed`."""
        starts, ends, ids, added = words
        unknown_cost = self._costs[-1] + 1
        # Added words stay out of the segmentation, or training would learn to trust it blindly.
        costs = np.where(ids >= 0, self._costs[ids], np.iinfo(np.int64).max // 2)
        covering, places = kernels.segment(starts, ends, costs, unknown_cost, rows)
        typed = [self._labels[ids], added]
        if not detailed:
            return np.stack(typed, axis=1) + self._firsts[-len(typed) :], places
        chosen = covering[starts] == np.arange(len(starts))
        lengths = np.minimum(ends - starts, _LENGTH_CLASSES) - 1
        tags = self._tags[ids]
        columns = [tags, self._frequency_classes[ids], 2 * lengths + chosen, *typed]
        segments = np.append(tags, 0)[covering].astype(np.int64) * len(PLACES) + places
        return np.stack(columns, axis=1) + self._firsts, segments
