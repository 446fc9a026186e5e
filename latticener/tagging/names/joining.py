"""Which of one text's names stand for which."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from latticener.document import Document, Entity
from latticener.tagging.names.short_forms import (
    essence,
    is_short_for,
    is_within,
    kind_of,
    may_be_short_for,
)
from latticener.text.layout import read

_DECLARED = re.compile(
    r"[”\"」]?\s*(?:[(（](?:[^()（）。]{0,40}[,，;；])?|[,，])\s*(?:以下|下文|[后後]文|下)?[均中]?"
    r"(?:[简簡][称稱]|(?<=[下文])[称稱])[为為]?[:：]?\s*([^()（）。；;]{1,60})"
)
_QUOTED = re.compile(r"[“\"「『‘]([^”\"」』’]+)")
_AND = re.compile("[、和与與及]|以及")
_OPENING = re.compile(r"\s*[(（]([全又][称稱][为為]?[:：]?)?[“\"「]?")
_CLOSING = re.compile(r"[”\"」]?[)）,，]")
_TOKEN = re.compile(r"[a-z]+|[0-9]+|\w")
_NEEDLESS_BLANKS = re.compile(r"(?<![!-~])\s|\s(?![!-~])")

_VARIANTS = str.maketrans("•・‧臺", "···台")

_KIN = re.compile(r"[的之]?[长長次小大]?(?:子|[儿兒]子|女[儿兒]|妻|夫[人妇婦]|[父母兄弟]|家族)")
_COURTESY = re.compile("先生|女士|小姐|太太|大[爷爺妈媽姐哥]|阿姨|[师師]傅|同[学學]|某|姓|家")
_BYLINE = re.compile(r"(?:[记記作]者|通[讯訊][员員]|[编編][辑輯])\W*$")


class Name(NamedTuple):
    """Spellings that differ only in width or case share a key."""

    key: str
    label: str


Mentions = dict[Name, list[Entity]]


def mentions_of(document: Document) -> Mentions:
    """Each name's mentions in text order, with their texts rid of markup and line breaks."""
    mentions = defaultdict(list)
    for entity in document.entities:
        spelling = _spelling(entity.text)
        mentions[Name(_key(spelling), entity.label)].append(replace(entity, text=spelling))
    return dict(mentions)


def _spelling(text: str) -> str:
    return _NEEDLESS_BLANKS.sub("", " ".join(read(text, invisible=True, layout=True).text.split()))


def _key(spelling: str) -> str:
    return unicodedata.normalize("NFKC", spelling).casefold().translate(_VARIANTS)


def full_names(text: str, mentions: Mentions) -> dict[Name, Name]:
    """The full name of each name that can stand for only one."""
    stated, holding = defaultdict[str, set[Name]](set), defaultdict[str, set[Name]](set)
    for key, full in stated_names(text, mentions):
        stated[key].add(full)
    for name in mentions:
        for token in _TOKEN.findall(name.key):
            holding[token].add(name)

    fulls: dict[Name, Name] = {}

    def ends(names: set[Name]) -> set[Name]:
        while names != (following := {fulls.get(name, name) for name in names}):
            names = following
        return names

    for name in sorted(mentions, key=lambda name: (name.key not in stated, -len(name.key))):
        if name.key in stated:
            fitting = rivals = stated[name.key]
        else:
            holders = sorted((holding[own] for own in _TOKEN.findall(essence(name.key))), key=len)
            others = set.intersection(*holders) if holders else set()
            rivals = {
                other
                for other in others
                if other.label == name.label and may_be_short_for(name.key, *other)
            }
            fitting = {
                other
                for other in rivals
                if is_short_for(name.key, *other)
                and not _is_another(text, mentions[name], mentions[other][0])
            }
        if fitting and len(found := ends(rivals)) == 1 and name not in found:
            (fulls[name],) = found
    return {name: ends({name}).pop() for name in fulls}


def stated_names(text: str, mentions: Mentions) -> Iterator[tuple[str, Name]]:
    """The keys that the text itself gives to a name: with 简称, or in a bracket."""
    in_order = sorted((e.start, e.end, name) for name, own in mentions.items() for e in own)
    listed = {b[0] for a, b in pairwise(in_order) if _AND.fullmatch(text, a[1], b[0])}
    for start, end, name in in_order:
        if found := _DECLARED.match(text, end):
            bare = re.split("[、或]", re.split("[,，]", _QUOTED.sub("“", found[1]))[0])
            shorts = [*_QUOTED.findall(found[1]), *(own for own in bare if "“" not in own)]
            for key in {_key(_spelling(short)) for short in shorts} - {name.key}:
                # After a list of names, it may be that of another, or of them all.
                if start not in listed or key.isascii() or is_within(key, name.key):
                    yield key, name
    for (_, gap, outer), (start, end, inner) in pairwise(in_order):
        opening = _OPENING.fullmatch(text, gap, start)
        if opening and _CLOSING.match(text, end) and outer.label == inner.label and outer != inner:
            short, full = sorted([outer, inner], key=lambda n: (not n.key.isascii(), len(n.key)))
            is_branch = (
                inner.key.startswith(outer.key) and not opening[1]
            )  # 北京大学（北京大学医学部）
            is_shorter = is_within(short.key, full.key) and not is_branch
            if is_shorter or short.key.isascii() != full.key.isascii():
                yield short.key, full


def _is_another(text: str, mentions: list[Entity], full: Entity) -> bool:
    """Whether the text shows that part of a person's name is someone else's."""
    if kind_of(full.label) != "PER":
        return False
    is_earlier = mentions[0].start < full.start
    if not re.fullmatch(r"\w{2,4}", full.text):  # 拜登 may be the father of 亨特·拜登.
        return is_earlier or any(_KIN.match(text, own.end) for own in mentions)
    if _BYLINE.search(text, max(0, full.start - 6), full.start):  # Writers say 记者 of themselves.
        return True
    # The 王先生 whom a report quotes is seldom the 王 whom it names later.
    styles = {found[0] for own in mentions if (found := _COURTESY.match(text, own.end))}
    return len(styles) > 1 or bool(styles & {"某", "姓", "家"} or (styles and is_earlier))
