"""Entities that are known by their form, and need no model."""

import re

from latticener import lazy
from latticener.document import Entity, Span
from latticener.text.reading import Reading

FORMS = ("PHONE", "EMAIL", "URL", "IP", "ID_CARD", "BANK_CARD", "CREDIT_CODE", "PLATE")

# Chinese punctuation is not among these, since it is what ends an address.
_WIDE = "０-９Ａ-Ｚａ-ｚ＠．＋／＿＝＆％＃＊"
_DASHES, _BLANKS = "－‐‑‒–—―−﹣", "\xa0\u2002\u2003\u2007\u2009\u202f\u3000"
_VARIANT = lazy.pattern(
    rf"[{_WIDE}{_DASHES}{_BLANKS}：？&\r](?:(?<=[{_WIDE}])"
    rf"|(?<=[{_DASHES}{_BLANKS}])(?:(?<=[\dA-Za-zａ-ｚ].)|(?=[\d(（A-Z]))"
    r"|(?<=：)(?=／／|//)|(?<=？)(?=[ａ-ｚ]+＝)|(?<=&)nbsp;|(?<=\r)\n?)"
)
_PLAIN = dict.fromkeys(_DASHES, "-") | dict.fromkeys(f"{_BLANKS}&", " ") | {"\r": "\n"}
_SPACED_OUT = lazy.pattern(r"[0-9](?<![0-9]{2})(?: [0-9](?![0-9])){10,}(?: [Xx])?")
# Every form lies in a stretch with a clue, so that prose is passed over at once.
_MAY_HAVE_FORM = lazy.pattern(rf"[0-9A-Za-z+(（{_WIDE}][^\u4e00-\u9fff，。、]{{4}}")
_STRETCH = lazy.pattern(r"[0-9A-Za-z+(（][ -~\n（）·•・]{4,}")
_CLUE = lazy.pattern(
    r"\d(?:\W*+\d){4}|\.\s*+[A-Za-z]{2}|\d\.\d+\.\d|://|::|^[A-Z]\W*+(?:[A-Z]*+\d){3}", re.ASCII
)


def find_forms(text: str) -> list[Entity]:
    """In text order. They never overlap."""
    if not _MAY_HAVE_FORM.search(text):
        return []
    reading = _plain(text)
    found: list[Entity] = []
    for stretch in _STRETCH.finditer(reading.text):
        if not _CLUE.search(stretch[0]):
            continue
        for start, end, label in _spans(reading.text, *stretch.span()):
            if not found or found[-1].end <= start:
                found.append(Entity(start, end, label, reading.text[start:end], 1.0))
    return reading.original_entities(found)


def _spans(text: str, start: int, end: int) -> list[Span]:
    """In order, and the longest first. Of two finders that give the same span, the first wins."""
    # Many texts never need these.
    from latticener.tagging.forms.addresses import emails, ips, urls
    from latticener.tagging.forms.numbers import credit_codes, marred_mobiles, numbers, plates

    finders = emails, urls, ips, numbers, marred_mobiles, credit_codes, plates
    spans = (span for finder in finders for span in finder(text, start, end))
    return sorted(spans, key=lambda span: (span[0], -span[1]))


def _plain(text: str) -> Reading:
    """With ASCII for what stands in for it, and without what cannot be seen."""
    reading = Reading(text, text).visible()
    reading = reading.replacing(_VARIANT, lambda own: _half_width(own[0][0]))
    runs = _SPACED_OUT.finditer(reading.text)
    return reading.edited((at, at + 1, "") for run in runs for at in range(*run.span())[1::2])


def _half_width(character: str) -> str:
    return _PLAIN.get(character) or chr(ord(character) - 0xFEE0)
