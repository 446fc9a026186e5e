"""Tells what a field of a word list is: a count, a tag or the heading of a column."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from latticener.config.lexicon import Column
from latticener.errors import InputError
from latticener.text.schemes import fold_label

MAX_FREQUENCY = 2**62

IsTag = Callable[[str], bool]
# Takes a line that can be read in two ways, and the `columns` of each.
Question = Callable[[str, str, str], InputError]

# The tags of jieba and Peking University, which HanLP and LTP share for the most part.
PARTS_OF_SPEECH = frozenset(
    """a ad ag an b c d df dg e eng f g h i j k l m mg mq n ng nh ni nl nr nrf nrfg nrt ns nsf nt
    ntc nto ntu nw nx nz o p q r rg rr rz s t tg u ud ug uj ul uv uz v vd vg vi vn vq w x y z zg
    """.split()  # noqa: SIM905
)
_COMMON_TYPES = frozenset(
    """per loc org gpe misc person location organization organisation product brand company
    人名 地名 机构 机构名 组织 组织名""".split()  # noqa: SIM905
)

_NUMBER = re.compile(
    r"\+?(?:(?P<grouped>\d{1,3}(?:[,.'’ \xa0\u202f]\d{3})+)(?:[.,]\d{1,2})?"
    r"|(?P<plain>\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?))"
)
# A heading's last word says what it is: `entity type` is a type, and `word count` a count.
_HEADINGS: dict[Column, str] = {
    "frequency": r"(?:[a-z]*[ _-]?(?:freq|frequency|count|weight)|df|tf|\w{0,4}(?:频|频率|频次|频数"
    r"|次数|权重|頻|頻率|次數))",
    "tag": r"(?:(?:[a-z]+[ _-]?)?(?:tag|type|label|category|class)|pos|part[ _-]of[ _-]speech"
    r"|\w{0,4}(?:词性|类型|类别|分类|标签|詞性|類型|類別|標籤))",
    "word": r"(?:(?:[a-z]+[ _-])?(?:word|term|name|text)s?|keywords?|entity|entry|token|phrase"
    r"|surface|词|词语|词条|词汇|词组|单词|关键词|术语|实体|实体名|\w{0,4}名称|詞|詞語|詞條|詞彙|名稱)",
    "skip": r"(?:id|no\.?|#|index|rank|notes?|comments?|description|source|序号|编号|备注|说明|来源"
    r"|拼音|序號|備註)",
}
_HEADING = re.compile(
    "(?:{})(?: ?[(（].*[)）])?".format(
        "|".join(f"(?P<{column}>{pattern})" for column, pattern in _HEADINGS.items())
    ),
    re.IGNORECASE,
)


class Fields(NamedTuple):
    """An entry as it is written."""

    word: str
    frequency: str = ""
    tag: str = ""


def frequency_of(field: str) -> int | None:
    """Read a count as people and spreadsheets write it: `1,200`, `12.0` or `1.2E+06`."""
    if field.isdecimal() and len(field) < 19:
        return int(field)
    number = _NUMBER.fullmatch(field)
    if not number:
        return None
    digits = re.sub(r"\D", "", number["grouped"] or "") or number["plain"].replace(",", ".")
    return round(min(float(digits), MAX_FREQUENCY))


def is_number(field: str) -> bool:
    return frequency_of(field) is not None


def column_headed(field: str) -> Column | None:
    """The column that a header's field announces."""
    heading = _HEADING.fullmatch(field) if len(field) < 40 else None
    return next((column for column in _HEADINGS if heading and heading[column]), None)


def known_tags(entity_types: Collection[str]) -> IsTag:
    """A test for what is surely a tag: a part of speech, or an entity type in any letter case."""
    types = _COMMON_TYPES | set(map(fold_label, entity_types))
    return lambda field: field in PARTS_OF_SPEECH or fold_label(field) in types
