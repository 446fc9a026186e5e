"""Days, and longer periods of the calendar, as ISO 8601 writes them."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from latticener import lazy
from latticener.tagging.values.numerals import (
    DIGIT,
    WHOLE,
    Unreadable,
    arabic,
    one_or_range,
    parts,
    require,
    whole,
)

_DAYS = {"大前": -3, "前": -2, "昨": -1, "今": 0, "本": 0, "明": 1, "后": 2, "大后": 3}
_YEARS = {**_DAYS, "去": -1}
# The first year of each, and how many it had. The months of the older ones are the moon's.
_MODERN_ERAS = {"民国": (1912, 200), "大正": (1912, 15), "昭和": (1926, 64), "平成": (1989, 31)}
_ERAS = {
    **{"洪武": (1368, 31), "永乐": (1403, 22), "成化": (1465, 23), "嘉靖": (1522, 45)},
    **{"隆庆": (1567, 6), "万历": (1573, 48), "天启": (1621, 7), "崇祯": (1628, 17)},
    **{"顺治": (1644, 18), "康熙": (1662, 61), "雍正": (1723, 13), "乾隆": (1736, 60)},
    **{"嘉庆": (1796, 25), "道光": (1821, 30), "咸丰": (1851, 11), "同治": (1862, 13)},
    **{"光绪": (1875, 34), "宣统": (1909, 3), **_MODERN_ERAS},
}
_FEASTS = {"元旦节": "1月1日", "元旦": "1月1日", "平安夜": "12月24日", "圣诞节": "12月25日"}
_PARTS_OF_MONTH = {"上旬": (1, 10), "中旬": (11, 20), "下旬": (21, 31)}
_LIKELY_YEARS = range(1000, 2200)

_SMALL = "[0-9零一二三四五六七八九十]{1,3}"
_STEP = "(?:本|这一?个?|上+个?|下+个?)"
_WEEK = "(?:周|星期|礼拜)"
_DATE = lazy.pattern(
    rf"(?:(?P<year>.+?)(?:年度?的?|(?<=\d{{4}})(?=Q|[上下]半)))??"
    rf"(?:(?:(?P<month>{_SMALL}|元)月份?|第(?P<nth>{_SMALL})个月|(?P<step>{_STEP})月)?"
    rf"(?:(?P<day>{_SMALL})(?:[日号]|(?<=月\d)|(?<=月\d\d))|(?P<days>[上中下]旬))?"
    r"|第?(?P<quarter>[1-4一二三四])季度?|Q(?P<q>[1-4])|(?P<half>[上下前后])半年|全年"
    rf"|(?<=年)前(?P<first>{_SMALL}|两)(?P<unit>个月|个?季度))"
    rf"(?:[(,]?{_WEEK}[一二三四五六日天]\)?)?"
)
_YEAR_FIRST = lazy.pattern(r"(\d{4})(?:([-/.])(\d\d?)(?:\2(\d\d?)日?)?|(\d\d)(\d\d))?")
_YEAR_LAST = lazy.pattern(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})")
_OF_ERA = lazy.pattern(rf"(?:[明清]朝?|中华)?({'|'.join(_ERAS)})({WHOLE}|元)")
_NEAR_DAY = lazy.pattern(f"({'|'.join(_DAYS)})[天日]|今")
_NEAR_QUARTER = lazy.pattern(f"({_STEP})季度")
_IN_WEEK = lazy.pattern(f"({_STEP}){_WEEK}(?:{_WEEK}?([1-7一二三四五六日天末]))?")
_AWAY = lazy.pattern(f"({WHOLE})(天|个?{_WEEK}|个月|年)[以之]?([前后])")
_DECADE = lazy.pattern(rf"(?:(?:公元)?({_SMALL}|上个?|本)世纪)?(?:({WHOLE})年代)?")


class Date(NamedTuple):
    """It is as exact as its last known part."""

    year: int | None
    month: int | None = None
    day: int | None = None

    def __str__(self) -> str:
        self.as_date()
        year = "-" if self.year is None else f"{self.year:04}"
        month = "" if self.month is None else f"-{self.month:02}"
        return year + month + ("" if self.day is None else f"{'' if month else '-'}-{self.day:02}")

    def as_date(self) -> date:
        """With a leap year, January or the 1st for what is not known."""
        known = zip(self, (2000, 1, 1), strict=True)
        try:
            return date(*(stand_in if part is None else part for part, stand_in in known))
        except (ValueError, OverflowError):
            raise Unreadable from None


Period = tuple[Date, Date]


def dates(text: str, today: date | None) -> str:
    def one(text: str) -> str:
        first, last = period(text, today)
        require(first.year or first.month or text.endswith("号"))  # 15日 may be fifteen days.
        return _interval(first, last)

    def two(start: str, end: str) -> str:
        unit = re.match(f"{WHOLE}(年代|世纪|[年月日号]|季度)", end)
        start += unit[1] if unit and re.search(f"(?<![-/.]){DIGIT}$|十$", start) else ""
        first, last = period(start, today)[0], period(end, today)[1]
        require((first.year or first.month) and (first.year or not last.year))
        last = following(first, last)
        require(not first.year or first.as_date() <= last.as_date())
        return _interval(first, last)

    return one_or_range(text, one, two)


def following(first: Date, last: Date) -> Date:
    """The end of a range, with the year and month that it leaves to the start."""
    require(last.year or first.month)
    return last if last.year else Date(first.year, last.month or first.month, last.day)


def _interval(first: Date, last: Date) -> str:
    return str(first) if first == last else f"{first}/{last}"


def period(text: str, today: date | None) -> Period:
    """The first and the last year, month or day that the text covers."""
    for feast, day in _FEASTS.items():
        text = text.replace(feast, day)
    for read in _in_digits, _in_words, _decade, _counted:
        with suppress(Unreadable, OverflowError):
            return read(text, today)
    raise Unreadable


def _in_digits(text: str, today: date | None) -> Period:
    if found := _YEAR_LAST.fullmatch(text):
        month, day = sorted([int(found[1]), int(found[3])])
        require(day > 12 or day == month)  # Countries differ on which comes first.
        own = Date(int(found[4]), month, day)
    else:
        own = Date(*(int(part) for part in parts(_YEAR_FIRST, text).groups("") if part.isdigit()))
        require(own.day or own.month != (int(text[:4]) + 1) % 100 or "." in text)  # 2011-12
    require(own.year in _LIKELY_YEARS)
    return own, own


def _in_words(text: str, today: date | None) -> Period:
    found = parts(_DATE, text)
    require(found["year"] or not found["nth"])
    month = whole(name.replace("元", "1")) if (name := found["month"] or found["nth"]) else None
    is_unknown = found["year"] in (None, "同", "当", "次")
    year = None if is_unknown else _year(found["year"], today, bool(month))
    if found["first"]:
        require(year)
        return Date(year, 1), Date(year, whole(found["first"]) * (3 if "季" in text else 1))
    if (quarter := found["quarter"] or found["q"]) or found["half"]:
        size, count = (3, whole(quarter)) if quarter else (6, 1 + (found["half"] in "下后"))
        require(year or re.search("度|[上下]半", text))  # 第二季 may be that of a show.
        return Date(year, size * (count - 1) + 1), Date(year, size * count)
    if found["step"]:
        require(not year)
        year, month, _ = _months_away(today, _steps(found["step"]))
    if found["days"]:
        require(month and (year or month != 2))
        first, last = _PARTS_OF_MONTH[found["days"]]
        last = min(last, monthrange(year or 1, Date(year, month).as_date().month)[1])
        return Date(year, month, first), Date(year, month, last)
    own = Date(year, month, whole(found["day"]) if found["day"] else None)
    require(any(own) and (month or not year or own.day is None))
    return own, own


def _year(text: str, today: date | None, has_month: bool) -> int:
    if text in _YEARS:  # Not 上年, which is the year before the one that a report is of.
        return _known(today).year + _YEARS[text]
    if found := _OF_ERA.fullmatch(text):
        (first, length), count = _ERAS[found[1]], _digits_or_whole(found[2].replace("元", "1"))
        require(1 <= count <= length)
        require(not has_month or found[1] in _MODERN_ERAS)
        return first + count - 1
    if found := re.fullmatch(f"[公西]元({WHOLE})", text):
        return _digits_or_whole(found[1])
    digits = arabic(parts(re.compile(f"{DIGIT}{{2,4}}"), text.replace("O", "0"))[0])
    if len(digits) == 2 and digits[0] == "0":
        return _latest(int(digits), today)
    # 300年 may be a length of time, and 112年5月 may be of the Republic.
    require(int(digits) in _LIKELY_YEARS or (has_month and 200 < int(digits) < 1000))
    return int(digits)


def _latest(last_digits: int, today: date | None) -> int:
    return _known(today).year - (_known(today).year - last_digits) % 100


def _digits_or_whole(text: str) -> int:
    return int(arabic(text)) if re.fullmatch(f"{DIGIT}+", text) else whole(text)


def _decade(text: str, today: date | None) -> Period:
    century, decade = parts(_DECADE, text).groups()
    start = _digits_or_whole(decade) if decade else 0
    if century:
        is_counted = century[0] in "上本"
        hundreds = _known(today).year // 100 + _steps(century) if is_counted else whole(century) - 1
        require(start < 100 and 0 <= hundreds <= 21)
        start += 100 * hundreds
    elif decade and start < 100:
        start = _latest(start, today)
    require((century or start in _LIKELY_YEARS) and start % 10 == 0)
    return (Date(start), Date(start + 9)) if decade else (Date(start + 1), Date(start + 100))


def _counted(text: str, today: date | None) -> Period:
    def day(away: int) -> Date:
        return Date(*(_known(today) + timedelta(away)).timetuple()[:3])

    if found := _NEAR_DAY.fullmatch(text):
        return (own := day(_DAYS[found[1] or "今"])), own
    if found := _NEAR_QUARTER.fullmatch(text):
        away = 3 * _steps(found[1]) - (_known(today).month - 1) % 3
        return _months_away(today, away), _months_away(today, away + 2)
    if found := _IN_WEEK.fullmatch(text):
        sunday_before = 7 * _steps(found[1]) - _known(today).isoweekday()
        named = {None: (1, 7), "末": (6, 7), "日": (7, 7), "天": (7, 7)}
        first, last = named.get(found[2]) or [whole(found[2])] * 2
        return day(sunday_before + first), day(sunday_before + last)
    count, unit, way = parts(_AWAY, text).groups()
    away = whole(count) * (1 if way == "后" else -1)
    if unit == "年":
        require(abs(away) <= 100)  # 2015年前 is before 2015.
        own = Date(_known(today).year + away)
    else:
        own = (
            _months_away(today, away) if unit == "个月" else day(away * (1 if unit == "天" else 7))
        )
    return own, own


def _steps(word: str) -> int:
    return word.count("下") - word.count("上")


def _months_away(today: date | None, away: int) -> Date:
    years, month = divmod(_known(today).month - 1 + away, 12)
    return Date(_known(today).year + years, month + 1)


def _known(today: date | None) -> date:
    if today is None:
        raise Unreadable
    return today
