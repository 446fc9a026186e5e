"""Where a text repeats one of its own names, and the first reading has missed it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import compress, count

from latticener.document import Entity, Span
from latticener.lexicon import Lexicon
from latticener.lexicon.fields import PARTS_OF_SPEECH
from latticener.text.layout import SEAM
from latticener.text.reading import Reading

_LIKELY = 0.5
# Up to this length it is quicker to look for each entity by itself, and most texts repeat none.
_SHORT = 500
# An ordinary word is taken for a name only by this many mentions. A text that speaks once or twice
# of the company 苹果 may well go on to the fruit.
_OFTEN = 5
# These are told by their own shape, and not by what the text has said of them.
_NOT_NAMES = "DATE", "TIME", "MONEY", "PERCENT", "QUANTITY", "TITLE"
# The parts of speech of proper nouns and abbreviations.
_PROPER = "nh", "ni", "nr", "ns", "nt", "nw", "nx", "nz", "j", "eng"
_SEAM = re.compile(SEAM)
_WITHIN_WORD = re.compile(r"(?<=[a-zA-Z0-9ａ-ｚＡ-Ｚ０-９])[a-zA-Z0-9ａ-ｚＡ-Ｚ０-９]")


def missed_repeats(text: str, found: Sequence[Entity], lexicon: Lexicon) -> list[Entity]:
    """In order, each with its name's type and highest score. `text` is as the model reads it."""
    is_short = len(text) < _SHORT and SEAM not in text
    if (is_short and all(text.count(e.text) == 1 for e in found)) or not (names := _names(found)):
        return []
    joined = Reading(text, text).replacing(_SEAM, lambda seam: "")
    tagged, missed = {entity.span for entity in found}, dict[Span, str]()
    for first, name in _mentions(joined.text, names):
        span = *joined.original_span(first, first + len(name)), names[name][0].label
        if span not in tagged:
            missed[span] = name
    if not missed:
        return []
    covering = {row: e for e in found if _score(e) >= _LIKELY for row in range(e.start, e.end)}
    rare = [name for name in set(missed.values()) if len(names[name]) < _OFTEN]
    ordinary = set(compress(rare, are_ordinary(rare, lexicon)))
    return [
        Entity(start, end, label, text[start:end], max(map(_score, names[name])))
        for (start, end, label), name in missed.items()
        if name not in ordinary and not _is_part(start, end, covering.get(start))
    ]


def _names(found: Sequence[Entity]) -> dict[str, list[Entity]]:
    """The likely mentions of each name, of the type that has the most weight among them."""
    typed = defaultdict[tuple[str, str], list[Entity]](list)
    for entity in found:
        if _score(entity) >= _LIKELY and entity.label not in _NOT_NAMES:
            typed[entity.text.replace(SEAM, ""), entity.label].append(entity)
    by_weight = sorted(typed.items(), key=lambda item: sum(map(_score, item[1])))
    return {name: mentions for (name, _), mentions in by_weight if len(name) > 1}


def _score(entity: Entity) -> float:
    return entity.score or 0


def _is_part(start: int, end: int, whole: Entity | None) -> bool:
    """As 北京 is of 北京大学."""
    return whole is not None and end <= whole.end and end - start < whole.end - whole.start


def are_ordinary(words: Sequence[str], lexicon: Lexicon) -> list[bool]:
    tags = (lexicon.tag_names[lexicon.tags[own]] if own >= 0 else "" for own in lexicon.ids(words))
    return [tag in PARTS_OF_SPEECH and not tag.startswith(_PROPER) for tag in tags]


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
