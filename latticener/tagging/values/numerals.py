"""Numbers in Arabic digits, Chinese numerals or both, and ranges of anything."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal

from latticener import lazy

DIGIT = "[0-9零一二三四五六七八九]"
WHOLE = "[0-9零一二两三四五六七八九十百千]+"
NUMBER = "[0-9零一二两三四五六七八九十百千万亿兆点., ]+"

_TO_ARABIC = str.maketrans("零一二两三四五六七八九", "01223456789")
_UNITS = {"兆": 10**12, "亿": 10**8, "万": 10**4, "千": 1000, "百": 100, "十": 10}
_ARABIC = lazy.pattern(r"(?:[1-9]\d{0,2}(?:[, ]\d{3})+|\d+)(?:\.\d+)?", re.ASCII)
_WITH_DECIMALS = lazy.pattern(f"([^点.]+)[点.]({DIGIT}+)")
_TO = lazy.pattern("起?(?:[至到]|[-~]+)")


class Unreadable(Exception):
    """The text is vague, impossible, or not of the form that was tried."""


def parts(pattern: re.Pattern[str], text: str) -> re.Match[str]:
    if found := pattern.fullmatch(text):
        return found
    raise Unreadable


def require(condition: object) -> None:
    if not condition:
        raise Unreadable


def one_or_range(text: str, one: Callable[[str], str], two: Callable[[str, str], str]) -> str:
    """The text's value as one thing, or else as the two ends of a range."""
    with suppress(Unreadable):
        return one(text)
    for first, last in _ends(text):
        with suppress(Unreadable):
            return two(first, last)
    raise Unreadable


def _ends(text: str) -> Iterator[tuple[str, str]]:
    text = re.sub("[和与](.+)之间$", r"至\1", text)
    for to in _TO.finditer(text, 1):
        yield (
            text[: to.start()].lstrip("从自"),
            text[to.end() :].removesuffix("止").removesuffix("之间"),
        )


def arabic(digits: str) -> str:
    """For digits that are read out one by one, as those of a year are."""
    return digits.translate(_TO_ARABIC)


def number(text: str) -> Decimal:
    """Reads 3.5万, 两千五 and 一万零五. 三四百 and 千万 are vague."""
    if _ARABIC.fullmatch(text):
        return Decimal(re.sub("[, ]", "", text))
    if found := _WITH_DECIMALS.fullmatch(text):
        return number(found[1]) + Decimal(f"0.{arabic(found[2])}")
    for name, unit in _UNITS.items():
        head, has_unit, tail = text.partition(name)
        if has_unit:
            times = Decimal(1) if unit == 10 and not head else number(head)
            require(unit > 1000 or times < 10 or (head.isascii() and not tail))
            return times * unit + (_rest(tail, unit) if tail else 0)
    require(re.fullmatch("零?[零一二两三四五六七八九]", text))
    return Decimal(arabic(text))


def _rest(text: str, unit: int) -> Decimal:
    require(not text.endswith("两"))  # 十两 is a weight.
    if re.fullmatch(DIGIT, text):  # 一万二 is 12,000.
        return number(text) * unit / 10
    rest = number(text.removeprefix("零"))
    # 一亿五千 may leave out a 万.
    require(rest < unit and (unit <= 10**4 or re.search("^零|[万亿]", text)))
    return rest


def whole(text: str) -> int:
    return int(number(text))


def written(amount: Decimal) -> str:
    """With no exponent, and no zeros after its last decimal."""
    return f"{amount.normalize() + 0:f}"
