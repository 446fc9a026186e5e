"""Turns sentences into a batch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from latticener.config.model import ModelConfig
from latticener.features import kernels
from latticener.features.vocabulary import Vocabulary
from latticener.features.words import NOT_ADDED, TYPED, UNTYPED, Matches, WordFacts
from latticener.lexicon import Lexicon
from latticener.nn.inputs import PLACES, Batch, Context, InputShapes
from latticener.nn.tags import Spans
from latticener.ops.lattice.graph import Lattice
from latticener.ops.packing import offsets_of
from latticener.text.normalise import Normaliser

_ALPHANUMERIC = np.array([chr(code).isalnum() for code in range(128)])


class Scan(NamedTuple):
    """Packed sentences as written and as normalised code points [rows], and the words in them."""

    texts: Sequence[str]
    codes: np.ndarray
    offsets: np.ndarray
    words: Matches

    def spans(self, kind: str) -> tuple[np.ndarray, np.ndarray]:
        """The starts and ends of the `chars`, `bigrams` or `words`."""
        if kind == "words":
            return self.words.starts, self.words.ends
        starts = np.arange(len(self.codes))
        if kind == "chars":
            return starts, starts + 1
        return starts, np.minimum(starts + 2, self.offsets[1:].repeat(np.diff(self.offsets)))

    def keys(self, kind: str) -> np.ndarray:
        return kernels.span_keys(self.codes, *self.spans(kind))


@dataclass(frozen=True, eq=False)
class Featuriser:
    """Everything that a model knows of text apart from its weights. It never changes.

    Attributes:
        labels: the entity types, in the order of the head's tags.
        vocabularies: for `chars`, `bigrams` and `words`.
        added_words: the normalised words added after training, each with its type or None.
    """

    config: ModelConfig
    normaliser: Normaliser
    lexicon: Lexicon
    labels: tuple[str, ...]
    vocabularies: Mapping[str, Vocabulary]
    added_words: Mapping[str, str | None] = field(default_factory=dict)

    @property
    def shapes(self) -> InputShapes:
        return InputShapes(
            **{kind: vocabulary.shape for kind, vocabulary in self.vocabularies.items()},
            segments=self._facts.num_segments,
            word_features=self._facts.num_features,
        )

    @cached_property
    def name_normaliser(self) -> Normaliser:
        """For added words, whose digits matter: 301医院 is not 304医院."""
        return Normaliser(self.normaliser.config.model_copy(update={"digits": False}))

    def __call__(self, texts: Sequence[str]) -> Batch:
        return self.batch(self.scan(texts))

    def scan(self, texts: Sequence[str]) -> Scan:
        text, offsets = "".join(texts), offsets_of(list(map(len, texts)))
        codes = self.normaliser.codes(text)
        words = Matches.find(self.lexicon, codes, offsets)
        if self.added_words:
            words = words.adding(self._find_added(text, offsets))
        return Scan(texts, codes, offsets, words)

    def batch(self, scan: Scan) -> Batch:
        rows, config = len(scan.codes), self.config
        features, segments = self._facts.describe(scan.words, rows, config.word_features)
        starts, ends, _, added = scan.words
        # The lattice has no shortcut for one character, and learns as much from the segments.
        used = (ends - starts > 1) | (added != NOT_ADDED) | (config.encoder == "softlexicon")
        scan = scan._replace(words=scan.words.where(used))
        starts, ends, _, added = scan.words
        singles, typed = np.count_nonzero(ends - starts == 1), added >= TYPED
        return Batch(
            texts=scan.texts,
            lattice=Lattice(scan.offsets, starts[singles:], ends[singles:] - 1),
            **{kind: known(scan.keys(kind)) for kind, known in self.vocabularies.items()},
            segments=segments,
            named=Spans(starts[typed], ends[typed], added[typed] - TYPED),
            word_features=features[used],
            context=self._context(scan),
        )

    def _find_added(self, text: str, offsets: np.ndarray) -> Spans:
        """An added name never matches a part of a number or of a Latin word."""
        lexicon, added_as = self._added
        codes = self.name_normaliser.codes(text)
        starts, ends, ids, _ = Matches.find(lexicon, codes, offsets)
        alphanumeric = _ALPHANUMERIC.take(codes, mode="clip")
        glued = np.zeros(len(codes) + 1, bool)
        glued[1:-1] = alphanumeric[:-1] & alphanumeric[1:]
        glued[offsets] = False
        whole = ~glued[starts] & ~glued[ends]
        return Spans(starts[whole], ends[whole], added_as[ids[whole]])

    def _context(self, scan: Scan) -> Context:
        starts, ends, ids, _ = scan.words
        offsets, words = kernels.words_by_place(starts, ends, len(scan.codes))
        if self.config.encoder != "softlexicon":
            return Context(offsets, words, None)
        # Ma et al. weigh each word by its frequency, against all of a character's words.
        rows = np.arange(len(scan.codes)).repeat(np.diff(offsets[:: len(PLACES)]))
        counts = self._facts.counts[ids[words]]
        weights = len(PLACES) * counts / np.bincount(rows, counts)[rows]
        return Context(offsets, words, weights.astype(np.float32))

    @cached_property
    def _facts(self) -> WordFacts:
        return WordFacts(self.lexicon, len(self.labels))

    @cached_property
    def _added(self) -> tuple[Lexicon, np.ndarray]:
        """The added words, and what each id among them was added as."""
        numbers = {None: UNTYPED} | {label: TYPED + k for k, label in enumerate(self.labels)}
        lexicon, added_as = Lexicon(self.added_words), np.zeros(len(self.added_words), np.int64)
        added_as[lexicon.ids(self.added_words)] = [numbers[x] for x in self.added_words.values()]
        return lexicon, added_as
