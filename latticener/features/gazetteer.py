"""The names that a user gave. They carry entity types, so they are no part of the trunk."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from latticener.features.batch import LISTED, NAMED, TYPED, UNTYPED
from latticener.features.featuriser import Scan
from latticener.features.words import Matches
from latticener.lexicon import Lexicon
from latticener.ops.packing import Spans
from latticener.text.normalise import Normaliser
from latticener.text.split import longest_apart

_ALPHANUMERIC = np.array([chr(code).isalnum() for code in range(128)])


@dataclass(frozen=True, eq=False)
class Gazetteer:
    """A name has its own digits, and never matches a part of a number or of a Latin word.

    Attributes:
        labels: the model's entity types, in the order in which the head numbers them.
        listed: the typed entries of `lexicon.sources`.
        added: the normalised names from `add_words`, each with its type or None.
        forced: those of `added` that are entities wherever they stand.
        loose: whether `listed` are mere words with a mark, as up to model format 2.
    """

    labels: tuple[str, ...]
    normaliser: Normaliser
    listed: Lexicon
    added: Mapping[str, str | None] = field(default_factory=dict)
    forced: frozenset[str] = frozenset()
    loose: bool = False

    def mark(self, scan: Scan, budget: int) -> Scan:
        if not self.listed and not self.added:
            return scan
        words = scan.words
        if self.listed:
            numbers = self._numbers(self.listed.label_names[1:])
            starts, ends, ids = find_names(
                self.listed, scan.texts, scan.offsets, budget, not self.loose
            )
            columns = [LISTED] if self.loose else [LISTED, NAMED]
            marks = numbers[self.listed.labels[ids] - 1]
            words = words.marking(Spans(starts, ends, marks), *columns)
        if self.added:
            lexicon, numbers, forced = self._added
            starts, ends, ids = find_names(lexicon, scan.texts, scan.offsets, budget, whole=True)
            if self.forced:
                found = np.flatnonzero(forced[ids])
                spans = zip(starts[found].tolist(), ends[found].tolist(), strict=True)
                chosen = found[longest_apart(list(spans))]
                labels = numbers[ids[chosen]] - TYPED
                scan = scan._replace(forced=Spans(starts[chosen], ends[chosen], labels))
            words = words.marking(Spans(starts, ends, numbers[ids]), NAMED)
        starts, ends, _, marks = words.where(words.marks[:, NAMED] >= TYPED)
        return scan._replace(words=words, names=Spans(starts, ends, marks[:, NAMED] - TYPED))

    def _numbers(self, labels: Iterable[str | None]) -> np.ndarray:
        numbers = {None: UNTYPED} | {label: TYPED + k for k, label in enumerate(self.labels)}
        return np.array([numbers[label] for label in labels], np.int64)

    @cached_property
    def _added(self) -> tuple[Lexicon, np.ndarray, np.ndarray]:
        """The added names, and for each id among them its mark and whether it is forced."""
        lexicon = Lexicon(self.added, normaliser=self.normaliser)
        order = lexicon.ids(self.added).argsort()
        forced = np.array([name in self.forced for name in self.added])
        return lexicon, self._numbers(self.added.values())[order], forced[order]


def find_names(
    names: Lexicon, texts: Sequence[str], offsets: np.ndarray, budget: int, whole: bool
) -> tuple[np.ndarray, ...]:
    """The starts, ends and ids of the names, each [matches]."""
    codes = names.codes("".join(texts))
    found = Matches.find(names, codes, offsets, budget)
    alphanumeric = _ALPHANUMERIC.take(codes, mode="clip")
    glued = np.zeros(len(codes) + 1, bool)
    glued[1:-1] = alphanumeric[:-1] & alphanumeric[1:] & whole
    glued[offsets] = False
    return found.where(~glued[found.starts] & ~glued[found.ends])[:3]
