"""Something to see in place of the characters that are invisible, or that XML cannot hold."""

import re
import unicodedata

# Controls, line separators, overrides of direction, lone surrogates and non-characters.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_SIGNS = {"\n": "↵", "\t": "⇥"}
_CONTROL_PICTURES = 0x2400


def printable(text: str) -> str:
    """The text, with one visible character for each that would break a page or its layout."""
    return _UNPRINTABLE.sub(lambda match: _sign(match[0]), text)


def stand_in(char: str) -> str | None:
    """A sign or a hexadecimal code for a character that shows nothing when it stands alone."""
    category = unicodedata.category(char)
    if category == "Zs":
        return "␣"
    if char in _SIGNS:
        return _SIGNS[char]
    if category in ("Cf", "Mn", "Me") or _UNPRINTABLE.match(char):
        return f"{ord(char):04X}"
    return None


def width_of(text: str) -> int:
    """In Latin letters, of which a hanzi takes two."""
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def shortened(text: str, width: int) -> str:
    """As much of the text as fits in `width` Latin letters."""
    used = 0
    for index, char in enumerate(text):
        used += width_of(char)
        if used > width:
            return f"{text[: max(index - 1, 1)]}…"
    return text


def _sign(char: str) -> str:
    return _SIGNS.get(char) or (chr(_CONTROL_PICTURES + ord(char)) if char < " " else "\ufffd")
