"""Hides the names in one file's texts. It reads them all first, so that no mention is left."""

import pickle
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import compress, count, groupby
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple, TypeVar

from latticener.document import Document, Entity
from latticener.errors import InputError
from latticener.files.rewriting.edits import Edit, Hide
from latticener.files.rewriting.text import rewrite_text
from latticener.model.array_network import Loaded
from latticener.tagging import announced
from latticener.tagging.forms import FORMS
from latticener.tagging.names import NOT_NAMES
from latticener.tagging.names.joining import full_names, mentions_of, stated_names
from latticener.tagging.names.short_forms import is_partial, kind_of
from latticener.tagging.spellings import compact, key_of, views_of
from latticener.tagging.suspects import find_suspects, is_ignored
from latticener.text.reading import Reading
from latticener.text.schemes import fold_label

Result = TypeVar("Result")
Keyed = tuple[int, int, str]  # A span, and the key of its name

STYLES = "label", "mask"

_BATCH = 100_000  # characters
# What gives a text its structure, and so stays even inside a hidden span.
_KEPT = re.compile(r'[\r\n\t"*~`\[\]]+|</?(?:[abipsu]|br|em|strong|span|font)\s*/?>')
_GLUED = re.compile("[a-z]{2}|[0-9]{2}")
_UNMISTAKABLE = 7  # A name this long is itself even inside a longer word or number.


@dataclass(eq=False, slots=True)
class Name:
    """All the spellings that share a number. It gets one when it is first hidden."""

    label: str
    score: float  # of its surest mention, or 0 if it is only doubted
    tag: str = ""


class Mention(NamedTuple):
    start: int
    end: int
    name: Name


def redacting(model: Loaded, is_chosen: bool) -> Loaded:
    """Unless its types were chosen: with all that are found by form, and none that is harmless."""
    if is_chosen or model.hidden:
        wanted = {kind_of(own) or own for own in model.all_labels if own not in model.hidden}
        return replace(model, hidden=model.hidden | set(announced.LABELS) - wanted)
    harmless = set(map(fold_label, NOT_NAMES))
    hidden = frozenset(label for label in model.labels if fold_label(label) in harmless)
    return replace(model, rules=replace(model.rules, forms=tuple(FORMS)), hidden=hidden)


def redact(model: Loaded, texts: list[str], style: str) -> list[str]:
    def hidden(hide: Hide) -> list[str]:
        return ["".join(rewrite_text([text], hide)) for text in texts]

    return Redactor(model, style).run(hidden, hidden)


class Redactor:
    """For one file. Its memory grows only with the number of different names.

    Attributes:
        counts: how many different names of each type it has hidden.
    """

    def __init__(self, model: Loaded, style: str) -> None:
        if style not in STYLES:
            raise InputError(f"there is no style {style!r}", f"Use {' or '.join(STYLES)}")
        self._model, self._is_mask, self.counts = model, style == "mask", Counter[str]()
        self._names: dict[str, Name] = {}  # By `key_of`
        self._lengths = defaultdict[str, set[int]](set)  # Of keys, by their first two characters
        self._waiting: list[tuple[str, str, bool]] = []
        self._size = 0

    def run(self, rehearse: Callable[[Hide], object], write: Callable[[Hide], Result]) -> Result:
        """Both must ask for the same texts in the same order. Only `write` gets answers."""
        with SpooledTemporaryFile(2**22) as spool:

            def learn(text: str, heading: str = "", *, guess: bool = True, **_: bool) -> list[Edit]:
                self._waiting.append((text, heading, guess))
                self._size += len(text) + 20
                if self._size >= _BATCH:
                    self._learn(spool)
                return []

            def hide(
                text: str, heading: str = "", *, is_copied: bool = True, **_: bool
            ) -> list[Edit]:
                checksum, spans = next(learned, (None, []))
                if checksum != hash(text):
                    raise InputError("a file changed while it was read", "Run the command again")
                return self._edits(text, spans) if is_copied else []

            rehearse(learn)
            self._learn(spool)
            learned = _unspooled(spool)
            return write(hide)

    def _learn(self, spool: IO[bytes]) -> None:
        """Find the names in the waiting texts, and note where they stand."""
        waiting = [
            (text, heading, views_of(text) if guess and text.strip() else [])
            for text, heading, guess in self._waiting
        ]
        cells = list({(view.text, own): None for _, own, views in waiting for view in views})
        suspects = zip(cells, find_suspects(self._model, cells), strict=True)
        found = {cell: self._joined(cell[0], own, self._note(own)) for cell, own in suspects}
        rows = []
        for text, heading, views in waiting:
            spans = [
                (*view.original_span(start, end), key)
                for view in views
                for start, end, key in found[view.text, heading]
            ]
            rows.append((hash(text), spans))
        pickle.dump(rows, spool)
        self._waiting, self._size = [], 0

    def _note(self, suspects: list[Entity]) -> list[Keyed]:
        """Their spans and keys. A doubtful span may finish a name, as 作为 does 彭."""
        starts = {entity.start: entity for entity in suspects if entity.score}
        ends = {entity.end: entity for entity in suspects if entity.score}
        spans = []
        for entity in sorted(suspects, key=lambda own: own.score is None):
            start, end, text, same = entity.start, entity.end, entity.text, entity.value
            near = None if entity.score else ends.get(start) or starts.get(end)
            if near and 1 in (len(text), len(near.text)):
                text = near.text + text if near.end == start else text + near.text
                start, end, same = min(start, near.start), max(end, near.end), near.text
            key = key_of(text) or text
            known = self._names.get(key) or (same and self._names.get(key_of(same)))
            name = known or Name(entity.label, 0)
            if name.score < (entity.score or 0) and not same:
                name.label = entity.label
            name.score = max(name.score, entity.score or 0)
            self._know(key, name)
            if entity.value:
                self._names.setdefault(key_of(entity.value), name)
            spans.append((start, end, key))
        return spans

    def _know(self, key: str, name: Name) -> None:
        """Not every 中 is a country, nor every 123 the author who went by that."""
        self._names[key] = name
        if len(key) >= (_UNMISTAKABLE - 1 if key.isdecimal() else 2):
            self._lengths[key[:2]].add(len(key))

    def _joined(self, text: str, suspects: list[Entity], spans: list[Keyed]) -> list[Keyed]:
        """The `spans`, in which a short form has the key of its full name, as in `names`."""
        if len(spans) < 2 and "称" not in text and "稱" not in text:
            return spans
        mentions = mentions_of(Document(text, tuple(own for own in suspects if own.score)))
        keys = {name: key_of(own[0].text) or own[0].text for name, own in mentions.items()}
        fulls = {keys[short]: full for short, full in full_names(text, mentions).items()}
        for short, full in stated_names(text, mentions):
            if _is_taken_from(short, full.key) and not is_ignored(self._model, short):
                fulls.setdefault(key_of(short), full)  # The model may have missed it.
        for short, full in fulls.items():
            if not is_partial(short, full.label):  # The 小张 of another text may be another.
                self._know(short, self._names[keys[full]])
        return [(start, end, keys[fulls[k]] if k in fulls else k) for start, end, k in spans]

    def _edits(self, text: str, spans: list[Keyed]) -> list[Edit]:
        mentions = [Mention(start, end, self._names[key]) for start, end, key in spans]
        for view in views_of(text):
            mentions += self._mentions(compact(view))
        edits = []
        for start, end, name in _merged(mentions):
            pieces = _pieces(text, start, end)
            if pieces and not name.tag:
                self.counts[name.label] += 1
                name.tag = f"{name.label}{self.counts[name.label]}"
            for number, span in enumerate(pieces):
                edits.append(Edit(*span, "" if number else name.tag, self._is_mask))
        return edits

    def _mentions(self, reading: Reading) -> Iterator[Mention]:
        text, span = reading.text, reading.original_span

        def is_glued(at: int) -> bool:
            return (
                bool(at and _GLUED.match(text, at - 1))
                and span(at - 1, at)[1] == span(at, at + 1)[0]
            )

        openings = map(str.__add__, text, text[1:])
        for start in compress(count(), map(self._lengths.__contains__, openings)):
            for end in (start + length for length in self._lengths[text[start : start + 2]]):
                name = end <= len(text) and self._names.get(text[start:end])
                if name and (
                    end - start >= _UNMISTAKABLE or not (is_glued(start) or is_glued(end))
                ):
                    yield Mention(*span(start, end), name)


def _is_taken_from(short: str, full: str) -> bool:
    """As 云帆公司 is from 云帆网络有限公司. 甲方 is not, and 公司 alone says nothing."""
    return set(short) <= set(full) and not (len(short) <= 3 and full.endswith(short))


def _unspooled(spool: IO[bytes]) -> Iterator[tuple[int, list[Keyed]]]:
    size = spool.tell()
    spool.seek(0)
    while spool.tell() < size:
        yield from pickle.load(spool)


def _merged(mentions: Iterable[Mention]) -> Iterator[Mention]:
    """In order. The surer and then the longer stands, and takes in what is left of the other."""
    owners: dict[int, Mention] = {}
    for mention in sorted(mentions, key=lambda m: (not m.name.score, m.start - m.end, m.start)):
        places = range(mention.start, mention.end)
        owner = next((owners[at] for at in places if at in owners), mention)
        for at in places:
            owner = owners.setdefault(at, owner)
    for owner, own in groupby(sorted(owners), owners.__getitem__):
        covered = list(own)
        yield Mention(covered[0], covered[-1] + 1, owner.name)


def _pieces(text: str, start: int, end: int) -> list[tuple[int, int]]:
    edges = [start, *(at for own in _KEPT.finditer(text, start, end) for at in own.span()), end]
    return [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]
