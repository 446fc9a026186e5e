"""Telephones, cards, company codes and plates. The finders are called as in `addresses`."""

import re
from collections.abc import Iterator
from datetime import date

from latticener import lazy
from latticener.document import Span

# Groups of digits, as people part them. A number is the longest run of these that makes one.
_GAP = r"(?:[)）]? ?(?:--?|\.)? ?(?: {0,8}\n {0,8})?[(（]?)"
_GROUPS = lazy.pattern(
    rf"(?<!\d)(?=([(（]?\+? ?[(（]?\d++(?:{_GAP}\d++){{0,6}}(?:[ -]?[Xx](?![A-Za-z]))?))(?! )",
    re.A,
)
_GROUP = lazy.pattern(r"[0-9]+[Xx]?|[Xx]")
_LONG_GROUP = lazy.pattern(r"[0-9]{3}|\+")
_UNCLOSED = lazy.pattern(r"[(（][^)）]*")
_PARTING = lazy.pattern(r"[^0-9Xx+]+")
_WRAP = lazy.pattern(r" *\n *")

# Each shape has one dash for every gap.
_PROVINCE = "(?:1[1-5]|2[1-3]|3[1-7]|4[1-6]|5[0-4]|6[1-5]|71|8[1-3])"
_ID_CARD = lazy.pattern(rf"{_PROVINCE}\d-?\d{{3}}-?(?:\d\d-?){{4}}\d-?\d\d-?[\dXx]")
_OLD_ID_CARD = lazy.pattern(rf"{_PROVINCE}\d{{4}}-?\d{{6}}-?\d{{3}}")
_CARD = lazy.pattern(r"(?=(?:\d-?){15,19}\Z)(?:\d{4,}-)*\d+")
_ISSUED = lazy.pattern(r"(?:62|60|955|4367|4563)\d{12,17}|(?:4\d|5[1-5]|35)\d{14}|3[47]\d{13}")
_MOBILE = lazy.pattern(
    r"(?:(?:00)?86-?|0)?1[3-9]\d(?:-?\d{4}-?\d{4}|\d-\d{3}-\d{4}|\d-\d{4}-\d{3})"
)
_SERVICE = lazy.pattern(r"[48]00(?:-?\d{3}-?\d{4}|-\d{4}-\d{3}|\d-?\d{3}-?\d{3})")
_LANDLINE = lazy.pattern(r"(?:0|(?:00)?86-0?)[1-9]\d\d?-?\d{3,4}-?\d{4}|0[1-9]\d\d?-9\d{4,5}")
_TAIWANESE = lazy.pattern(r"0[2-8]\d?-\d{3,4}-?\d{4}|0[89]\d\d-\d{3}-?\d{3}")
_LOCAL = lazy.pattern(
    r"(?:0\d{1,4}-?)?(?:[2-9]\d{2,3}-?\d{4}|(?:9[56]|1[02])\d{3}|96\d{4})|09\d{8}|(?:1-)?[2-9]\d\d-\d{3}-\d{4}"
)
_FOREIGN = lazy.pattern(r"(?:\+|00)-?[1-9](?:-?\d){7,14}")
_SHAPES = _ID_CARD, _OLD_ID_CARD, _CARD, _MOBILE, _SERVICE, _LANDLINE, _TAIWANESE, _LOCAL, _FOREIGN
_ANY_SHAPE = lazy.pattern("|".join(shape.pattern for shape in _SHAPES))

_THEN = r"(?:[号號][码碼]?)?[\s为為是:：=.(（)）\"“”」-]{0,6}\Z"
_SAYS_PHONE = lazy.pattern(
    r"(?:[电電][话話]|[热熱专專][线線]|[手座总總分][机機]|[传傳]真|[拨撥]打|致[电電]|[联聯][系繫络絡]方式"
    r"|(?<![a-z])(?:tel|(?:tele)?phone|fax|mobile|mob|[vw]x?))"
    r"(?:[^0-9。]{0,6}(?:[\d ()（）+-]{7,18}[、，,；;/或和及]){1,4})?"  # The first of a list.
    rf"{_THEN}",
    re.IGNORECASE,
)
_SAYS_CARD = lazy.pattern(rf"(?:卡|[账帐賬帳][号號户戶]|(?i:card)){_THEN}")
_SAYS_OTHER = lazy.pattern(
    r"(?:[订訂运運][单單]|(?:[单單学學工货貨票]|流水|序列|交易|批次|合同|[商产產]品)[编編]?(?=[号號码碼])"
    rf"|[条條]形?[码碼]|(?i:qq|imei|isbn|order)){_THEN}|(?:[¥￥$€£]|人民[币幣]|RMB)\s?\Z"
)
_JOINED_BEFORE = lazy.pattern(r"(?:[A-Za-z_=]|[A-Z0-9]-|(?:0|\S\d)\.)\Z")
_JOINED_AFTER = lazy.pattern(r"[A-Za-z_]|\.\d")
_AMOUNT = lazy.pattern(
    r"(?:\.\d+)? ?(?:[万萬亿億]?[美欧歐日港]?[元圆圓](?![通旦朗])|[%‰]|美金)"
    r"|[吨噸条條次件]|股(?![东東票份])|[个個](?!人)|人次|[块塊]"
)
# Only a short number is likely to count these.
_COUNT = lazy.pattern(r"[多余餘万萬亿億个個部台户戶年人]")
_SIGHT = 60

_MASKED_MOBILE = lazy.pattern(
    r"(?<![\w*])1[3-9]\d(?=[\d -]{0,7}\*{3})(?:[ -]?[\d*]{4}){2}(?![\w*])", re.A
)
_BEFORE_ITEM = lazy.pattern(r"(?<!\w)(1[3-9]\d{9})([1-9]\d?)[、.](?!\d)", re.A)
_ITEM = lazy.pattern(r"(?<!\d)(?:\d{11})?(\d\d?)[、.](?!\d)")

_CREDIT_CODE = lazy.pattern(
    rf"(?<![0-9A-Z])[1-9ANY][1-59](?:10|{_PROVINCE})(?:[ -]?[0-9A-HJ-NP-RTUWXY]){{14}}(?![0-9A-Z])",
    re.ASCII | re.IGNORECASE,
)
_PLATE = lazy.pattern(
    r"[京津沪滬渝冀豫云雲辽遼黑湘皖鲁魯新苏蘇浙赣贛鄂桂甘晋晉蒙陕陝吉闽閩贵貴粤粵青藏川宁寧琼瓊]"
    r"(?<![全最更创創]新|[北南东東]京|[有里讯为]云) ?[A-HJ-Z] ?[·•・.-]? ?(?=(?:[A-Z]*\d){3})"
    r"(?:(?:[A-HJK][A-HJ-NP-Z\d]\d{4}|\d{5}[A-HJK]|[A-HJ-NP-Z\d]{5})(?![A-Za-z\d])"
    r"|[A-HJ-NP-Z\d]{4}[挂掛学學警港澳领領])",
    re.ASCII,
)


def numbers(text: str, start: int, end: int) -> Iterator[Span]:
    for groups in _GROUPS.finditer(text, start, end):
        if (at := groups.start()) < start or not _LONG_GROUP.search(groups[1]):
            continue
        for written, shape in _readings(groups[1]):
            stop = at + len(written)
            before, after = text[max(0, at - _SIGHT) : at], text[stop : stop + _SIGHT]
            if label := _label(written, shape, before, after):
                yield at, (start := stop), label
                break


def _readings(groups: str) -> Iterator[tuple[str, str]]:
    """The numbers that may begin here, longest first, with their shapes."""
    for last in reversed(list(_GROUP.finditer(groups))):
        written = groups[: last.end()]
        for joined in dict.fromkeys([written, _WRAP.sub("", written)]):
            if _ANY_SHAPE.fullmatch(shape := _PARTING.sub("-", joined).lstrip("-")):
                yield written, shape


def _label(written: str, shape: str, before: str, after: str) -> str | None:
    """The type of a number that stands between these two texts, if it has one."""
    digits, says_phone = shape.replace("-", ""), bool(_SAYS_PHONE.search(before))
    if _AMOUNT.match(after) or _UNCLOSED.fullmatch(written) or written.count(".") == 1:
        return None
    if "\n" in written and not says_phone and not (before[-1:] + after[:1]).strip():
        return None  # The cells of a table, and no wrapped line.
    if _ID_CARD.fullmatch(shape) and _is_id_card(digits):
        return "ID_CARD"
    is_joined = _JOINED_BEFORE.search(before) or _JOINED_AFTER.match(after)
    if not says_phone and (is_joined or _SAYS_OTHER.search(before)):
        return None
    if _CARD.fullmatch(shape) and _is_card(digits, bool(_SAYS_CARD.search(before))):
        return "BANK_CARD"
    if _OLD_ID_CARD.fullmatch(shape) and _is_day(f"19{digits[6:12]}"):
        return "ID_CARD"
    if len(shape) <= 8 and _COUNT.match(after):
        return None
    return "PHONE" if _MOBILE.fullmatch(shape) or _is_phone(shape, says_phone) else None


def _is_id_card(digits: str) -> bool:
    # Not `ric.is_valid`, which refuses whoever was born before their county got its code.
    from stdnum.cn import ric

    return _is_day(digits[6:14]) and ric.calc_check_digit(digits) == digits[-1].upper()


def _is_day(digits: str) -> bool:
    try:
        return 1900 <= date.fromisoformat(digits).year < 2100
    except ValueError:
        return False


def _is_card(digits: str, is_expected: bool) -> bool:
    if not is_expected and not _ISSUED.fullmatch(digits):
        return False
    from stdnum import luhn

    return luhn.is_valid(digits)


def _is_phone(shape: str, is_expected: bool) -> bool:
    if is_expected and (_LOCAL.fullmatch(shape) or _LANDLINE.fullmatch(shape)):
        return True
    if _SERVICE.fullmatch(shape):
        return is_expected or ("-" in shape and not shape.endswith("000-000"))
    if _FOREIGN.fullmatch(shape):
        return (is_expected or not shape.isdigit()) and _is_in_plan(shape, "CN")
    plans = (_LANDLINE, "CN"), (_TAIWANESE, "TW")
    return any(form.fullmatch(shape) and _is_in_plan(shape, region) for form, region in plans)


def _is_in_plan(number: str, region: str) -> bool:
    import phonenumbers

    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(number, region))
    except phonenumbers.NumberParseException:
        return False


def marred_mobiles(text: str, start: int, end: int) -> Iterator[Span]:
    """Those that are partly masked, or that run into the next number of a list."""
    for found in _MASKED_MOBILE.finditer(text, start, end):
        yield *found.span(), "PHONE"
    for found in _BEFORE_ITEM.finditer(text, start, end + 1):
        before = text[max(0, found.start() - _SIGHT) : found.start()]
        if str(int(found[2]) - 1) in _ITEM.findall(before):
            yield *found.span(1), "PHONE"


def credit_codes(text: str, start: int, end: int) -> Iterator[Span]:
    for found in _CREDIT_CODE.finditer(text, start, end):
        from stdnum.cn import uscc

        before = text[max(0, found.start() - _SIGHT) : found.start()]
        if uscc.calc_check_digit(found[0]) == found[0][-1].upper() and not (
            _SAYS_OTHER.search(before)
        ):
            yield *found.span(), "CREDIT_CODE"


def plates(text: str, start: int, end: int) -> Iterator[Span]:
    """A plate's province, and a last 挂 or 学, lie just outside the stretch."""
    if found := _PLATE.search(text, max(0, start - 2), min(end + 1, start + 12)):
        yield *found.span(), "PLATE"
