"""The text of a web page, laid out in plain paragraphs, lines and cells."""

import io
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from latticener.errors import EncodingError, InputError, import_extra
from latticener.files import decoded
from latticener.files.paragraphs import PARAGRAPH, WIDE

MAX_TAGS, MAX_DEPTH = 2_000_000, 10_000

_NO_TEXT = ["script", "style", "template", "iframe", "rt", "rp"]  # The last two hold pinyin.
_GAPS = {
    **dict.fromkeys(["button", "img", "input", "option", "td", "textarea", "th"], "\t"),
    **dict.fromkeys(["text", "tr"], "\n"),
    **dict.fromkeys(
        "address article aside blockquote caption center dd details div dl dt fieldset figcaption "  # noqa: SIM905
        "figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav noscript ol p pre "
        "section summary table title ul".split(),
        PARAGRAPH,
    ),
}
# A parser opens each of these again in every paragraph until it is closed, but not a span.
_FORMATTING = re.compile(
    r"(</?)(?:[abisu]|big|code|em|font|nobr|small|strike|strong|tt)(?=[\s/>])", re.I
)
_NEEDS_CLOSING = re.compile(
    r"<(/?)(?!(?:p|li|d[dt]|t[dhr]|option|[bh]r|wbr|img|input|meta|link|col|area)\b)[a-z][^<>]*+(?<!/)>",
    re.I,
)
_STRENGTH = ["", " ", "\t", "\n", PARAGRAPH].index
_WRAP = re.compile(rf"(?<=[{WIDE}])[ \t]*+\n[ \t\n]*+(?=[{WIDE}])")
_BLANKS = re.compile(r"[ \t\n\f]+")
_DECLARED = re.compile(rb"""<(?:meta|\?xml)[^<>]*?(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.I)
# Browsers read each of these as a larger set, and pages rely on that.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950", "unicode": "utf-16"}


def page_text(content: bytes, name: str, encoding: str | None) -> str:
    parser = import_extra("selectolax.lexbor", "office").LexborHTMLParser
    markup = _FORMATTING.sub(r"\1span", _markup(content, name, encoding))
    if markup.count("<") > MAX_TAGS:
        raise InputError(f"it is over the limit of {MAX_TAGS:,} tags", "Split it", path=name)
    depths = accumulate(-1 if closes else 1 for closes in _NEEDS_CLOSING.findall(markup))
    if max(depths, default=0) > MAX_DEPTH:
        cause = f"its tags nest more deeply than the limit of {MAX_DEPTH:,}"
        raise InputError(cause, "Save it as text from a browser", path=name)
    pieces, gap = list[str](), ""
    for text, before in _texts_and_gaps(parser(markup).root):
        gap = (
            PARAGRAPH if gap == before == "\n" and text is None else max(gap, before, key=_STRENGTH)
        )
        if text:
            pieces += [gap, text]
            gap = ""
    return "".join(pieces[1:])


def _markup(content: bytes, name: str, encoding: str | None) -> str:
    """A page's word for its encoding comes last, as it outlives saving the page as UTF-8."""
    try:
        return "".join(decoded(io.BufferedReader(io.BytesIO(content)), name, encoding))
    except EncodingError:
        if encoding or not (found := _DECLARED.search(content, 0, 2**16)):
            raise
        declared = found[1].decode().lower()
        return _markup(content, name, _SUPERSETS.get(declared, declared))


def _texts_and_gaps(root: Any) -> Iterator[tuple[str | None, str]]:
    """Each text or None, with the gap before it. Pages nest too deeply for recursion."""
    stack: list[tuple[Any, bool]] = [(root, False)]
    while stack:
        node, keeps_blanks = stack.pop()
        if isinstance(node, str):
            yield "", node
        elif node.tag == "-text" and keeps_blanks:
            yield node.text_content, ""
        elif node.tag == "-text":
            text = _BLANKS.sub(" ", _WRAP.sub("", node.text_content))
            yield text.strip(" "), " " * text.startswith(" ")
            yield "", " " * text.endswith(" ")
        elif node.tag == "br":
            yield None, "\n"
        elif node.tag not in _NO_TEXT:
            yield "", (gap := _GAPS.get(node.tag, ""))
            keeps_blanks = keeps_blanks or node.tag in ("pre", "textarea")
            inside = [*node.iter(include_text=True), gap]
            stack += [(own, keeps_blanks) for own in reversed(inside)]
