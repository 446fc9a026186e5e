"""Turns sentences into a batch."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from latticener.config.model import ModelConfig
from latticener.lexicon.lexicon import WORD_BUDGET, Lexicon
from latticener.model.features import kernels
from latticener.model.features.batch import (
    NAMED,
    PLACES,
    UNMARKED,
    Batch,
    Blanks,
    Context,
    InputShapes,
)
from latticener.model.features.vocabulary import Vocabulary
from latticener.model.features.words import INVENTORY, Matches, WordFacts
from latticener.ops.lattice.graph import Lattice
from latticener.ops.packing import Spans, offsets_in
from latticener.text import layout
from latticener.text.normalise import Normaliser
from latticener.text.reading import Reading

_NO_SPANS = Spans(*np.zeros((3, 0), np.int64))
_CAPITAL = re.compile("[A-ZＡ-Ｚ]")
_NO_ROWS = np.zeros(0, np.int64)


class Scan(NamedTuple):
    """Packed sentences as written and as normalised code points [rows], and the words in them.

    Attributes:
        names: those of the words that a user gave a type.
        forced: those of the names that must be entities. They do not overlap.
        repeats: those of the words that are names elsewhere in their text.
        taken: the rows that may hold no entity.
    """

    texts: Sequence[str]
    codes: np.ndarray
    offsets: np.ndarray
    words: Matches
    names: Spans = _NO_SPANS
    forced: Spans = _NO_SPANS
    repeats: Spans = _NO_SPANS
    taken: np.ndarray = _NO_ROWS

    def spans(self, kind: str) -> tuple[np.ndarray, np.ndarray]:
        """The starts and ends of the `chars`, `bigrams` or `words`."""
        if kind == "words":
            return self.words.starts, self.words.ends
        starts = np.arange(len(self.codes))
        if kind == "chars":
            return starts, starts + 1
        kernels.end_bigrams(self.codes, self.offsets, ends := np.empty_like(starts))
        return starts, ends

    def without(self, starts: np.ndarray, ends: np.ndarray) -> "Scan":
        """As if no lexicon and no user had the words at these spans."""

        def others(spans: Matches | Spans) -> np.ndarray:
            return ~np.isin(spans.starts << 32 | spans.ends, starts << 32 | ends)

        lists = {key: getattr(self, key) for key in ("words", "names", "forced", "repeats")}
        return self._replace(**{key: own.where(others(own)) for key, own in lists.items()})

    def keys(self, kind: str) -> np.ndarray:
        return kernels.span_keys(self.codes, *self.spans(kind))


@dataclass(frozen=True, eq=False)
class Featuriser:
    """All that a trunk knows of text apart from its weights. It never changes.

    Attributes:
        vocabularies: for `chars`, `bigrams` and `words`.
        parts_of_speech: those that have a row of their own.
    """

    config: ModelConfig
    normaliser: Normaliser
    lexicon: Lexicon
    vocabularies: Mapping[str, Vocabulary]
    parts_of_speech: tuple[str, ...] = INVENTORY
    word_budget: int = WORD_BUDGET

    @property
    def shapes(self) -> InputShapes:
        return InputShapes(
            **{kind: vocabulary.shape for kind, vocabulary in self.vocabularies.items()},
            segments=self._facts.num_segments + self.config.capitals,
            word_features=self._facts.num_features,
        )

    def read(self, text: str) -> Reading:
        """What is to be scanned of a user's text."""
        return layout.read(text, self.normaliser.config.invisible, self.config.layout)

    def scan(self, texts: Sequence[str]) -> Scan:
        codes, offsets = self.normaliser.codes("".join(texts)), offsets_in(texts)
        words = Matches.find(self.lexicon, codes, offsets, self.word_budget)
        return Scan(texts, codes, offsets, words)

    def collate(self, scan: Scan) -> Batch:
        rows, config = len(scan.codes), self.config
        features, segments = self._facts.describe(scan.words, rows, config.word_features)
        if config.capitals and (capitals := _capitals(scan.texts)):
            segments[capitals] = self._facts.num_segments
        starts, ends, _, marks = scan.words
        singles = int((ends - starts).searchsorted(2))
        # The lattice has no shortcut for one character, and learns as much from the segments.
        used: np.ndarray | slice = slice(0 if config.weighs_words else singles, None)
        if not config.weighs_words and np.count_nonzero(marks[:singles, NAMED]):
            used = (ends - starts > 1) | (marks[:, NAMED] != UNMARKED)
        lattice = Lattice(scan.offsets, starts[singles:], ends[singles:] - 1)
        scan = scan._replace(words=scan.words.where(used))
        return Batch(
            texts=list(map(self.normaliser.plain, scan.texts))
            if config.transformer
            else scan.texts,
            lattice=lattice,
            **{kind: known(scan.keys(kind)) for kind, known in self.vocabularies.items()},
            segments=segments,
            word_features=features[used],
            context=self._context(scan),
            marks=scan.words.marks,
            names=scan.names,
            forced=scan.forced,
            repeats=scan.repeats,
            blanks=_blanks(scan, config.layout),
        )

    def _context(self, scan: Scan) -> Context:
        starts, ends, ids, _ = scan.words
        offsets, words = kernels.words_by_place(starts, ends, len(scan.codes))
        if not self.config.weighs_words:
            return Context(offsets, words, None)
        # Ma et al. weigh each word by its frequency, against all of a character's words.
        rows = np.arange(len(scan.codes)).repeat(np.diff(offsets[:: len(PLACES)]))
        counts = self._facts.counts[ids[words]]
        weights = len(PLACES) * counts / np.bincount(rows, counts)[rows]
        return Context(offsets, words, weights.astype(np.float32))

    @cached_property
    def _facts(self) -> WordFacts:
        return WordFacts(self.lexicon, self.parts_of_speech)


def _capitals(texts: Sequence[str]) -> list[int]:
    return [capital.start() for capital in _CAPITAL.finditer("".join(texts))]


def _blanks(scan: Scan, has_layout: bool) -> Blanks:
    rows = (scan.codes <= ord(layout.SPACE)).nonzero()[0] if has_layout else _NO_ROWS
    if not len(rows):
        return Blanks(scan.taken, scan.taken)
    walls = rows[scan.codes[rows] == ord(layout.WALL)]
    return Blanks(*(np.concatenate([own, scan.taken]) for own in (rows, walls)))
