"""How much of the training text a lexicon or a vector table covers, and why if it is little."""

import logging
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import islice

import numpy as np

from latticener.lexicon.lexicon import Lexicon
from latticener.lexicon.trie import SEPARATOR

logger = logging.getLogger("latticener")

_SAMPLE_CHARACTERS = 500_000
_SAMPLE_WORDS = 20_000
_LOW_LEXICON = 0.1
_LOW_VECTORS = {"chars": 0.8, "bigrams": 0.2, "words": 0.2}
# Frequent characters that belong to one script only.
_SIMPLIFIED = frozenset("国这个们来为说时会对学发经过现开关业东车长门马电华区产动机实员务军书万与")
_TRADITIONAL = frozenset("國這個們來為說時會對學發經過現開關業東車長門馬電華區產動機實員務軍書萬與")


def log_lexicon_coverage(lexicon: Lexicon, texts: Sequence[str]) -> float:
    """Log and return the share of characters that lie in a word of two or more characters.

    Takes the texts as the user wrote them. A large corpus is sampled evenly.
    """
    sample = texts[:: sum(map(len, texts)) // _SAMPLE_CHARACTERS + 1]
    joined = "".join(sample)
    if not joined or not len(lexicon):
        return 0.0
    codes = np.insert(lexicon.codes(joined), np.cumsum([len(text) for text in sample]), SEPARATOR)
    starts, ends, _ = lexicon.find(codes)
    is_word = ends - starts > 1
    opened, closed = (np.bincount(edge[is_word], minlength=len(codes)) for edge in (starts, ends))
    share = np.count_nonzero((opened - closed).cumsum()) / len(joined)

    logger.info(
        f"The lexicon covers {share:.1%} of the training text, "
        f"with {is_word.sum() / len(joined):.2f} words for each character"
    )
    words = [lexicon.word(i) for i in range(0, len(lexicon), len(lexicon) // _SAMPLE_WORDS + 1)]
    cause = _script_mismatch(words, joined)
    if share < _LOW_LEXICON:
        cause = cause or _foreign_characters(words, joined) or _unsuitable_lexicon(words)
    if cause:
        logger.warning(f"The lexicon covers only {share:.1%} of the training text. {cause}")
    return float(share)


def log_vector_coverage(kind: str, words: Collection[str], counts: Counter[str]) -> float:
    """Log and return the share of tokens that have a vector.

    kind: `chars`, `bigrams` or `words`.
    words: those that were kept of the table.
    counts: how often the training text has each normalised token of that kind.
    """
    held = set(words)
    if not counts.total():
        return 0.0
    share = sum(count for token, count in counts.items() if token in held) / counts.total()
    logger.info(f"vectors.{kind} covers {share:.1%} of the {kind} in the training text")
    if share < _LOW_VECTORS[kind]:
        sample = list(islice(words, _SAMPLE_WORDS))
        text = "".join(token for token, _ in counts.most_common(_SAMPLE_WORDS))
        cause = (
            _wrong_kind(kind, sample)
            or _script_mismatch(sample, text)
            or _foreign_characters(sample, text)
            or f"Check that they are vectors of Chinese {kind}, in the script of the text, and "
            "that `encoding` is right and `limit` is not too low."
        )
        logger.warning(f"vectors.{kind} covers only {share:.1%} of the training text. {cause}")
    return share


def _script(text: str) -> str | None:
    chars = Counter(text)
    simplified, traditional = (sum(chars[c] for c in own) for own in (_SIMPLIFIED, _TRADITIONAL))
    if simplified > 10 * traditional:
        return "simplified"
    return "traditional" if traditional > 10 * simplified else None


def _script_mismatch(words: list[str], text: str) -> str | None:
    ours, theirs = _script("".join(words)), _script(text)
    if ours and theirs and ours != theirs:
        return (
            f"Its words are in {ours} characters, and the text is in {theirs} ones: "
            "convert one of them, with OpenCC for example."
        )
    return None


def _foreign_characters(words: list[str], text: str) -> str | None:
    chars, seen = "".join(words), set(text)
    wide = [char for char in chars if not char.isascii()]
    if 20 * len(wide) < len(chars):
        return "Hardly any of its words are Chinese."
    if 5 * sum(char in seen for char in wide) < len(wide):
        examples = ", ".join(islice((word for word in words if not word.isascii()), 3))
        return (
            f"Its characters hardly occur in the text. If these look garbled, the `encoding` of "
            f"the source or of the data is wrong: {examples}."
        )
    return None


def _unsuitable_lexicon(words: list[str]) -> str:
    if _mostly_characters(words):
        return "Most of its entries are single characters, and the lattice needs words."
    return "It may be too small or from another field: add jieba to lexicon.sources."


def _wrong_kind(kind: str, words: list[str]) -> str | None:
    if kind == "words" and _mostly_characters(words):
        return "These look like character vectors, which belong in vectors.chars."
    return None


def _mostly_characters(words: list[str]) -> bool:
    return 2 * sum(len(word) == 1 for word in words) > len(words)
