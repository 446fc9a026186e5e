"""The words of a lattice, with what is known of each."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from latticener.config.lexicon import TextConfig
from latticener.errors import InputError
from latticener.files.storage import Arrays, read_arrays, write_arrays
from latticener.lexicon.entries import MAX_WORD_LENGTH, Entries, Entry, entity_types_of
from latticener.lexicon.trie import Trie
from latticener.text.normalise import Normaliser, to_codes

FORMAT_VERSION = 2
# The most characters in all the words that start at one place. jieba's dictionary reaches 34, and
# a list of 哈哈, 哈哈哈 and so on would give 32,000 for each character of a long laugh.
WORD_BUDGET = 512


class Match(NamedTuple):
    """A lexicon word in a text: `word == text[start:end]`."""

    start: int
    end: int
    word: str


class Lexicon:
    """A fixed set of words that finds them all in a text. Safe to share between threads.

    >>> Lexicon(["南京", "南京市", "市长"]).match("南京市")
    [Match(start=0, end=2, word='南京'), Match(start=0, end=3, word='南京市')]

    With a `normaliser`, the words and every string looked up later are normalised. An entry's tag
    is its entity type if it is one of `entity_types`, in any letter case. A word given more than
    once keeps its highest frequency, its last tag and its last entity type. An entry that is
    written with variants gives way to one that is not.

    Word ids run from 0 to `len(lexicon) - 1` and index three read-only arrays:

    frequencies: int64 `[words]`, 0 if unknown.
    tags: int32 `[words]`, an index into `tag_names`, whose first name is "" for none.
    labels: int32 `[words]`, an index into `label_names`: "", then `entity_types` in sorted order.
    """

    def __init__(
        self,
        words: Iterable[str | Entry] = (),
        *,
        normaliser: Normaliser | None = None,
        entity_types: Collection[str] = (),
    ) -> None:
        entries = _collect(words)
        if normaliser and normaliser.visible(joined := "".join(entries.words)) != joined:
            entries = _collect(e._replace(word=normaliser.visible(e.word)) for e in entries)
        types = entity_types_of(entries.tags, entity_types)
        labels = [types.get(tag or "") for tag in entries.tags]
        tags = [None if tag in types else tag for tag in entries.tags]
        self.normaliser = normaliser
        codes, lengths = self._encode(entries.words)
        if lengths.max(initial=0) > MAX_WORD_LENGTH:
            raise InputError(
                f"the word {entries.words[lengths.argmax()][:20]}… has {lengths.max():,} "
                f"characters, and the limit is {MAX_WORD_LENGTH}",
                "Give one word in each entry",
            )
        self.trie, ids = Trie.build(codes, lengths)
        self.tag_names = ("", *sorted(filter(None, set(tags))))
        self.label_names = ("", *sorted(set(entity_types)))
        self.frequencies = _highest(ids, np.array(entries.frequencies, dtype=np.int64))
        ranks = self._ranks(entries.words, lengths)
        self.tags = _best_named(ids, ranks, tags, self.tag_names)
        self.labels = _best_named(ids, ranks, labels, self.label_names)
        self._freeze()

    def __len__(self) -> int:
        return len(self.trie)

    def __contains__(self, word: object) -> bool:
        if not isinstance(word, str):
            return False
        shown = self.normaliser.visible(word) if self.normaliser else word
        return self.trie.holds(self.codes(shown).tolist())

    def __iter__(self) -> Iterator[str]:
        return map(self.word, range(len(self)))

    def __repr__(self) -> str:
        return f"<Lexicon of {len(self):,} words>"

    def match(self, text: str) -> list[Match]:
        """Every word of two or more characters in `text`, ordered by start and then by end."""
        starts, ends, _ = self.find(self.codes(text), budget=MAX_WORD_LENGTH**2)
        spans = sorted(zip(starts.tolist(), ends.tolist(), strict=True))
        return [Match(start, end, text[start:end]) for start, end in spans if end - start > 1]

    def find(
        self, codes: np.ndarray, budget: int = WORD_BUDGET
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The words, single characters too, in normalised code points `[characters]`.

        Join sentences with `SEPARATOR` to search a batch in one call. Returns `starts`, half-open
        `ends` and `ids`, each int64 `[matches]`, ordered by length and then by start.
        """
        return self.trie.find(codes, budget)

    def ids(self, words: Iterable[str]) -> np.ndarray:
        """The id of each word, or -1 if it is absent: int64 `[words]`."""
        return self.trie.ids(*self._encode(list(words)))

    def word(self, word_id: int) -> str:
        """The word with this id, in its normalised form."""
        return "".join(map(chr, self.trie.spell(word_id)))

    def spellings(self) -> tuple[np.ndarray, np.ndarray]:
        """Every word by id: their code points end to end, and their lengths `[words]`."""
        return self.trie.spell_all()

    def to_arrays(self) -> tuple[Arrays, dict[str, Any]]:
        arrays = {
            "keys": self.trie.keys,
            "word_ids": self.trie.word_ids,
            "frequencies": self.frequencies,
            "tags": self.tags,
            "labels": self.labels,
        }
        details = {
            "lexicon_format": FORMAT_VERSION,
            "tag_names": list(self.tag_names),
            "label_names": list(self.label_names),
            "text": self.normaliser.config.model_dump() if self.normaliser else None,
            "variants": self.normaliser.variants if self.normaliser else "",
        }
        return arrays, details

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], details: Mapping[str, Any]) -> Self:
        lexicon = cls.__new__(cls)
        details = upgraded(details)
        text = details["text"]
        lexicon.normaliser = Normaliser(TextConfig(**text), details["variants"]) if text else None
        lexicon.trie = Trie(arrays["keys"], arrays["word_ids"])
        lexicon.tag_names = tuple(details["tag_names"])
        lexicon.label_names = tuple(details["label_names"])
        lexicon.frequencies = arrays["frequencies"]
        lexicon.tags = arrays["tags"]
        lexicon.labels = arrays["labels"]
        lexicon._freeze()
        return lexicon

    def save(self, path: str | PathLike[str]) -> None:
        write_arrays(Path(path), *self.to_arrays())

    @classmethod
    def open(cls, path: str | PathLike[str]) -> Self:
        """Read what `save` wrote."""
        arrays, details = read_arrays(Path(path))
        if not isinstance(details, dict) or "lexicon_format" not in details:
            raise InputError(
                "this is not a saved lexicon", "Name a file that Lexicon.save wrote", path=path
            )
        if details["lexicon_format"] > FORMAT_VERSION:
            raise InputError("a newer version saved this lexicon", "Upgrade latticener", path=path)
        return cls.from_arrays(arrays, details)

    def codes(self, text: str) -> np.ndarray:
        """A text as `find` takes it."""
        return self.normaliser.codes(text) if self.normaliser else to_codes(text)

    def _encode(self, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        lengths = np.fromiter(map(len, words), dtype=np.int64, count=len(words))
        return self.codes("".join(words)), lengths

    def _ranks(self, words: list[str], lengths: np.ndarray) -> np.ndarray:
        """Each entry's place in the order of precedence, from 1. jieba has both 为 p and 為 zg."""
        ranks = np.arange(1, len(words) + 1) + len(words)
        if self.normaliser and self.normaliser.variants:
            variants = self.normaliser.are_variants(to_codes("".join(words))).nonzero()[0]
            ranks[lengths.cumsum().searchsorted(variants, side="right")] -= len(words)
        return ranks

    def _freeze(self) -> None:
        for array in self.to_arrays()[0].values():
            array.flags.writeable = False


def upgraded(details: Mapping[str, Any]) -> dict[str, Any]:
    """The details of a saved lexicon, in today's format."""
    if details["lexicon_format"] > 1:
        return dict(details)
    text = details["text"] and details["text"] | {"variants": False, "invisible": False}
    return {**details, "lexicon_format": 2, "text": text, "variants": ""}


def _collect(words: Iterable[str | Entry]) -> Entries:
    if isinstance(words, Entries):
        return words
    if isinstance(words, str | PathLike):
        raise InputError(
            f"a Lexicon takes a list of words, not {words!r} alone",
            "Put the word in a list, or read a file with latticener.lexicon.read_entries",
        )
    if len(getattr(words, "shape", ())) > 1:
        raise InputError("a Lexicon takes a list of words, not a table", "Give one of its columns")
    entries = Entries()
    for item in words:
        entry = item if isinstance(item, Entry) else Entry(item)
        if not isinstance(entry.word, str):
            raise InputError(f"{item!r} is not a word", "Give strings, or Entry objects")
        if entry.word:
            entries.append(*entry)
    return entries


def _highest(ids: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each word, the highest of its entries' `values`, and at least 0."""
    highest = np.zeros(ids.max(initial=-1) + 1, dtype=np.int64)
    np.maximum.at(highest, ids, values)
    return highest


def _best_named(
    ids: np.ndarray, ranks: np.ndarray, given: Sequence[str | None], names: Sequence[str]
) -> np.ndarray:
    """For each word, the index in `names` of the name that its highest-ranking entry gives."""
    index_of: dict[str | None, int] = {None: 0} | {name: i for i, name in enumerate(names)}
    indices = np.fromiter(map(index_of.__getitem__, given), dtype=np.int64, count=len(given))
    best = _highest(ids, np.where(indices > 0, ranks * len(names) + indices, 0))
    return (best % len(names)).astype(np.int32)
