"""Times of day and lengths of time, as ISO 8601 writes them."""

import re
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from latticener import lazy
from latticener.tagging.values.dates import Date, dates, following, period
from latticener.tagging.values.numerals import (
    NUMBER,
    Unreadable,
    number,
    one_or_range,
    parts,
    require,
    whole,
    written,
)

# The hours that each part of the day can hold, from the midnight that begins that day.
_PARTS_OF_DAY = {
    name: hours
    for names, hours in {
        "凌晨": range(8),
        "清晨 早晨 早上 早间 早 晨": range(1, 12),
        "上午": range(1, 13),
        "中午 正午": range(10, 15),
        "下午 午后": range(12, 21),
        "傍晚 黄昏": range(16, 22),
        "晚上 晚间 晚": range(17, 28),
        "夜里 夜间 夜晚 深夜 半夜 午夜 夜": range(18, 30),
        "AM A.M.": range(12),
        "PM P.M.": range(12, 24),
    }.items()
    for name in names.split()
}
_SIXTY = "[0-9零一二两三四五六七八九十]{1,3}"
_PART = "|".join(map(re.escape, _PARTS_OF_DAY))
_CLOCK = lazy.pattern(
    rf"(?P<day>.*?)[ T的]?(?P<part>{_PART})?(?<![0-9零一二三四五六七八九十:])(?P<hour>{_SIXTY})"
    rf"(?:(?P<mark>[点时])(?:(?P<minute>{_SIXTY})分?(?:(?<=分)(?P<second>{_SIXTY})秒)?"
    r"|(?P<quarters>半|[一三13]刻))?|:(?P<mm>\d\d)(?::(?P<ss>\d\d))?[分时]?|(?=[AP]))"
    r"钟?[整许]?(?P<half>[AP]M|[AP]\.M\.)?"
)
_NOON = 12 * 3600
_QUARTERS = {"半": 30, "一刻": 15, "1刻": 15, "三刻": 45, "3刻": 45}

# Each unit's letter, and half of one in the next unit, where that is exact.
_UNITS = {
    "周?年": ("Y", 6),
    "个月|(?<=[两半])月": ("M", None),
    "个?(?:周|星期|礼拜)": ("W", None),
    "[天日]": ("D", None),
    "个?(?:小时|钟头)|H": ("H", 30),
    "分钟?|MIN": ("M", 30),
    "秒钟?|S": ("S", None),
}
_FIRST_OF_TIME = 4
_LENGTH = lazy.pattern(
    "".join(f"(?:[又零]??({NUMBER}个半|{NUMBER}|半)(?:{u})(半)?)?" for u in _UNITS)
)
_LIMIT = lazy.pattern("[以之]?内$")
_NO_LENGTH = lazy.pattern(
    r"(?:0\d|[6-9][1-46-9]|\d(?![05]0)\d\d|[12]\d{3}|[一二两]千.*)年.*|\d{3}0S"  # Years: 98年
    r"|(?:.*年)?(?:[0-2]?\d|3[01]|[二三]?十?[一二三四五六七八九]?)日[^内]*"  # Days of a month
    r"|.*点.*分|半天"
)


class _Moment(NamedTuple):
    """Its seconds count from the midnight that begins its day, so 今晚1点 is past 24 hours."""

    day: Date | None
    part: str | None
    seconds: int
    shows_seconds: bool

    def __str__(self) -> str:
        minutes, second = divmod(self.seconds, 60)
        days, hour = divmod(minutes // 60, 24)
        time = f"{hour:02}:{minutes % 60:02}" + (f":{second:02}" if self.shows_seconds else "")
        if self.day and days:
            require(self.day.year and self.day.as_date() < date.max)
            return f"{self.day.as_date() + timedelta(days)}T{time}"
        if self.day:
            return f"{self.day}T{time}"
        return "24:00" if self.seconds == 2 * _NOON and not self.part else time


def date_or_time(text: str, today: date | None) -> str:
    with suppress(Unreadable):
        return dates(text, today)
    with suppress(Unreadable):
        return one_or_range(
            text, lambda one: str(_moment(one, today)), partial(_moments, today=today)
        )
    return one_or_range(text, _length, _lengths)


def _moments(start: str, end: str, today: date | None) -> str:
    if re.search("[点时]", end) and not _CLOCK.fullmatch(start):
        start += "点"  # 下午3-5点
    first = _moment(start, today)
    last = _moment(end, today, first)
    if last.seconds < first.seconds and last.day == first.day:
        # It ends the next day, unless it is 9:00-5:00.
        require(not first.day and (last.part != first.part or first.seconds > _NOON))
    return f"{first}/{last}"


def _moment(text: str, today: date | None, earlier: _Moment | None = None) -> _Moment:
    """The end of a range takes what it leaves unsaid from its start, `earlier`."""
    clock = parts(_CLOCK, text)
    day, part = earlier[:2] if earlier else (None, None)
    if clock["day"]:
        day, part = _day(clock["day"], today, day), None
    part = clock["half"] or clock["part"] or part
    return _Moment(day, part, _seconds(clock, part), bool(clock["second"] or clock["ss"]))


def _day(text: str, today: date | None, earlier: Date | None) -> Date | None:
    if re.fullmatch("[今昨明前当]|[今昨明前后当][天日]", text):  # The time is known even so.
        return period(f"{text[0]}天", today)[0] if today and text[0] != "当" else None
    first, last = period(text, today)
    require(first == last and first.day)
    return following(earlier, first) if earlier else first


def _seconds(clock: re.Match[str], part: str | None) -> int:
    hour = whole(clock["hour"])
    minute = _QUARTERS.get(clock["quarters"]) or whole(clock["minute"] or clock["mm"] or "0")
    second = whole(clock["second"] or clock["ss"] or "0")
    require(minute < 60 and second < 60 and (hour, minute, second) <= (24, 0, 0))
    if part:
        readings = [hour % 12 + later for later in (0, 12, 24)] if hour <= 12 else [hour]
        possible = [own for own in readings if own in _PARTS_OF_DAY[part]]
        require(possible)
        hour = possible[0]
    else:
        require(clock["mark"] != "点" or not 1 <= hour <= 6)  # 三点 is seldom that of the night.
    return 3600 * hour + 60 * minute + second


def _length(text: str) -> str:
    bare = _LIMIT.sub("", text)
    found = parts(_LENGTH, bare).groups()
    counts = [Decimal(0)] * len(_UNITS)
    for at, (_, half) in enumerate(_UNITS.values()):
        if count := found[2 * at]:
            if "半" in count or found[2 * at + 1]:
                counts[at + 1 if half else at] += half or Decimal("0.5")
            counts[at] += number(count.removesuffix("半").removesuffix("个") or "0")
    require(any(counts) and not _NO_LENGTH.fullmatch(bare if "年" in bare else text))
    written_counts = [
        f"{written(count)}{letter}" if count else ""
        for count, (letter, _) in zip(counts, _UNITS.values(), strict=True)
    ]
    days, time = "".join(written_counts[:_FIRST_OF_TIME]), "".join(written_counts[_FIRST_OF_TIME:])
    return f"P{days}T{time}" if time else f"P{days}"


def _lengths(first: str, last: str) -> str:
    if re.fullmatch(NUMBER, first):  # 3-5天
        first += re.sub(f"^{NUMBER}", "", last)
    return f"{_length(first)}/{_length(last)}"
