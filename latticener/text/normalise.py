"""Normalising that maps one character to one character, so that offsets never move."""

import codecs
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, pairwise
from string import ascii_uppercase
from typing import Any, Self

import numpy as np

from latticener.config.lexicon import TextConfig
from latticener.text.reading import visible
from latticener.text.variants import known_variants

# Characters that Chinese BERT vocabularies lack, and the ones whose vectors serve for them.
STAND_INS = dict(zip("“”‘’—–…`", "\"\"''--.'", strict=True)) | {
    capital: capital.lower() for capital in ascii_uppercase
}

_HALF_WIDTH = {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)} | dict(
    zip("\u3000￠￡￢￣￤￥￦", " ¢£¬¯¦¥₩", strict=True)
)
_CODE = np.dtype("<i4")
_OTHER_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u205f]")
# The alphabets and symbols that come before the CJK blocks, and the full-width forms.
_FOLDABLE = (*range(0x3001), *range(0xFF00, 0xFFF0))


@dataclass(frozen=True)
class Normaliser:
    """Folds digits, width, case and variants as `config` asks. Folding twice changes nothing more.

    Attributes:
        variants: each variant, and then its plain form. A saved model brings its own.
    """

    config: TextConfig
    variants: str

    @classmethod
    def of(cls, config: TextConfig) -> Self:
        return cls(config, known_variants() if config.variants else "")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.config, self.variants)  # Its table would take 4 MB.

    def __call__(self, text: str) -> str:
        return from_codes(self.codes(text))

    def each(self, words: Sequence[str]) -> list[str]:
        """Normalise many short strings in one pass."""
        joined = self("".join(words))
        return [joined[start:end] for start, end in pairwise([0, *accumulate(map(len, words))])]

    def codes(self, text: str) -> np.ndarray:
        """The normalised code points, int32 `[len(text)]`."""
        return self._table.take(to_codes(text))

    def visible(self, text: str) -> str:
        """For a word of a list. A text needs a `Reading`, which keeps its offsets."""
        return visible(text) if self.config.invisible else text

    def plain(self, text: str) -> str:
        """The text with plain forms for its variants, and nothing else folded."""
        return text.translate(_plain_forms(self.variants))

    def are_variants(self, codes: np.ndarray) -> np.ndarray:
        """For each of these code points, whether it is folded as a variant."""
        return np.isin(codes, to_codes(self.variants)[::2], kind="table")

    def for_names(self) -> Self:
        """For a user's names, whose digits matter: 301医院 is not 304医院."""
        return type(self)(self.config.model_copy(update={"digits": False}), self.variants)

    @cached_property
    def _table(self) -> np.ndarray:
        return _folding_table(self.config, self.variants)


def plain_spaces(text: str) -> str:
    """With a space for each no-break, thin or other space."""
    return _OTHER_SPACE.sub(" ", text)


def to_codes(text: str) -> np.ndarray:
    """The code points as they are, lone surrogates too: read-only int32 `[len(text)]`."""
    return np.frombuffer(codecs.utf_32_le_encode(text, "surrogatepass")[0], _CODE)


def from_codes(codes: np.ndarray) -> str:
    return codes.astype(_CODE, copy=False).tobytes().decode("utf-32-le", "surrogatepass")


@cache
def _plain_forms(variants: str) -> dict[int, int]:
    return str.maketrans(variants[::2], variants[1::2])


@cache
def _folding_table(config: TextConfig, variants: str) -> np.ndarray:
    table = np.arange(sys.maxunicode + 1, dtype=np.int32)
    table[list(_FOLDABLE)] = [ord(_fold(chr(code), config)) for code in _FOLDABLE]
    table[to_codes(variants)[::2]] = to_codes(variants)[1::2]
    table.flags.writeable = False
    return table


def _fold(char: str, config: TextConfig) -> str:
    if config.digits and char.isdecimal():
        return "0"
    if config.width:
        char = _HALF_WIDTH.get(char, char)
    # İ alone lowers to two characters: an i and a combining dot.
    return char.lower()[0] if config.case else char
