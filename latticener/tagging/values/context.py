"""A value in the light of the words beside its entity, since a model may cut an expression."""

from datetime import date
from functools import cache

import regex

from latticener import lazy
from latticener.document import Entity
from latticener.tagging.values import SIMPLIFIED, value_of
from latticener.tagging.values.amounts import CURRENCY

_SIGHT, _SIGHT_OF_SCRIPT = 12, 60
_PLAIN = SIMPLIFIED | {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_CURRENCY = f"(?:{CURRENCY})(?<!欧)"  # Too many other words begin or end with 欧.

# Each pattern is matched at ⟦, in a text that has the entity between ⟦ and ⟧.
# The groups of these two are the entity, and what belongs to it on either side.
_AMOUNT = (
    rf"(?<=((?<![\dA-Z万亿每] ?)(?:{_CURRENCY}|[$¥])(?:\(?[大小]写\)?)?:? ?|负)?)⟦(.*)⟧"
    rf"((?<=\d⟧) ?[万亿]+元?)?((?<![%点]⟧) ?(?:\({_CURRENCY}\)|{_CURRENCY}(?!\d)))?"
)
_DATE = (
    r"(?<=((?:民国|大正|昭和|平成) ?|(?:[上中下]午|早上|晚上|凌晨) ?(?=⟦.{1,2}[点时:]))?)⟦(.*)⟧"
    r"((?<=⟦[\d一二三四五六七八九十]+日⟧)[以之]?内(?![地蒙部容])|(?<=0年⟧)代(?![表理码]))?"
)

_CUT_NUMBER = r"(?<=\d\.?)⟦\d|.*\d⟧\.?\d"
_DOUBTFUL_AMOUNT = (
    rf"{_CUT_NUMBER}|(?<=(?<![为是至到])负|(?<![\d%元块万亿点-])-)"  # 甲方负70%, or a dash
    r"|(?<=[几数])⟦[十百千万][^分]|.*(?:[^元块%]⟧[多余](?:[万亿元块]|\W|$)|[元块成]⟧多(?:\W|$))"
    r"|.*\d⟧(?:(?:[-~/、至到和及][\d.]+)+[万亿]| ?[mb]illion)"  # The first of 221/260/338亿元
)
_EARLY_HOUR = r"(?:0?\d|1[0-2]|十[一二]?|[一二两三四五六七八九]) ?[点时:]"
_DOUBTFUL_DATE = (
    rf"{_CUT_NUMBER}|(?<=(?:[农阴旧]历[\d年]*|闰|[公西]元前|民国前|令和|明治|第) ?)"
    rf"|(?<=(?:下午|午后|晚|夜)[^,。;\d午晨早日天]*(?<![下晚][午上] ?))⟦{_EARLY_HOUR}"  # 晚饭后8点
    r"|.*(?:[点时]⟧多(?:钟|\W|$)|[年月天点时]⟧半(?:\W|$))"
    # A length of time that looks like a year, and a year that looks like a length.
    r"|(?<=(?:距今|长达|已有|超过|将近|历经)约? ?)⟦\d{4} ?年⟧|⟦\d\d00 ?年⟧(?:的?历史|之久)"
    r"|⟦\d\d年⟧(?:的时候|毕业|出生|入[职学]|[上下]半年|年?[初底末]|\d+月|Q\d)"
    r"|(?<=^|[,。;:在于]|预计)⟦[12][1-9]年⟧(?![来间前后的期内里以之时过])"
    # These count from what the text has told of, and not from today.
    r"|(?<=[满期开庭]|举行|结束)⟦.*前⟧|.*后⟧,|(?<!^|[我你们将请]|预计|计划|将[在于])⟦.*后⟧(?![将会再])"
)
_NAMES_CURRENCY = lazy.pattern(f"{CURRENCY}|美分")
_CHINESE = regex.compile("[\u4e00-\u9fff]+")


def value_in(text: str, entity: Entity, today: date | None) -> str | None:
    """The value of one of this text's entities."""
    start, end, label = entity.span
    if label == "PHONE":
        return value_of(entity.text, label)
    before = text[max(0, start - _SIGHT) : start]
    framed = f"{before}⟦{entity.text}⟧{text[end : end + _SIGHT]}".translate(_PLAIN)
    if not (found := _pattern(label in ("DATE", "TIME")).match(framed, len(before))):
        return None
    value = value_of(expression := "".join(found.groups("")), label, today)
    if value and value.endswith(("CNY", "USD")) and _is_traditional(text, start):
        # There, 元 and $ may be those of Taiwan or Hong Kong.
        return value if _NAMES_CURRENCY.search(expression) else value.split()[0]
    return value


@cache
def _pattern(is_date: bool) -> regex.Pattern[str]:
    whole, doubtful = (_DATE, _DOUBTFUL_DATE) if is_date else (_AMOUNT, _DOUBTFUL_AMOUNT)
    return regex.compile(f"(?!{doubtful}){whole}", regex.DOTALL)


def _is_traditional(text: str, at: int) -> bool:
    """Whether Big5 has more of the characters near this place than GB 2312 has."""
    near = "".join(_CHINESE.findall(text, max(0, at - _SIGHT_OF_SCRIPT), at + _SIGHT_OF_SCRIPT))
    return len(near.encode("big5", "ignore")) > len(near.encode("gb2312", "ignore"))
