"""How the names of people, places and bodies are shortened. Each name here is a key."""

import re
from functools import cache

# What the common corpora call these types.
_KINDS = {
    "PER": "per person name nr 人名 人物 姓名",
    "LOC": "loc location gpe address ns 地名 地点",
    "ORG": "org organization organisation company government nt 机构 机构名 组织 公司",
}

_DOUBLE_SURNAME = (
    "[欧歐][阳陽]|司[马馬徒]|[诸諸]葛|上官|[东東]方|夏侯|皇甫|慕容|令狐|公[孙孫]|尉[迟遲]"
)
_SURNAME = re.compile(f"[小老]?({_DOUBLE_SURNAME}|[^ -~])")
_CHINESE_NAME = re.compile(f"({_DOUBLE_SURNAME}|[^ -~·])([^ -~·]{{1,2}})")
_MASKED = re.compile(r"[某*×]|[^ -~]x+$|^[a-z甲乙丙丁]公司$")

_DIVISION = "省|市|[县縣]|[区區]|特[别別]行政[区區]|(?:.{1,3}族|维吾尔)?自治[区區]"
_ONE_CHARACTER = {
    **{
        name[0]: name for name in ("中国", "美国", "英国", "法国", "德国", "韩国", "日本", "俄罗斯")
    },
    **{"乌": "乌克兰", "朝": "朝鲜", "台": "台湾", "京": "北京", "港": "香港"},
}

_LEGAL_FORM = re.compile(r"\([^()]*\)(?!$)|(?:集[团團]|控股|股份|有限|[责責]任|[总總]?公司){1,6}$")
# 宝钢集团 and 宝钢股份 are two companies.
_OF_FAMILY = re.compile("集[团團]|控股|股份")
_SEAT = (
    "(?:中[国國]|.{2,3}[省市县縣]|北京|上海|天津|重庆|河[北南]|山[东西]|辽宁|吉林|黑龙江|江[苏西]|浙江|安徽"
    "|福建|湖[北南]|广[东西州]|海南|四川|贵州|云南|陕西|甘肃|青海|内蒙古|新疆|西藏|宁夏|深圳|杭州|南京|苏州"
    "|成都|武汉|西安|青岛|宁波|厦门|珠海)"
)
# Words that do not tell a company from its sisters, as 地产 or 音乐 would.
_TRADE = "(?:科技|技[术術]|[实實][业業]|[发發]展|网络|信息|集[团團]|控股)"
_NATIONAL = "(?:中[国國共]|中华人民共和国|[国國]家|全[国國])"
# A name that ends so is whole: 北京大学 is not short for 北京师范大学.
_WHOLE = re.compile("(?:[大中小][学學]|[学學医醫]院|[银銀]行|公司|集[团團]|[队隊报報网網])$")
# What an abbreviation drops after a character: the rest of that word, and words that say little.
_DROPPED = (
    "(?:(?<![省市县区])[^ -~一二三四五六七八九十东西南北男女副分])?"
    "(?:[和与與化]|管理|委?[员員][会會]?|人民(?=法|检|政府)|[银銀](?=行)|(?<=办)公室)*"
)
_ENDING = re.compile("[队隊网網社局厅廳店会會]|[员員][会會]|公室")


@cache
def kind_of(label: str) -> str | None:
    name = label.casefold().removesuffix(".nam")
    return next((kind for kind, names in _KINDS.items() if name in names.split()), None)


def is_partial(name: str, label: str) -> bool:
    """Whether it tells someone apart only within one text, as 张某 and 小王 do."""
    kind = kind_of(label)
    return bool((kind and _MASKED.search(name)) or (kind == "PER" and _SURNAME.fullmatch(name)))


def is_within(short: str, full: str) -> bool:
    """Whether the full name has all the characters of the short one, in order."""
    characters = iter(full)
    return all(character in characters for character in short)


def essence(short: str) -> str:
    """What every fuller name must have of it."""
    return _LEGAL_FORM.sub("", short).lstrip("小老") or short


def may_be_short_for(short: str, full: str, label: str) -> bool:
    """Loosely. A short form that may stand for two names is joined to neither."""
    if len(short) > len(full) or short == full:
        return False
    if kind_of(label) == "ORG" and short in full and full.endswith((short, "有限公司")):
        return True
    return _fits(short, full, label)


def is_short_for(short: str, full: str, label: str) -> bool:
    """A masked name may be anyone's, so it neither joins nor is joined."""
    return not _MASKED.search(short) and not _MASKED.search(full) and _fits(short, full, label)


def _fits(short: str, full: str, label: str) -> bool:
    rule = {"PER": _of_person, "LOC": _of_place, "ORG": _of_body}.get(kind_of(label) or "")
    return bool(rule and rule(short, full))


def _of_person(short: str, full: str) -> object:
    if named := _CHINESE_NAME.fullmatch(full):
        if surname := _SURNAME.fullmatch(short):
            return surname[1] == named[1] and not _SURNAME.fullmatch(full)
        return short == named[2]
    return len(short) > 1 and short in re.split("[· ]", full)


def _of_place(short: str, full: str) -> object:
    if len(short) == 1:
        return _ONE_CHARACTER.get(short) == full
    return full.startswith(short) and re.fullmatch(_DIVISION, full[len(short) :])


def _of_body(short: str, full: str) -> object:
    if len(short) < 2 or "有限" in short:
        return False
    core, full_core = _LEGAL_FORM.sub("", short), _LEGAL_FORM.sub("", full)
    if not set(_OF_FAMILY.findall(short)) <= set(_OF_FAMILY.findall(full)):
        return False
    before, found, after = full_core.partition(core or short)
    if found and full_core != full and re.fullmatch(f"{_SEAT}{{0,2}}", before):
        # A listed company goes by the start of its name, but 中国石油 is not 中国石油化工.
        is_listed = "股份有限" in full and len(core) >= 4 and not re.match("中[国國]", core)
        return is_listed or re.fullmatch(f"{_TRADE}*", after)
    if found and not before:
        return _ENDING.fullmatch(after)
    # 中青旅 and 银保监会 are short already.
    is_short = len(full_core) < 4 or (
        len(full_core) == 4 and len(short) == 3 and not set("国國") & set(full)
    )
    if is_short or not is_within(short, full_core):
        return False
    dropped = "" if _WHOLE.search(short) else _DROPPED
    initials = "".join(re.escape(character) + dropped for character in short)
    return re.fullmatch(f"{_NATIONAL}?{initials}", full_core)
