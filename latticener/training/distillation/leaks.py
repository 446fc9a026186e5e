"""Keeps dev and test sentences out of the raw text, however they are spaced or punctuated there."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate, groupby, pairwise

from latticener.config.lexicon import TextConfig
from latticener.text.normalise import Normaliser
from latticener.text.schemes import fold_label
from latticener.text.sentences import sentence

# Counted in letters and digits. Anything shorter turns up inside other sentences by chance.
_DISTINCTIVE = 10

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


class HeldOut:
    """Texts that nothing may learn from.

    A sentence leaks if it equals a held-out one, holds some of one that stands whole in the raw
    text, even across lines, or is itself a part of one.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        lines = list(_lines(texts))
        # Whole lines too, since a line may be distinctive where none of its sentences is.
        parts = [*lines, *(part for line in lines for part in _sentences(line))]
        self._skeletons = set(map(_skeleton, parts)) - {""}
        self._lengths: dict[str, set[int]] = defaultdict(set)
        self._holders: dict[str, list[str]] = defaultdict(list)
        for skeleton in self._skeletons:
            if len(skeleton) >= _DISTINCTIVE:
                self._lengths[skeleton[:_DISTINCTIVE]].add(len(skeleton))
            for opening in set(_openings(skeleton)):
                self._holders[opening].append(skeleton)

    def cut_from(self, texts: Iterable[str]) -> tuple[list[str], int]:
        """Return the lines of `texts` around the sentences that leak, and how many those are."""
        sentences = [(n, own) for n, line in enumerate(_lines(texts)) for own in _sentences(line)]
        skeletons = [_skeleton(text) for _, text in sentences]
        quoted = self._mark("".join(skeletons))
        bounds = pairwise(accumulate(map(len, skeletons), initial=0))
        leaks = [
            self._holds(skeleton) or quoted.find(1, start, end) >= 0
            for skeleton, (start, end) in zip(skeletons, bounds, strict=True)
        ]
        runs = groupby(range(len(sentences)), key=lambda at: (sentences[at][0], leaks[at]))
        kept = ["".join(sentences[at][1] for at in run) for (_, leak), run in runs if not leak]
        return kept, sum(leaks)

    def _holds(self, skeleton: str) -> bool:
        holders = self._holders.get(skeleton[:_DISTINCTIVE], ())
        return skeleton in self._skeletons or any(skeleton in holder for holder in holders)

    def _mark(self, skeleton: str) -> bytearray:
        """1 for each character that lies in a copy of a held-out sentence."""
        marks = bytearray(len(skeleton))
        for start, opening in enumerate(_openings(skeleton)):
            for length in self._lengths.get(opening, ()):
                if (copy := skeleton[start : start + length]) in self._skeletons:
                    marks[start : start + len(copy)] = b"\1" * len(copy)
        return marks


def _openings(skeleton: str) -> Iterator[str]:
    return (skeleton[at : at + _DISTINCTIVE] for at in range(len(skeleton) - _DISTINCTIVE + 1))


def _lines(texts: Iterable[str]) -> Iterator[str]:
    # Files that were joined end to end keep their BOMs.
    return (line.lstrip("\ufeff").strip() for text in texts for line in text.splitlines())


def _sentences(line: str) -> list[str]:
    return [found[0] for found in sentence().finditer(line)]


@cache
def _normaliser() -> Normaliser:
    return Normaliser.of(TextConfig())


def _skeleton(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", _normaliser().plain(fold_label(text)))
