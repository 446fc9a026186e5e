"""Reads past how a text was laid out: its markup, emoji, runs of blanks and wrapped lines.

What is left of them is one of four blanks. No entity begins or ends with any of those. Saved
models rely on these rules.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from html.entities import html5

import regex

from latticener import lazy
from latticener.document import Document
from latticener.text.emphasis import without_emphasis
from latticener.text.reading import Reading
from latticener.text.windows import often

SPACE = " "
# Where a text may run on or may not, as at the end of a line of prose. Words are matched across
# it, and the network decides whether an entity goes on.
SEAM = "\x1f"
# A tab or an emoji. The network sees both sides, but no entity holds one.
WALL = "\t"
# The end of a paragraph, or of a line in a list.
BREAK = "\n"

_PARAGRAPH = "\u2029"
_TAGS = {
    **dict.fromkeys("a b big code del em font i ins mark s small span".split(), SEAM),  # noqa: SIM905
    **dict.fromkeys("o:p strong sub sup u wbr".split(), SEAM),  # noqa: SIM905
    **dict.fromkeys("button img input label option td th".split(), WALL),  # noqa: SIM905
    **dict.fromkeys(
        "article blockquote body center dd div dl dt footer h1 h2 h3 h4 h5 h6 head header hr html "  # noqa: SIM905
        "li link meta nav ol p pre section table tbody thead title tr ul".split(),
        _PARAGRAPH,
    ),
    "br": "\n",
}
_ATTRIBUTE = (
    r"""[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+)"""
    "|checked|disabled|download|hidden|nowrap|readonly|required|selected"  # Not any: a<b and c>d
)
_TAG = lazy.pattern(rf"</?([a-zA-Z][\w:]*)(?:\s+(?:{_ATTRIBUTE}))*+\s*/?>")
_ESCAPE = lazy.pattern(r"&(?:amp;){0,3}([a-zA-Z]\w{1,31};|#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};)")
_EMOJI = regex.compile(
    r"(?V1)(?:[0-9#*]\ufe0f?\u20e3|[\p{Extended_Pictographic}\p{Emoji_Presentation}--©®™])"
    r"[\u200d\ufe0f\U000e0020-\U000e007f]*"
)
_WITH_ACCENTS = regex.compile(r"\S\p{M}+")

_HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_LONE = rf"(?:[0-9]++(?=[ \u3000][{_HAN}])|[{_HAN}](?![{_HAN}])|[^\s{_HAN}](?![a-zA-Z0-9]))"
_SPACED_OUT = lazy.pattern(rf"(?<![{_HAN}a-zA-Z0-9])(?:{_LONE}[ \u3000]){{2,}}{_LONE}")
# A roster widens a name of two characters with one space, and parts the names with more.
_PADDED_NAME = lazy.pattern(rf"(?<![{_HAN}])(?<![{_HAN}][ \u3000])[{_HAN}]([ \u3000])[{_HAN}]")
_WIDE_GAP = re.compile(r"[ \u3000]{2}")
_ONE_HAN = lazy.pattern(f"[{_HAN}]")
_LEAST_SPACED_OUT = 3

_BLANKS, _SEVERAL_BLANKS = re.compile(r"\s{2,}|[^\S ]"), re.compile(r"\s{2,}")
_LINE_END = re.compile(r"\r\n?|[\n\v\f\x85\u2028]")
_ENDS_SENTENCE = re.compile(r"[。！？!?…；;：:][”’」』）)]*\Z")
_FIELD = re.compile(r"[^\s，。]{1,8}[：:]")
_PROSE = re.compile(r"[，。！？；]|[^\x00-\x7f][,.!?;]")
# A line that is this long, and that stops short of a sentence's end, was most likely wrapped.
_FULL_LINE = 30
_SIGHT = 200  # characters on either side of a line break

# Most texts have none of this, and are spared the rest.
_MAY_NEED_TIDYING = re.compile(r"[^!-%'-)+-;=-_a-~“”‘’—…·\u3001-\u3011\u4e00-\u9fff\uff01-\uff5e]")


def read(text: str, invisible: bool, layout: bool) -> Reading:
    """The one step that moves offsets. The flags are `text.invisible` and `model.layout`."""
    if not _MAY_NEED_TIDYING.search(text):
        return Reading(text, text)
    reading = _without_markup(without_emphasis(text)) if layout else Reading(text, text)
    reading = reading.visible() if invisible else reading
    return _tidied(reading) if layout else reading


def read_document(document: Document, invisible: bool, layout: bool) -> Document:
    return read(document.text, invisible, layout).document(document, trimmed=layout)


def spoiled_type(documents: Iterable[Document]) -> str | None:
    """An entity type that often holds a wall or markup, or is made of them, if there is one."""
    spoiled = defaultdict(list)
    for entity in (entity for document in documents for entity in document.entities):
        name = read(entity.text, invisible=True, layout=True).text
        spoiled[entity.label].append(
            WALL in name or not name.strip() or bool(_TAG.match(entity.text))
        )
    return next((label for label, own in spoiled.items() if often(own)), None)


def _without_markup(reading: Reading) -> Reading:
    """Scraped text often has tags that were escaped, so those are looked for twice."""
    return (
        reading.replacing(_TAG, _untagged).replacing(_ESCAPE, _unescaped).replacing(_TAG, _untagged)
    )


def _untagged(tag: re.Match[str]) -> str:
    return _TAGS.get(tag[1].lower(), tag[0])


def _tidied(reading: Reading) -> Reading:
    reading = reading.edited(_spaces_between_characters(reading.text))
    reading = reading.edited(_pads_in_names(reading.text))
    reading = reading.replacing(_BLANKS, _one_blank)
    reading = reading.replacing(_EMOJI, lambda emoji: WALL)
    reading = reading.replacing(_WITH_ACCENTS, lambda letter: letter[0][0])
    return reading.replacing(_SEVERAL_BLANKS, lambda run: BREAK if BREAK in run[0] else WALL)


def _unescaped(escape: re.Match[str]) -> str:
    is_known = escape[1].startswith("#") or escape[1] in html5
    return html.unescape(f"&{escape[1]}")[:1] if is_known else escape[0]


def _spaces_between_characters(text: str) -> Iterator[tuple[int, int, str]]:
    """OCR and letter-spacing put one after every character."""
    for run in _SPACED_OUT.finditer(text):
        if len(_ONE_HAN.findall(run[0])) >= _LEAST_SPACED_OUT:
            yield from ((at, at + 1, "") for at in range(*run.span()) if text[at].isspace())


def _pads_in_names(text: str) -> Iterator[tuple[int, int, str]]:
    for name in _PADDED_NAME.finditer(text):
        start, end = name.span()
        is_whole = not _ONE_HAN.search(text[end : end + 2].lstrip(" \u3000")[:1])
        if is_whole and (_WIDE_GAP.match(text, end) or _WIDE_GAP.match(text, max(0, start - 2))):
            yield *name.span(1), ""


def _one_blank(run: re.Match[str]) -> str:
    blanks = run[0]
    trailing, *indents = _LINE_END.split(blanks)
    if _PARAGRAPH in blanks or len(indents) > 1:
        return BREAK
    if indents:
        stands_apart = WALL in trailing or any(indent in indents[0] for indent in "\t\u3000")
        return BREAK if stands_apart or not _may_wrap(run) else SEAM
    return WALL if WALL in blanks else SPACE if blanks.strip(SEAM) else SEAM


def _may_wrap(line_break: re.Match[str]) -> bool:
    text, (start, end) = line_break.string, line_break.span()
    above = _LINE_END.split(text[max(0, start - _SIGHT) : start])[-1].lstrip()
    below = _LINE_END.split(text[end : end + _SIGHT])[0]
    if not above or not below or WALL in above + below or _ENDS_SENTENCE.search(above):
        return False
    if _FIELD.match(above) and _FIELD.match(below):  # The rows of a form.
        return False
    return len(above) >= _FULL_LINE or bool(_PROSE.search(above + below))
