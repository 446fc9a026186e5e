"""The names of sheets, ranges, columns and bookmarks, and the formulas and fields that use them."""

import re
from collections.abc import Callable

from latticener.files.office import Element, local
from latticener.files.rewriting.edits import (
    IDENTIFIER,
    Hide,
    edited,
    fitted,
    hidden_value,
    may_be_name,
    unused,
)

# What Office calls a thing that the user has not named, as in Sheet1 or Picture 2.
STOCK_NAME = re.compile(
    r"[A-Za-z ]+ \d{1,3}|(?:Sheet|Table|Column|工作表)\d*|(?:_[a-zA-Z]|Normal|KSO|ICV|MSIP_).*"
)

_FORMULA_TOKEN = re.compile(
    r"""(?P<literal>"(?:[^"]|"")*+")|'(?P<sheets>(?:[^']|'')++)'(?=!)|\[@?(?P<column>[^\[\]#]+)\]"""
    r"|#[\w/ ]+[!?]?|[\w.]++\(|(?P<number>\d[\d.]*+(?:E[-+]?\d+)?)(?!\w)|(?P<word>[\w.$]+)"
)
_CELL = re.compile(r"(?:\$?[A-Z]{0,3}\$?\d*|TRUE|FALSE)(?![\w.$!])|_xl")
_SHEET_IN_LITERAL = re.compile(r"""^"#?'?(?P<sheet>[^'"!]+)'?![$A-Z\d:]*"$""")
_FIELD_TOKEN = re.compile(r'^\s*[A-Za-z]+|\\\*\s*\w+|\\\S|"(?P<quoted>[^"]+)"|(?P<word>[^\s"]+)')
_FORMULAS = "{*}f", "{*}definedName", "{*}formula", "{*}formula1", "{*}formula2"
_OTHER_WORKBOOK = re.compile(r'(?:[^"]|"[^"]*")*?(?<![\w\]\[])\[[1-9]\d*\][^\[\]!]*!')  # [1]A!A1
_ESCAPE = re.compile("_x([0-9a-fA-F]{4})_")
_LONGEST_SHEET_NAME, _LONGEST_LITERAL = 31, 255


class References:
    """One for all the parts of a file, so that what refers to a name changes as the name does."""

    def __init__(self, hide: Hide) -> None:
        self._hide = hide
        self._renamed: dict[str, str] = {}
        self._taken: set[str] = set()
        self._bound: dict[str, str] = {}

    def renamed(self, name: str, heading: str = "", guess: bool = True) -> str:
        """It stays legal, and different from all others."""
        if name.lower() not in self._renamed:
            edits = self._hide(name, heading, guess=guess and not STOCK_NAME.fullmatch(name))
            longest = _LONGEST_SHEET_NAME if len(name) <= _LONGEST_SHEET_NAME else 2 * len(name)
            new = unused(edited(name, edits, IDENTIFIER), self._taken, longest) if edits else ""
            self._renamed[name.lower()] = new
            self._taken.add((new or name).lower())
        return self._renamed[name.lower()] or name

    def bind(self, name: str, guess: bool) -> str:
        """Rename a sheet or a table's column. Its heading, and what INDIRECT reads, must agree."""
        self._bound[_unescaped(name)] = new = self.renamed(name, guess=guess)
        return new

    def bound(self, text: str) -> str | None:
        """What a cell must say, if it names a sheet or a column."""
        new = self._bound.get(plain := _unescaped(text))
        return text if new and _unescaped(new) == plain else new

    def in_formula(self, formula: str) -> str:
        return _FORMULA_TOKEN.sub(self._token, formula)

    def in_field(self, code: str) -> str:
        return within(_FIELD_TOKEN, self.renamed, code)

    def _token(self, token: re.Match[str]) -> str:
        if token["literal"] and _SHEET_IN_LITERAL.match(token[0]):
            return within(_SHEET_IN_LITERAL, self.renamed, token[0])
        if token["literal"]:
            text = token[0][1:-1].replace('""', '"')
            new = self.bound(text) or edited(text, self._hide(text))
            return _quoted(fitted(new, _LONGEST_LITERAL), '"')
        if token["sheets"]:
            names = token["sheets"].replace("''", "'").split(":")
            return _quoted(":".join(map(self.renamed, names)), "'")
        if token["number"]:
            new = hidden_value(token[0], "", self._hide)
            return new if new == token[0] else f'"{new}"'
        is_cell = _CELL.match(token.string, token.start())
        if name := token["column"] or (not is_cell and token["word"]):
            guess = not token["column"] or may_be_name(name)
            return token[0].replace(name, self.renamed(name, guess=guess))
        return token[0]


def cut_links(root: Element) -> None:
    """A link to another workbook holds a copy of it, so a cell that reads one keeps its value."""
    cut = set()
    for formula in list(root.iter(*_FORMULAS)):
        if formula.get("si") in cut or _OTHER_WORKBOOK.match(formula.text or ""):
            cut |= {formula.get("si")} - {None}
            formula.text = "#REF!"
            if local((cell := formula.getparent()).tag) == "c":
                cell.remove(formula)


def within(tokens: re.Pattern[str], change: Callable[[str], str], text: str) -> str:
    """Change what the groups of `tokens` match."""

    def changed(token: re.Match[str]) -> str:
        own = token.lastgroup and token[token.lastgroup]
        return token[0].replace(own, change(own), 1) if own else token[0]

    return tokens.sub(changed, text)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)


def _quoted(text: str, mark: str) -> str:
    return mark + text.replace(mark, 2 * mark) + mark
