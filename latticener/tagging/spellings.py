"""One name may be written in many ways: escaped, spaced out, marked up or in other characters."""

import re
from dataclasses import replace
from functools import cache
from typing import cast
from urllib.parse import unquote

from latticener.model.folder import shipped_lexicon
from latticener.text.layout import read
from latticener.text.normalise import Normaliser
from latticener.text.reading import Reading

# A character as an address, JSON or Excel escapes it
_ESCAPE = re.compile(r"%[eE]\w(?:%[89abAB]\w){2}|%20|%40|\\u([0-9a-fA-F]{4})|_x([0-9a-fA-F]{4})_")
_ESCAPE_OUTSIDE_URL = re.compile(rf"https?://[!-~]+|{_ESCAPE.pattern}")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_ATTRIBUTE = re.compile(r"""=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""")
# What may stand inside a name: any blank but a tab, Markdown's marks, and a number's hyphens.
_FILLER = re.compile(r"[^\S\t]+|[*~`_\[\]]+|(?<=\d)-(?=\d)")


def views_of(text: str) -> list[Reading]:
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


def compact(view: Reading) -> Reading:
    """As the model reads it, with nothing between a name's characters, and one form of each."""
    view = view.replacing(_ESCAPE, _unescaped)
    shown = view.then(read(view.text, invisible=True, layout=True)).replacing(_FILLER, lambda _: "")
    return replace(shown, text=_normaliser()(shown.text))


def key_of(name: str) -> str:
    return compact(Reading(name, name)).text


@cache
def _normaliser() -> Normaliser:
    """The one that ships, since an install that only tags has no OpenCC."""
    return cast(Normaliser, shipped_lexicon().normaliser).for_names()
