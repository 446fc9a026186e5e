"""Hides the names in a workbook's cells, each of which is read under its heading."""

from latticener.files.office import Element, local
from latticener.files.rewriting.edits import fitted, hidden_value
from latticener.files.rewriting.headings import Headings, announced_by
from latticener.files.rewriting.markup import Markup, write
from latticener.files.sheets import MAX_CELL
from latticener.files.word import runs, text_of
from latticener.files.workbooks import place_of


class Cells:
    def __init__(self, markup: Markup, tables_of_strings: list[Element]) -> None:
        self._markup = markup
        self._shared = [own for root in tables_of_strings for own in root.iterfind("{*}si")]
        self._texts = list(map(text_of, self._shared))
        self._cleaned: set[int] = set()

    def clean(self, root: Element) -> None:
        """Any part may be given, but the shared strings must come after the sheets."""
        headings = Headings()
        for row in root.iterfind("{*}sheetData/{*}row"):
            cells = {
                place_of(cell.get("r"))[1] if cell.get("r") else at: cell
                for at, cell in enumerate(row.iterfind("{*}c"))
                if len(cell)
            }
            texts = {column: self._text(cell) for column, cell in cells.items()}
            for column, heading in headings.of(texts).items():
                if texts[column]:
                    self._clean_cell(cells[column], texts[column], heading)
        for number, string in enumerate(self._shared if local(root.tag) == "sst" else ()):
            if number not in self._cleaned and self._texts[number]:  # A deleted cell has left it.
                string[:] = [string.makeelement(string.tag.removesuffix("si") + "t")]

    def _text(self, cell: Element) -> str:
        if (inline := cell.find("{*}is")) is not None:
            return text_of(inline)
        kind, value = cell.get("t"), cell.findtext("{*}v", "")
        return (
            self._texts[int(value)] if value and kind == "s" else value * (kind not in ("b", "e"))
        )

    def _clean_cell(self, cell: Element, text: str, heading: str) -> None:
        markup, value = self._markup, cell.find("{*}v")
        if (inline := cell.find("{*}is")) is not None:
            self._clean_string(inline, text, heading)
        elif cell.get("t") == "s":
            if (number := int(value.text)) not in self._cleaned:
                self._cleaned.add(number)
                self._clean_string(self._shared[number], text, heading)
            elif announced_by(heading):  # What this reveals is hidden in the first cell too.
                markup.hide(text, heading, is_copied=False)
        elif (new := hidden_value(text, heading, markup.hide)) != text:
            cell.set("t", "str")
            value.text = fitted(new, MAX_CELL)
            if cell.find("{*}f") is None:
                cell.set("t", "inlineStr")
                value.tag = cell.tag.removesuffix("c") + "t"
                cell.insert(0, inline := cell.makeelement(cell.tag.removesuffix("c") + "is"))
                inline.append(value)

    def _clean_string(self, string: Element, text: str, heading: str) -> None:
        markup = self._markup
        if (name := markup.references.bound(text)) is None:
            markup.paragraphs(string, heading)
        else:
            markup.hide(text, heading, guess=bool(heading), is_copied=False)
        if (new := fitted(name or text_of(string), MAX_CELL)) != text_of(string):
            for number, run in enumerate(runs(string, ())):
                write(run.element, "" if number else new)
