"""Telephone numbers, in the international form of E.164."""

import re

from latticener import lazy
from latticener.tagging.values.numerals import Unreadable, parts, require

# A number with no area code could be anywhere.
_PLACED = lazy.pattern(r"\(?(?:[+0]|86|[48]00|1[3-9])[-\d ().]+", re.ASCII)
_MOBILE = lazy.pattern(r"(?:(?:\+|00)?86|0)?(1[3-9]\d{9})")
_TAIWANESE = lazy.pattern(r"\(?0[2-8]\D.*|09\d\d\D\d{3}\D?\d{3}")


def telephone(text: str) -> str:
    text = parts(_PLACED, text.replace("&NBSP;", " "))[0]
    digits = re.sub(r"[^+\d]", "", text)
    if mobile := _MOBILE.fullmatch(digits):
        return f"+86{mobile[1]}"
    import phonenumbers

    try:
        number = phonenumbers.parse(digits, "TW" if _TAIWANESE.fullmatch(text) else "CN")
    except phonenumbers.NumberParseException:
        raise Unreadable from None
    require(phonenumbers.is_valid_number(number) and len(digits) >= 9)
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
