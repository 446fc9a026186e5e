"""Hides the names in a workbook's cells, each of which is read under its column's heading."""

import re

from latticener.files.office import Element, local
from latticener.files.rewriting.edits import headings_after, hidden_value
from latticener.files.rewriting.markup import Markup, write
from latticener.files.word import runs
from latticener.files.workbooks import place_of

_FORMULAS = "{*}f", "{*}definedName", "{*}formula", "{*}formula1", "{*}formula2"
# As in [1]Sheet1!A1. The links to other workbooks are left out, since they hold copies of them.
_OTHER_WORKBOOK = re.compile(r'(?:[^"]|"[^"]*")*?(?<![\w\]\[])\[[1-9]\d*\][^\[\]!]*!')


class Cells:
    def __init__(self, markup: Markup, tables_of_strings: list[Element]) -> None:
        self._markup = markup
        self._shared = [own for root in tables_of_strings for own in root.iterfind("{*}si")]
        self._read: dict[Element, str] = {}  # What each shared string said

    def clean(self, root: Element) -> None:
        """Any part may be given, but the shared strings must come after the sheets."""
        _cut_links(root)
        headings: dict[int, str] = {}
        for row in root.iterfind("{*}sheetData/{*}row"):
            texts, column = {}, -1
            for cell in row.iterfind("{*}c"):
                column = place_of(cell.get("r"))[1] if cell.get("r") else column + 1
                texts[column] = self._clean_cell(cell, headings.get(column, ""))
            headings = headings_after(headings, texts)
        for string in self._shared if local(root.tag) == "sst" else ():
            if string not in self._read:  # What a deleted cell has left behind
                string[:] = [string.makeelement(string.tag.removesuffix("si") + "t")]

    def _clean_cell(self, cell: Element, heading: str) -> str:
        """Returns what it said."""
        kind, value = cell.get("t"), cell.find("{*}v")
        if (inline := cell.find("{*}is")) is not None:
            return self._clean_string(inline, heading)
        if value is None or not (text := value.text) or kind in ("b", "e"):
            return ""
        if kind == "s":
            if (string := self._shared[int(text)]) not in self._read:
                self._read[string] = self._clean_string(string, heading)
            return self._read[string]
        if (new := hidden_value(text, heading, self._markup.hide)) != text:
            cell.set("t", "str")
            value.text = new
            if cell.find("{*}f") is None:
                cell.set("t", "inlineStr")
                value.tag = cell.tag.removesuffix("c") + "t"
                cell.insert(0, inline := cell.makeelement(cell.tag.removesuffix("c") + "is"))
                inline.append(value)
        return text

    def _clean_string(self, string: Element, heading: str) -> str:
        pieces = list(runs(string, ()))
        text = "".join(piece.text for piece in pieces)
        if text in self._markup.columns:
            if (name := self._markup.columns[text]) != text:
                for piece in pieces:
                    write(piece.element, name if piece is pieces[0] else "")
        else:
            self._markup.paragraphs(string, heading)
        return text


def _cut_links(root: Element) -> None:
    """A cell whose formula reads another workbook keeps its value alone."""
    cut = set()
    for formula in list(root.iter(*_FORMULAS)):
        if formula.get("si") in cut or _OTHER_WORKBOOK.match(formula.text or ""):
            cut |= {formula.get("si")} - {None}
            formula.text = "#REF!"
            if local((cell := formula.getparent()).tag) == "c":
                cell.remove(formula)
