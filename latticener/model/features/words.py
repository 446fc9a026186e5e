"""The words in a batch, and what is known of each besides its spelling."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from latticener.lexicon import Lexicon
from latticener.lexicon.fields import PARTS_OF_SPEECH
from latticener.model.features import kernels
from latticener.model.features.batch import PLACES, UNMARKED
from latticener.model.features.matching import find_words
from latticener.ops.packing import Spans

# The parts of speech that a new model has a row for. The first is none, and the last any other.
INVENTORY = ("", *sorted(PARTS_OF_SPEECH), "other")

_FREQUENCY_CLASSES = 24
# Costs are whole numbers, so that a tie breaks the same way wherever in a batch it falls.
_COST_SCALE = 2**16


class Matches(NamedTuple):
    """Words by length and then by start. All int64 [words], and `marks` [words, 2].

    Attributes:
        ids: in the lexicon, or -1 for a word that is only a user's name.
        marks: 0 is `UNMARKED`.
    """

    starts: np.ndarray
    ends: np.ndarray
    ids: np.ndarray
    marks: np.ndarray

    @classmethod
    def find(cls, lexicon: Lexicon, codes: np.ndarray, offsets: np.ndarray, budget: int) -> Self:
        found = find_words(lexicon.trie, codes, offsets, budget)
        return cls(found[0], found[1], found[2], np.zeros((found.shape[1], 2), np.int64))

    def where(self, wanted: np.ndarray | slice) -> Self:
        return type(self)(*[column[wanted] for column in self])

    def marking(self, spans: Spans, *columns: int) -> Self:
        """Give these spans their labels as marks, as new words where the lexicon lacks them."""
        own, new = ((ends - starts) << 32 | starts for starts, ends, *_ in (self, spans))
        keys = np.sort(np.concatenate([[-1], own, new]))
        keys = keys[1:][keys[1:] > keys[:-1]]  # np.union1d would take ten times as long.
        ids, marks = np.full(len(keys), -1), np.full((len(keys), 2), UNMARKED)
        kept = keys.searchsorted(own)
        ids[kept], marks[kept] = self.ids, self.marks
        marks[keys.searchsorted(new)[:, None], columns] = spans.labels[:, None]
        lengths, starts = np.divmod(keys, 1 << 32)
        return type(self)(starts, starts + lengths, ids, marks)


def parts_of_speech(lexicon: Lexicon, inventory: Sequence[str]) -> np.ndarray:
    """Each word's place in `inventory`, whose last stands for any that it lacks: [words]."""
    places = {name: place for place, name in enumerate(inventory)}
    return np.take([places.get(n, len(inventory) - 1) for n in lexicon.tag_names], lexicon.tags)


class WordFacts:
    """Turns what a lexicon knows into rows of the trunk's small tables."""

    def __init__(self, lexicon: Lexicon, inventory: Sequence[str]) -> None:
        # Each array ends with the entry for id -1.
        parts = np.append(parts_of_speech(lexicon, inventory), 0)
        frequencies = np.append(lexicon.frequencies, 0).astype(np.float64)
        frequency_classes = np.minimum(np.frexp(frequencies)[1], _FREQUENCY_CLASSES - 1)
        self.counts = np.maximum(frequencies, 1)
        costs = (np.log(self.counts.sum() / self.counts) * _COST_SCALE).astype(np.int32)
        # Added words stay out of the segmentation, or training would learn to trust it blindly.
        self._unknown_cost, costs[-1] = int(costs[-1]) + 1, np.iinfo(np.int32).max
        sizes = [len(inventory), _FREQUENCY_CLASSES, 2 * kernels.LENGTH_CLASSES]
        columns = costs, parts, frequency_classes + sizes[0], np.full(len(parts), sum(sizes[:2]))
        self._table = np.stack(columns, axis=1, dtype=np.int32)
        self.num_features, self.num_segments = sum(sizes), len(inventory) * len(PLACES)

    def describe(self, words: Matches, rows: int, detailed: bool) -> tuple[np.ndarray, np.ndarray]:
        """Return `Batch.word_features` and `Batch.segments`. Those are bare unless `detailed`."""
        features, segments = np.empty((len(words.ids), 3), np.int64), np.empty(rows, np.int64)
        kernels.describe(*words[:3], self._table, self._unknown_cost, detailed, features, segments)
        return features, segments
