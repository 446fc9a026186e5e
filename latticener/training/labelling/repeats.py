"""Telling a text that says little more than another."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

import regex

from latticener.text.normalise import Normaliser

_SHINGLE, _SHARED = 3, 0.7
_NO_WORD = regex.compile(r"[^\p{L}\p{N}]+")
_NUMBER = regex.compile(r"\p{Nd}+")


class Seen:
    """A text repeats one of these if that one holds 70% of its runs of three characters.

    Punctuation, spaces, letter case, width and the values of numbers make no difference.
    """

    def __init__(self, texts: Iterable[str], normaliser: Normaliser) -> None:
        self._normaliser, self._texts = normaliser, list[frozenset[str]]()
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        for text in texts:
            self.add(text)

    def add(self, text: str) -> None:
        self._texts.append(shingles := self._shingles(text))
        for shingle in shingles:
            self._holders[shingle].append(len(self._texts) - 1)

    def __contains__(self, text: str) -> bool:
        shingles = self._shingles(text)
        holders = sorted((self._holders.get(shingle, ()) for shingle in shingles), key=len)
        # A text that holds enough of them holds one of the rarest, so the common are never read.
        rarest = holders[: int((1 - _SHARED) * len(shingles)) + 1]
        return any(
            len(shingles & self._texts[other]) >= _SHARED * len(shingles)
            for other in set(chain(*rarest))
        )

    def _shingles(self, text: str) -> frozenset[str]:
        words = _NUMBER.sub("0", _NO_WORD.sub("", self._normaliser(text)))
        starts = range(max(len(words) - _SHINGLE, 0) + 1)
        return frozenset(words[start : start + _SHINGLE] for start in starts)
