"""Other ways to write a Simplified character, each of them one character too."""

import unicodedata
from functools import cache

_IDEOGRAPHS = range(0x3400, 0xA000), range(0x20000, 0x323B0)
# Kangxi radicals and compatibility ideographs, which text from a PDF is full of.
_COMPATIBLE = (*range(0x2F00, 0x2FD6), *range(0xF900, 0xFB00), *range(0x2F800, 0x2FA1E))
# The other radicals that look like a whole character, by Unicode's Equivalent_Unified_Ideograph.
_RADICALS = zip(
    "⺁⺄⺊⺎⺐⺒⺓⺛⺜⺝⺟⺠⺧⺩⺬⺶⺼⻁⻄⻅⻆⻉⻋⻑⻓⻔⻗⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⻳",
    "厂乙卜兀尢巳幺旡日月母民牛王示羊肉虎西见角贝车長长门雨青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟",
    strict=True,
)


@cache
def known_variants() -> str:
    """Each variant, followed by its plain form. No plain form is itself a variant."""
    plain = _simplified("hk2s") | _simplified("tw2s")
    # What Taiwan and Hong Kong alone write otherwise must not displace a character in daily use.
    plain = {char: own for char, own in plain.items() if not char.encode("gb2312", "ignore")}
    plain |= _simplified("t2s") | dict(_RADICALS)
    plain |= {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in _COMPATIBLE}
    pairs = []
    for variant in sorted(plain):
        chain = [variant]
        while (following := plain.get(chain[-1], variant)) not in chain:
            chain.append(following)
        pairs += [variant, chain[-1]] if chain[1:] else []
    return "".join(pairs)


def _simplified(conversion: str) -> dict[str, str]:
    """The characters that one of OpenCC's conversions changes, when each stands alone."""
    from opencc import OpenCC

    chars = [chr(code) for block in _IDEOGRAPHS for code in block]
    converted = OpenCC(conversion).convert("\n".join(chars)).split("\n")
    return {char: own for char, own in zip(chars, converted, strict=True) if own != char}
