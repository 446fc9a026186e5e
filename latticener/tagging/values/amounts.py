"""Money and percentages."""

import re
from decimal import Decimal

from latticener import lazy
from latticener.tagging.values.numerals import (
    DIGIT,
    NUMBER,
    number,
    one_or_range,
    parts,
    require,
    written,
)

# 卢比, 比索, 克朗 and 法郎 alone are left out, since several countries have one.
_NAMES = {
    "CNY": "人民币 RMB",
    "USD": "美元 美金 美刀 US$",
    "EUR": "欧元 欧 €",
    "GBP": "英镑 £",
    "JPY": "日元 日币",
    "HKD": "港元 港币 HK$",
    "TWD": "新台币 台币 NT$ NTD",
    "MOP": "澳门元 澳门币",
    "KRW": "韩元 韩币 ₩",
    "AUD": "澳元 澳大利亚元",
    "CAD": "加元 加币 加拿大元",
    "SGD": "新加坡元 新元",
    "NZD": "新西兰元",
    "CHF": "瑞士法郎 瑞郎",
    "RUB": "卢布 俄罗斯卢布",
    "THB": "泰铢",
    "INR": "印度卢比",
    "IDR": "印尼盾",
    "VND": "越南盾",
    "MYR": "林吉特 令吉",
    "BRL": "雷亚尔",
    "SEK": "瑞典克朗",
    "DKK": "丹麦克朗",
    "NOK": "挪威克朗",
}
_CODES = {name: code for code, names in _NAMES.items() for name in [code, *names.split()]}
CURRENCY = "|".join(map(re.escape, sorted(_CODES, key=len, reverse=True)))
_SIGN = "[-+负]?"
_MONEY = lazy.pattern(
    rf"(?P<sign>{_SIGN})(?P<before>{CURRENCY})?(?:\(?[大小]写\)?)?:?(?P<symbol>[$¥])?(?P<minus>-?)"
    rf"(?:(?P<amount>{NUMBER}[KW]?)(?P<unit>{CURRENCY}|[元块$])?)??"
    rf"(?:零?(?P<tenths>{DIGIT}|两)(?:[角毛]|(?<=[元块].)))?"
    rf"(?:[零又]?(?P<cents>{DIGIT}|两|{NUMBER}(?=美分))(?:美?分|(?<=[角毛].)|(?<=[元块]零.)))?"
    rf"钱?[整正]?\(?(?P<after>{CURRENCY})?\)?[整正]?"
)
_SCALED = lazy.pattern(rf"({NUMBER}?)([十百千]?[万亿兆]+|[KW])?")

_PARTS_OF = lazy.pattern(rf"({_SIGN})([十百千]?[百千万])[分份]之({_SIGN})({NUMBER}K?)")
_PER_CENT = {
    "%": "1",
    "‰": "0.1",
    "百分点": "1",
    "点": "1",
    "PCT": "1",
    "基点": "0.01",
    "BP": "0.01",
}
_WITH_UNIT = lazy.pattern(rf"({_SIGN})({NUMBER}?K?)个?({'|'.join(_PER_CENT)})S?")
_TENTHS = lazy.pattern(rf"({NUMBER})成({DIGIT}|半)?")
_DISCOUNT = lazy.pattern(rf"({DIGIT}|两)[点.]?({DIGIT})?折")
_IDIOMS = {"百分百": 100, "百分之百": 100, "半成": 5, "对折": 50, "半折": 50}


def money(text: str) -> str:
    return one_or_range(text, lambda text: _priced(*_money(text)), _money_range)


def _priced(amount: Decimal, currency: str | None) -> str:
    return f"{written(amount)} {currency}" if currency else written(amount)


def _money(text: str) -> tuple[Decimal, str | None]:
    found = parts(_MONEY, text.replace("MILLION", "百万").replace("BILLION", "十亿"))
    change = found["tenths"] or found["cents"]
    require(found["unit"] or bool(found["amount"]) != bool(change))
    amount = _scaled(found["amount"] or "0")
    amount += number(found["tenths"] or "0") / 10 + number(found["cents"] or "0") / 100
    named = {_CODES[name] for name in found.group("before", "unit", "after") if name in _CODES}
    if "美分" in text or (not named and "$" in text):
        named.add("USD")
    elif not named and (found["symbol"] or found["unit"] or change):
        named.add("CNY")
    require(len(named) <= 1)
    return _signed(found["sign"] + found["minus"], amount), next(iter(named), None)


def _scaled(text: str) -> Decimal:
    return number(text.replace("K", "千").replace("W", "万"))


def _money_range(first: str, last: str) -> str:
    (low, own), (high, currency) = _money(first), _money(last)
    require(not own or not currency or own == currency)
    bare, scaled = re.search(f"{NUMBER}$", first), re.search(f"{NUMBER}[KW]?", last)
    if bare and scaled and not re.search("[万亿兆]", first):
        digits, scale = parts(_SCALED, scaled[0]).groups("")
        # 三到五百 may begin at 3 or at 300.
        require(not re.match(".[十百千]", digits) or low >= number(digits[0]))
        if scale and low < number(digits):  # 3-5万元, but not 5000-1万元.
            low *= _scaled(f"1{scale}")
    require(low < high)
    return f"{written(low)}/{_priced(high, currency or own)}"


def percentage(text: str) -> str:
    return one_or_range(text, lambda text: f"{written(_percentage(text))}%", _percentage_range)


def _percentage(text: str) -> Decimal:
    if text in _IDIOMS:
        return Decimal(_IDIOMS[text])
    if found := _PARTS_OF.fullmatch(text):
        return _signed(found[1] + found[3], _scaled(found[4]) * 100 / number(f"1{found[2]}"))
    if found := _TENTHS.fullmatch(text):
        return number(found[1]) * 10 + number((found[2] or "0").replace("半", "5"))
    if found := _DISCOUNT.fullmatch(text):
        require(found[1] + (found[2] or "") != "10")
        return number(found[1]) * 10 + number(found[2] or "0")
    sign, amount, unit = parts(_WITH_UNIT, text).groups()
    return _signed(sign, _scaled(amount) * Decimal(_PER_CENT[unit]))


def _percentage_range(first: str, last: str) -> str:
    if re.fullmatch(_SIGN + NUMBER, first):  # 15-20%
        first += re.sub(f"^{_SIGN}{NUMBER}", "", last)
    elif re.fullmatch(NUMBER, last):  # 百分之五到十
        last = re.sub(f"{NUMBER}$", "", first) + last
    return f"{written(_percentage(first))}%/{written(_percentage(last))}%"


def _signed(sign: str, amount: Decimal) -> Decimal:
    return -amount if sign.strip("+") else amount
