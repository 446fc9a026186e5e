"""The names that a user gave. They carry entity types, so they are no part of the trunk."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from latticener.lexicon import Lexicon
from latticener.lexicon.lexicon import WORD_BUDGET
from latticener.model.features.added import AddedNames, Shelf
from latticener.model.features.batch import LISTED, NAMED, TYPED, UNTYPED
from latticener.model.features.featuriser import Scan
from latticener.model.features.words import Matches
from latticener.ops.packing import Spans
from latticener.text.normalise import Normaliser, plain_spaces
from latticener.text.split import longest_apart

_ALPHANUMERIC = np.array([chr(code).isalnum() for code in range(128)])


@dataclass(frozen=True, eq=False)
class Gazetteer:
    """A name has its own digits, and never matches a part of a number or of a Latin word.

    Attributes:
        labels: the model's entity types, in the order in which the head numbers them.
        listed: the typed entries of `lexicon.sources`.
        loose: whether `listed` are mere words with a mark, as up to model format 2.
    """

    labels: tuple[str, ...]
    normaliser: Normaliser
    listed: Lexicon
    added: AddedNames = field(default_factory=AddedNames)
    loose: bool = False

    def mark(self, scan: Scan, budget: int) -> Scan:
        if self.listed or self.added.shelves:
            scan = self._with_names(scan, budget)
        if not len(scan.repeats.starts):
            return scan
        # What a user says of a word goes before what its text does.
        (starts, ends, _), names = scan.repeats, scan.names
        free = scan.repeats.where(~np.isin(starts << 32 | ends, names.starts << 32 | names.ends))
        words = scan.words.marking(free._replace(labels=free.labels + TYPED), NAMED)
        return scan._replace(words=words, repeats=free)

    def _with_names(self, scan: Scan, budget: int) -> Scan:
        words = scan.words
        if self.listed:
            numbers = self._numbers(self.listed.label_names[1:])
            starts, ends, ids = find_names(
                self.listed, scan.texts, scan.offsets, budget, not self.loose
            )
            columns = [LISTED] if self.loose else [LISTED, NAMED]
            marks = numbers[self.listed.labels[ids] - 1]
            words = words.marking(Spans(starts, ends, marks), *columns)
        if self.added.shelves:
            found = np.hstack([self._on(shelf, scan, budget) for shelf in self.added.shelves])
            words = words.marking(Spans(*found[:3, ::-1]), NAMED)  # The newest mark goes on last.
            starts, ends, marks, _ = found[:, found[3] > 0]
            chosen = longest_apart(list(zip(starts.tolist(), ends.tolist(), strict=True)))
            scan = scan._replace(
                forced=Spans(starts, ends, marks - TYPED).where(np.array(chosen, int))
            )
        starts, ends, _, marks = words.where(words.marks[:, NAMED] >= TYPED)
        return scan._replace(words=words, names=Spans(starts, ends, marks[:, NAMED] - TYPED))

    def _numbers(self, labels: Iterable[str | None]) -> np.ndarray:
        numbers = {None: UNTYPED} | {label: TYPED + k for k, label in enumerate(self.labels)}
        return np.array([numbers[label] for label in labels], np.int64)

    def _on(self, shelf: Shelf, scan: Scan, budget: int) -> np.ndarray:
        """The start, end and mark of each match, and whether it is forced: [4, matches]."""
        lexicon = shelf.lexicon
        starts, ends, ids = find_names(lexicon, scan.texts, scan.offsets, budget, whole=True)
        marks = self._numbers(label or None for label in lexicon.tag_names)[lexicon.tags[ids]]
        return np.stack([starts, ends, marks, shelf.forced[ids]])


def reach_of(names: AddedNames, text: str) -> list[int]:
    """For each character, the furthest end of the names that begin there or before it."""
    reach, offsets = np.zeros(len(text), np.int64), np.array([0, len(text)])
    for shelf in names.shelves:
        starts, ends, _ = find_names(shelf.lexicon, [text], offsets, WORD_BUDGET, whole=True)
        np.maximum.at(reach, starts, ends)
    return np.maximum.accumulate(reach).tolist()


def find_names(
    names: Lexicon, texts: Sequence[str], offsets: np.ndarray, budget: int, whole: bool
) -> tuple[np.ndarray, ...]:
    """The starts, ends and ids of the names, each [matches]."""
    codes = names.codes(plain_spaces("".join(texts)) if whole else "".join(texts))
    found = Matches.find(names, codes, offsets, budget)
    alphanumeric = _ALPHANUMERIC.take(codes, mode="clip")
    glued = np.zeros(len(codes) + 1, bool)
    glued[1:-1] = alphanumeric[:-1] & alphanumeric[1:] & whole
    glued[offsets] = False
    return found.where(~glued[found.starts] & ~glued[found.ends])[:3]
