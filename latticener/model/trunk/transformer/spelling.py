"""Tokenises each character alone, so that no token ever lies across an entity's boundary."""

import unicodedata
from collections.abc import Iterator

from latticener.errors import import_extra
from latticener.model.trunk.transformer.blueprint import Blueprint
from latticener.text.normalise import STAND_INS


class Spellings(dict[str, list[int]]):
    """The tokens of any character: one or more, even for a space or a control character."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        library = import_extra("tokenizers", "transformers")
        self._tokeniser = library.Tokenizer.from_str(blueprint.tokeniser)
        self._tokeniser.no_padding()
        self._unknown = blueprint.unknown

    def __missing__(self, char: str) -> list[int]:
        known = (tokens for tokens in self._options(char) if tokens and self._unknown not in tokens)
        return self.setdefault(char, next(known, [self._unknown]))

    def _options(self, char: str) -> Iterator[list[int]]:
        """Tokens for a character, and then for those that could stand in for it."""
        if unicodedata.category(char) == "Cs":  # The tokeniser cannot take a lone surrogate.
            return
        for form in char, unicodedata.normalize("NFKC", char).lower(), STAND_INS.get(char, char):
            # A direct look-up avoids the word-start token that SentencePiece would put first.
            # Below U+0180 it is unsafe: byte-level vocabularies spell bytes with those letters.
            whole = self._tokeniser.token_to_id(form) if form >= "\u0180" else None
            yield [whole] if whole else self._tokeniser.encode(form, add_special_tokens=False).ids
