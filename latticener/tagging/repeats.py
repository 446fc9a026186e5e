"""Where a text repeats a name that the model is sure of, and the model has missed it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import compress, count

from latticener.document import Entity
from latticener.lexicon import Lexicon
from latticener.lexicon.fields import PARTS_OF_SPEECH
from latticener.text.layout import SEAM
from latticener.text.reading import Reading

_SURE = 0.7
# These are told by their own shape, and not by what the text has said of them.
_NOT_NAMES = "DATE", "TIME", "MONEY", "PERCENT", "QUANTITY", "TITLE"
# The parts of speech of proper nouns and abbreviations.
_PROPER = "nh", "ni", "nr", "ns", "nt", "nw", "nx", "nz", "j", "eng"
_SEAM = re.compile(SEAM)
_WITHIN_WORD = re.compile(r"(?<=[a-zA-Z0-9ａ-ｚＡ-Ｚ０-９])[a-zA-Z0-9ａ-ｚＡ-Ｚ０-９]")


def missed_repeats(text: str, found: Sequence[Entity], lexicon: Lexicon) -> list[Entity]:
    """In order, each with the type and the score of its name's surest mention.

    A name inside a sure entity, as 北京 in 北京大学, is not missed. Nor is one that the lexicon has
    as an ordinary word: a text on the company 苹果 may well go on to the fruit.

    Args:
        text: as the model reads it.
    """
    sure = sorted((e for e in found if (e.score or 0) >= _SURE), key=lambda e: e.score or 0)
    names = {e.text.replace(SEAM, ""): e for e in sure if e.label not in _NOT_NAMES}
    names = {name: entity for name, entity in names.items() if len(name) > 1}
    if not names:
        return []
    reach = [0] * len(text)
    for entity in sorted(sure, key=lambda e: e.end):
        reach[entity.start : entity.end] = [entity.end] * len(entity.text)
    joined = Reading(text, text).replacing(_SEAM, lambda seam: "")
    tagged, missed = {entity.span for entity in found}, []
    for first, name in _mentions(joined.text, names):
        start, end = joined.original_span(first, first + len(name))
        if end > reach[start] and (start, end, names[name].label) not in tagged:
            missed.append(replace(names[name], start=start, end=end, text=text[start:end]))
    ids = lexicon.ids(entity.text.replace(SEAM, "") for entity in missed).tolist() if missed else []
    tags = (lexicon.tag_names[lexicon.tags[own]] if own >= 0 else "" for own in ids)
    return [entity for entity, tag in zip(missed, tags, strict=True) if not _is_ordinary(tag)]


def _is_ordinary(tag: str) -> bool:
    return tag in PARTS_OF_SPEECH and not tag.startswith(_PROPER)


def _mentions(text: str, names: Collection[str]) -> Iterator[tuple[int, str]]:
    """The longest of `names` at each place, unless it is a part of a number or a Latin word."""
    lengths = defaultdict[str, dict[int, None]](dict)
    for name in sorted(names, key=len, reverse=True):
        lengths[name[0]][len(name)] = None
    for start in compress(count(), map(lengths.__contains__, text)):
        for length in lengths[text[start]]:
            if (name := text[start : start + length]) in names and not (
                _WITHIN_WORD.match(text, start) or _WITHIN_WORD.match(text, start + length)
            ):
                yield start, name
                break
