"""Hides the names in one file's texts. It reads them all first, so that no mention is left."""

import pickle
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import compress, count, groupby
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple, TypeVar
from urllib.parse import unquote

from latticener.config.lexicon import TextConfig
from latticener.document import Entity
from latticener.errors import InputError
from latticener.files.rewriting.edits import Edit, Hide
from latticener.files.rewriting.text import rewrite_text
from latticener.model.array_network import Loaded
from latticener.tagging.forms import FORMS
from latticener.tagging.suspects import find_suspects
from latticener.text.layout import read
from latticener.text.normalise import Normaliser
from latticener.text.reading import Reading
from latticener.text.schemes import fold_label

Result = TypeVar("Result")

STYLES = "label", "mask"
# The general model's types that point to nobody. Any other type of any model is hidden by default.
HARMLESS = "DATE EVENT LANGUAGE LAW MONEY NORP PERCENT PRODUCT QUANTITY TIME TITLE WORK".split()  # noqa: SIM905

_BATCH = 100_000  # characters
# A character as an address, JSON or Excel escapes it
_ESCAPE = re.compile(r"%[eE]\w(?:%[89abAB]\w){2}|%20|%40|\\u([0-9a-fA-F]{4})|_x([0-9a-fA-F]{4})_")
_ESCAPE_OUTSIDE_URL = re.compile(rf"https?://[!-~]+|{_ESCAPE.pattern}")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_ATTRIBUTE = re.compile(r"""=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""")
# What may stand inside a name: any blank but a tab, Markdown's marks, and a number's hyphens.
_FILLER = re.compile(r"[^\S\t]+|[*~`_\[\]]+|(?<=\d)-(?=\d)")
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
        return model
    harmless = set(map(fold_label, HARMLESS))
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
        self._names: dict[str, Name] = {}  # By `_key`
        self._lengths = defaultdict[str, set[int]](set)  # Of keys, by their first two characters
        self._waiting: list[tuple[str, str, bool]] = []
        self._size = 0

    def run(self, rehearse: Callable[[Hide], object], write: Callable[[Hide], Result]) -> Result:
        """Both must ask for the same texts in the same order. Only `write` gets answers."""
        with SpooledTemporaryFile(2**22) as spool:

            def learn(text: str, heading: str = "", *, guess: bool = True) -> list[Edit]:
                self._waiting.append((text, heading, guess))
                self._size += len(text) + 20
                if self._size >= _BATCH:
                    self._learn(spool)
                return []

            def hide(text: str, heading: str = "", *, guess: bool = True) -> list[Edit]:
                checksum, spans = next(learned, (None, []))
                if checksum != hash(text):
                    raise InputError("a file changed while it was read", "Run the command again")
                return self._edits(text, spans)

            rehearse(learn)
            self._learn(spool)
            learned = _unspooled(spool)
            return write(hide)

    def _learn(self, spool: IO[bytes]) -> None:
        """Find the names in the waiting texts, and note where they stand."""
        waiting = [
            (text, heading, _views(text) if guess and text.strip() else [])
            for text, heading, guess in self._waiting
        ]
        cells = list({(view.text, own): None for _, own, views in waiting for view in views})
        found = dict(zip(cells, map(self._note, find_suspects(self._model, cells)), strict=True))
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

    def _note(self, suspects: list[Entity]) -> list[tuple[int, int, str]]:
        """Their spans and keys. One doubtful character beside an entity is a spelling of that."""
        starts = {entity.start: entity for entity in suspects if entity.score}
        ends = {entity.end: entity for entity in suspects if entity.score}
        spans = []
        for entity in sorted(suspects, key=lambda own: own.score is None):
            start, end, text, same = entity.start, entity.end, entity.text, entity.value
            if not entity.score and len(text) == 1 and (near := ends.get(start) or starts.get(end)):
                text = near.text + text if near.end == start else text + near.text
                start, end, same = min(start, near.start), max(end, near.end), near.text
            key = _key(text) or text
            known = self._names.get(key) or (same and self._names.get(_key(same)))
            name = known or Name(entity.label, 0)
            if name.score < (entity.score or 0) and not same:
                name.label = entity.label
            name.score = max(name.score, entity.score or 0)
            self._names[key] = name
            if entity.value:
                self._names.setdefault(_key(entity.value), name)
            if len(key) > 1:  # Not every 中 is a country.
                self._lengths[key[:2]].add(len(key))
            spans.append((start, end, key))
        return spans

    def _edits(self, text: str, spans: list[tuple[int, int, str]]) -> list[Edit]:
        mentions = [Mention(start, end, self._names[key]) for start, end, key in spans]
        for view in _views(text):
            mentions += self._mentions(_compact(view))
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


def _unspooled(spool: IO[bytes]) -> Iterator[tuple[int, list[tuple[int, int, str]]]]:
    size = spool.tell()
    spool.seek(0)
    while spool.tell() < size:
        yield from pickle.load(spool)


def _views(text: str) -> list[Reading]:
    """The text without escapes, and the attributes of its HTML tags, which a model reads past."""
    whole = Reading(text, text).replacing(_ESCAPE_OUTSIDE_URL, _unescaped)
    tags = _TAG.finditer(whole.text)
    found = (own for tag in tags for own in _ATTRIBUTE.finditer(whole.text, *tag.span()))
    if not (edges := [at for own in found for at in own.span(own.lastindex or 0)]):
        return [whole]
    gaps = zip([0, *edges[1::2]], [*edges[::2], len(whole.text)], strict=True)
    return [whole, whole.edited((start, end, "\t") for start, end in gaps if start < end)]


def _unescaped(escape: re.Match[str]) -> str:
    if escape.lastindex:
        return chr(int(escape[escape.lastindex], 16))
    return unquote(escape[0])[:1] if escape[0].startswith("%") else escape[0]


def _compact(view: Reading) -> Reading:
    """As the model reads it, with nothing between a name's characters, and one form of each."""
    view = view.replacing(_ESCAPE, _unescaped)
    shown = view.then(read(view.text, invisible=True, layout=True)).replacing(_FILLER, lambda _: "")
    return replace(shown, text=_normaliser()(shown.text))


def _key(name: str) -> str:
    return _compact(Reading(name, name)).text


@cache
def _normaliser() -> Normaliser:
    return Normaliser.of(TextConfig()).for_names()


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
