"""The headings of tables and the labels of forms, some of which say what their cells hold."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from latticener.files.rewriting.edits import Hide
from latticener.files.tables import MOST_TITLES

# The words with which such a heading ends, by the type that it announces.
ANNOUNCING = {
    "PER": "姓名|名字|曾用名|(?P<role>(?:联系|聯絡|负责|经办|[收寄][件货]|申请|当事|制表)人)"
    "|^(?:full|real|contact|customer|sender)?name",
    "LOC": "[住地]址|^address",
    "PHONE": "[电電][话話]|手[机機]|[传傳]真|联系方式|phone|mobile|^tel|^fax",
    "ID_CARD": "身[份分][证證]字?|身份(?=号)|证件|[护護]照|idcard|^id(?=no|number)|passport",
    "BANK_CARD": "卡[号號]|银行卡|[账帐帳][号號户]",
    "CREDIT_CODE": "信用代码|税号|纳税人识别号",
    "ACCOUNT": "微信|qq|wxid|wechat",
}
LONGEST_HEADING = 24

_HEADINGS = {
    label: re.compile(rf"(?:{words})(?:编?[号號][码碼]?|number|no|id)?\d?$")
    for label, words in ANNOUNCING.items()
}
# Notes in brackets, marks, and the English after the Chinese
_TRIMMINGS = re.compile(r"[(（].*?[)）]|[\W_]|(?<=[名话机号址人])[ \n/][a-z .]+$")
_LONG_NUMBER = re.compile(r"(?:\d[ -]?){5}")

Row = dict[int, str]


def announced_by(heading: str) -> str:
    """The type of what stands under or beside it, if it tells."""
    return _announcement(heading)[0] if len(heading) <= LONGEST_HEADING else ""


@lru_cache(maxsize=4096)
def _announcement(heading: str) -> tuple[str, bool]:
    """And whether it is a role."""
    bare = _TRIMMINGS.sub("", heading.lower())
    found = ((label, pattern.search(bare)) for label, pattern in _HEADINGS.items())
    return next(((label, bool(own.lastgroup)) for label, own in found if own), ("", False))


def _is_firm(label: str) -> bool:
    """A role, such as 负责人, may as well be what a cell holds."""
    return not _announcement(label)[1]


def _is_prompt(cell: str) -> bool:
    return cell.rstrip().endswith(("：", ":"))


class Headings:
    """Of one table, which may have titles above it, a header of two rows, or others below it."""

    def __init__(self) -> None:
        self._above: Row = {}
        self._rows = 0

    def of(self, row: Row) -> Row:
        """The heading of each cell of the next row, by its column."""
        filled = {column: cell for column, cell in row.items() if cell.strip()}
        labels = {column: cell for column, cell in filled.items() if announced_by(cell)}
        headings = dict.fromkeys(row, "")
        if self._is_header(filled, labels):
            self._above |= filled
            return headings
        headings |= {n: self._above.get(n, "") for n in filled if n not in labels}
        for (left, label), (column, cell) in pairwise(filled.items()):  # As in a form
            if left in labels and (
                _is_prompt(label) or (_is_firm(label) and _LONG_NUMBER.search(cell))
            ):
                headings[column] = label
        if len(filled) > 1.5 * len(self._above):  # What came before was a title.
            self._above = {
                n: own for n, own in filled.items() if not _is_prompt(own)
            } | self._told()
        self._rows += 1
        return headings

    def _told(self) -> Row:
        return {column: cell for column, cell in self._above.items() if announced_by(cell)}

    def _is_header(self, filled: Row, labels: Row) -> bool:
        """Among data, 修改地址 may be a message, so a header there must be plainer."""
        if all(map(_is_prompt, labels.values())) or any(map(_LONG_NUMBER.search, filled.values())):
            return False
        has_names = any(announced_by(own) == "PER" and _is_firm(own) for own in labels.values())
        if len(labels) > 1:
            return has_names or not self._told()
        return has_names and self._rows <= MOST_TITLES

    def reveal(self, cells: Iterable[str], hide: Hide) -> None:
        """For a table inside a text: what is found here is hidden wherever the text has it."""
        row = dict(enumerate(map(str.strip, cells)))
        for column, heading in self.of(row).items():
            if announced_by(heading) or (heading and len(row[column]) <= LONGEST_HEADING):
                hide(row[column], heading, is_copied=False)
