"""What a date, a time, an amount or a telephone number is worth, as a program can sort it.

A text is read whole or not at all, so whatever makes it vague, such as 多 or 左右, leaves it none.
"""

import unicodedata
from datetime import date, datetime
from decimal import Context, localcontext
from functools import lru_cache

from latticener import lazy
from latticener.tagging.values.amounts import money, percentage
from latticener.tagging.values.numerals import Unreadable
from latticener.tagging.values.telephones import telephone
from latticener.tagging.values.times import date_or_time
from latticener.text.reading import visible

_AMOUNTS = {"MONEY": money, "PERCENT": percentage, "PHONE": telephone}
_LABELS = frozenset({"DATE", "TIME", *_AMOUNTS})
_LONGEST = 100

SIMPLIFIED = str.maketrans(
    "〇○◯Ο壹弌贰貳弍叁參参叄肆伍陆陸柒捌玖拾佰仟萬億兩俩倆點圆圓塊錢幣負個號時鐘週禮後間紀國來現這過"
    "從聖誕節頭盧韓歐鎊銖亞蘭臺門緬幾淩順慶豐緒統對"
    "為餘數農陰舊曆歷閏長達經將於預計畢業內滿開舉結們請劃會寫約職學樂啟禎·‐‑‒–—―−〜",
    "零零零零一一二二二三三三三四五六六七八九十百千万亿两两两点元元块钱币负个号时钟周礼后间纪国来现这过"
    "从圣诞节头卢韩欧镑铢亚兰台门缅几凌顺庆丰绪统对"
    "为余数农阴旧历历闰长达经将于预计毕业内满开举结们请划会写约职学乐启祯.-------~",
)
_PLAIN = SIMPLIFIED | str.maketrans({"廿": "二十", "卅": "三十"})
_NEEDLESS_BLANKS = lazy.pattern(r"(?<![\d\s])\s+|\s+(?![\d\s])")


def value_of(text: str, label: str, today: date | None = None) -> str | None:
    """The value of an entity, or None if it is vague, impossible or of a type that has none.

    Args:
        today: the day from which 昨天 and 去年 are counted. Without it they have no value.
    """
    if label not in _LABELS or len(text) > _LONGEST:
        return None
    return _value_of(text, label, today.date() if isinstance(today, datetime) else today)


@lru_cache(maxsize=4096)
def _value_of(text: str, label: str, today: date | None) -> str | None:
    text = unicodedata.normalize("NFKC", visible(text)).translate(_PLAIN)
    text = " ".join(_NEEDLESS_BLANKS.sub("", text).upper().split())
    try:
        with localcontext(Context(prec=2 * _LONGEST)):  # The caller's own might round.
            return _AMOUNTS[label](text) if label in _AMOUNTS else date_or_time(text, today)
    except Unreadable:
        return None
