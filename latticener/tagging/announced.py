"""What a heading or a label says is a name or a number, whatever a model or a check digit says."""

import re
from collections.abc import Iterator

from latticener.document import Entity
from latticener.files.rewriting.headings import ANNOUNCING, announced_by

_HAN = "\u3400-\u9fff"
_NAME = rf"(?<![{_HAN}（(])[{_HAN}](?:[ \u3000]*[{_HAN}]){{1,2}}(?![{_HAN}])"
_NUMBER = (
    r"(?<![\dA-Za-z.])(?=(?:[A-Z ()（）+-]{0,3}\d){7})[+(（]?[A-Z]{0,2}\d[\dA-Z]*+"
    r"(?:[ )）-]{1,2}\d[\dA-Z]*+){0,5}+x?(?![元万]|\.\d)"
)
_SHAPES = {
    **dict.fromkeys(ANNOUNCING, _NUMBER),
    "PER": _NAME,
    "LOC": rf"^(?=.*[{_HAN}])(?=.*\d).{{5,80}}$",  # A model may leave the number of the flat.
    "ACCOUNT": r"(?<![A-Za-z\d@./_-])[A-Za-z\d][A-Za-z\d_-]{4,}+(?![@.:])",
}
_ANY = r"^\S.{,80}$"
# By a whole heading. The first three are what a Word or Excel file's own fields are asked under.
_FIELDS = {
    "author": ("PER", _ANY),
    "company": ("ORG", _ANY),
    "link": ("URL", r"^.*[/\\:.].*$"),
    **dict.fromkeys(["昵称", "nickname"], ("PER", _ANY)),
    **dict.fromkeys(
        ["发送者", "发送人", "sender"], ("PER", f"^(?=.*[{_HAN}]).{{1,40}}$")
    ),  # Not user
}
_ANYWHERE = {
    "URL": re.compile(r"^\s*((?:file:|[A-Z]:[/\\]|\\\\|/Users/)[^\n，。]*)$"),  # It names its user.
    # One wrong digit spoils the check, and so does Excel's rounding, but the rest still tells.
    "ID_CARD": re.compile(
        r"(?<![\d.])([1-8]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d{4}[\dXx])(?!\d)"
    ),
}
# In running text, as in 账号：121907654310801
_JOINT = r"编?[号號][码碼]?[:： \t\u3000|*是为]*+|(?<=号)|[ *]*+[:：\t|][ \t\u3000*]*+"
_AFTER_WORDS = {
    label: re.compile(f"(?i:{words})(?:{_JOINT})({_SHAPES[label]})")
    for label, words in ANNOUNCING.items()
    if label not in ("PER", "LOC")
} | {"PER": re.compile(rf"姓[ \u3000]*名[:：][ \t\u3000]*([{_HAN}]{{2,3}})(?![{_HAN}:：])")}

LABELS = *ANNOUNCING, "ORG", "URL"


def announced(text: str, heading: str) -> Iterator[Entity]:
    kind, shift = announced_by(heading), len(text) - len(text.lstrip())
    label, shape = _FIELDS.get(heading.lower()) or (kind, _SHAPES.get(kind))
    for found in re.finditer(shape, text.strip()) if shape else ():
        yield Entity(shift + found.start(), shift + found.end(), label, found[0], 1.0)
    for label, pattern in *_AFTER_WORDS.items(), *_ANYWHERE.items():
        yield from (Entity(*own.span(1), label, own[1], 1.0) for own in pattern.finditer(text))
