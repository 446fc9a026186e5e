"""Words and vectors that come inside installed packages, found without importing them."""

import heapq
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import numpy as np

from latticener.errors import InputError, import_extra, missing_extra
from latticener.files.flaws import Flaws
from latticener.lexicon.entries import Entries
from latticener.lexicon.lexicon import Lexicon
from latticener.lexicon.vector_files import BLOCK_ROWS, Block, read_vector_file
from latticener.text.normalise import Normaliser

JIEBA = "jieba"

_SPACY_MODEL = re.compile(r"zh_[a-z]+_[a-z]+_(?:sm|md|lg|trf)")


def jieba_entries(limit: int | None = None) -> Entries:
    """jieba's dictionary, or its `limit` most frequent words."""
    folder = _package_folder(JIEBA)
    if folder is None:
        raise InputError("the default lexicon comes with jieba", "Run: pip install jieba")
    fields = (folder / "dict.txt").read_text(encoding="utf-8").split()
    entries = Entries(fields[0::3], list(map(int, fields[1::3])), list(fields[2::3]))
    if limit is None:
        return entries
    # The file is in alphabetical order, so its first words would be a useless sample.
    most_frequent = heapq.nlargest(limit, entries, key=lambda entry: entry.frequency)
    return Entries(*map(list, zip(*most_frequent, strict=True)))


@lru_cache(maxsize=1)
def jieba_lexicon(normaliser: Normaliser) -> Lexicon:
    return Lexicon(jieba_entries(), normaliser=normaliser)


def is_packaged_table(name: str) -> bool:
    return name == "synonyms" or bool(_SPACY_MODEL.fullmatch(name))


def read_packaged_table(name: str, limit: int | None, flaws: Flaws) -> Iterator[Block]:
    if name == "synonyms":
        return read_vector_file(_synonyms_file(), None, limit, flaws)
    return _spacy_blocks(name, limit)


def _synonyms_file() -> Path:
    folder = _package_folder("synonyms")
    if folder is None:
        raise missing_extra("synonyms", "vectors")
    path = folder / "data" / "words.vector"
    if not path.is_file():
        raise InputError(
            "this version of the synonyms package does not carry its vectors",
            "Run: pip install synonyms==3.10.2",
        )
    return path


def _spacy_blocks(name: str, limit: int | None) -> Iterator[Block]:
    folder = _package_folder(name)
    saved_vocab = next(folder.glob(f"{name}-*/vocab"), None) if folder else None
    if saved_vocab is None:
        raise InputError(
            f"the spaCy model {name} is not installed",
            f"Run: pip install spacy && python -m spacy download {name}",
        )
    # The vocabulary alone: the whole pipeline would need its segmenter too.
    vocab = import_extra("spacy.vocab", "spacy").Vocab().from_disk(saved_vocab)
    if not vocab.vectors.key2row:
        raise InputError(f"{name} has no word vectors", "Use zh_core_web_md or zh_core_web_lg")
    keys_and_rows = islice(vocab.vectors.key2row.items(), limit)
    while block := list(islice(keys_and_rows, BLOCK_ROWS)):
        keys, rows = zip(*block, strict=True)
        words = [vocab.strings[key] for key in keys]
        yield Block(words, partial(take_rows, vocab.vectors.data, rows))


def take_rows(table: np.ndarray, rows: Sequence[int], wanted: Sequence[int]) -> np.ndarray:
    return table[[rows[index] for index in wanted]]


def _package_folder(name: str) -> Path | None:
    spec = find_spec(name)
    return Path(spec.origin).parent if spec and spec.origin else None
