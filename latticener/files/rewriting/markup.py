"""Hides the names in one XML part of a Word or Excel file, wherever it keeps them."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby

from latticener.files.office import Element, local
from latticener.files.rewriting.edits import (
    IDENTIFIER,
    Hide,
    cover,
    edited,
    headings_after,
    hidden_value,
    may_be_name,
    unused,
)
from latticener.files.word import DELETED, INSERTED, runs


def _names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# Elements and attributes that hold a copy of some text, or data that cannot be read.
_REMOVED = _names(
    """object printerSettings externalData svgBlip attachedTemplate saveThroughXslt mailMerge
    docVars dataBinding fldData binData smartTagPr customXmlPr embedRegular embedBold embedItalic
    embedBoldItalic pivotCaches pivotSource externalReferences customProperties xmlColumnPr absPath
    mentions HeadingPairs TitlesOfParts HLinks DigSig @gfxdata @equationxml @initials @userId
    @tableType @queryTableFieldId @connectionId"""
)
# Each place is an element's text, an @attribute of any element, or an element@attribute.
_AUTHORS = _names(
    "author creator lastModifiedBy Manager @author @userName @user @ed person@displayName"
)
_PROSE = _names(
    """text title subject description keywords category contentStatus identifier Company Template
    HyperlinkBase name separator @descr @title @alt @tooltip @display @displayText @string @prompt
    @promptTitle @error @errorTitle @comment @altText @altTextSummary @text @totalsRowLabel
    listItem@value comboBox@lastValue dropDownList@lastValue alias@val tag@val default@val
    listEntry@val helpText@val statusText@val tblCaption@val tblDescription@val filter@val
    customFilter@val inputCells@val item@val"""
)
_IDENTIFIERS = _names(
    """sheet@name definedName@name table@name table@displayName bookmarkStart@name hyperlink@anchor
    docPr@name cNvPr@name property@name customWorkbookView@name protectedRange@name scenario@name
    name@val docPart@val"""
)
_LINKS = _names("@href @src")
_FORMULAS = _names(
    """f formula formula1 formula2 definedName calculatedColumnFormula totalsRowFormula FmlaLink
    FmlaRange @location @textlink @fmlaLink @fmlaRange cfvo@val"""
)
_AS_THEY_ARE = _names("t delText instrText delInstrText Application")
_FONTS = _names("rFonts rFont font altName latin ea cs sym buFont")

_FORMULA_TOKEN = re.compile(
    r"""(?P<literal>"(?:[^"]|"")*+")|'(?P<sheets>(?:[^']|'')++)'(?=!)|\[@?(?P<column>[^\[\]#]+)\]"""
    r"|#[\w/ ]+[!?]?|[\w.]++\(|(?P<number>\d[\d.]*+(?:E[-+]?\d+)?)(?!\w)|(?P<word>[\w.$]+)"
)
_CELL = re.compile(r"(?:\$?[A-Z]{0,3}\$?\d*|TRUE|FALSE)(?![\w.$!])|_xl")
_FIELD_TOKEN = re.compile(r'^\s*[A-Za-z]+|\\\*\s*\w+|\\\S|"(?P<quoted>[^"]+)"|(?P<word>[^\s"]+)')
_PRINTED = re.compile(r'&(?:"[^"]*"|K\w{2}[-+\w]\w{3}|\d+|.)|(?P<text>[^&]+)')
_LITERAL = re.compile(r'"(?P<text>[^"]+)"')
# What Office calls a thing that the user has not named, as in Sheet1 or Picture 2.
_STOCK_NAME = re.compile(
    r"[A-Za-z ]+ \d{1,3}|(?:Sheet|Table|Column|工作表)\d*|(?:_[a-zA-Z]|Normal|KSO|ICV|MSIP_).*"
)
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_LONGEST_SHEET_NAME, _SHORT_CELL = 31, 24


def strip(root: Element) -> None:
    """Take out what cannot be cleaned, and the wrappers that may not be left empty."""
    for element in list(root.iter(*(f"{{*}}{tag}" for tag in _REMOVED))):
        while element is not root and element.getparent() is not None:
            (parent := element.getparent()).remove(element)
            if len(parent) or local(parent.tag) not in ("Choice", "AlternateContent", "ext"):
                break
            element = parent
    for setup in root.iter("{*}pageSetup"):  # Its link leads to a printer's name and settings.
        for key in [key for key in setup.attrib if local(key) == "id"]:
            del setup.attrib[key]


class Markup:
    """One for all the parts of a file, so that what refers to a name changes as the name does."""

    def __init__(self, hide: Hide) -> None:
        self.hide = hide
        self.columns: dict[str, str] = {}  # Of Excel's tables. Their first rows must agree.
        self._renamed: dict[str, str] = {}
        self._taken: set[str] = set()

    def clean(self, root: Element, is_formatting: bool) -> None:
        if local(root.tag) not in ("worksheet", "sst"):  # `Cells` reads those.
            cells = [cell for table in root.iter("{*}tbl") for cell in _short_cells(table)]
            self.paragraphs(root)
            for text, heading in cells:  # A name that its heading reveals is hidden with the rest.
                self.hide(text, heading)
        self._fields(root)
        for element in root.iter():
            tag = local(element.tag)
            if tag in _FONTS or (tag == "name" and local(element.getparent().tag) == "font"):
                continue
            for key, value in element.items():
                if f"@{local(key)}" in _REMOVED:
                    del element.attrib[key]
                elif (new := self._at(element, f"@{local(key)}", value, is_formatting)) != value:
                    element.set(key, new)
            if element.text and element.text.strip():
                element.text = self._at(element, "", element.text, is_formatting)

    def paragraphs(self, root: Element, heading: str = "") -> None:
        """A name may be cut into runs, of which tracked changes show now some and now others."""
        chars: dict[Element, list[str]] = {}
        views = [every := list(runs(root, ()))]
        if next(root.iter(*(f"{{*}}{tag}" for tag in DELETED)), None) is not None:
            views = [list(runs(root, skipped)) for skipped in (INSERTED, DELETED)]
            seen = {run.element for view in views for run in view} - {None}
            # What one reviewer inserted and another deleted is in neither.
            views.append([run for run in every if run.element not in seen])
        for view in views:
            text = "".join(run.text for run in view)
            if edits := self.hide(text, heading, guess=may_be_name(text, heading)):
                own = [char for run in view for char in chars.get(run.element) or run.text]
                unread = iter(cover(own, edits))
                new = {run.element: [next(unread) for _ in run.text] for run in view}
                chars |= {element: own for element, own in new.items() if element is not None}
        for element, own in chars.items():
            write(element, "".join(own))

    def identifier(self, name: str, heading: str = "", guess: bool = True) -> str:
        """Of a sheet, a range or a bookmark. It stays legal, and different from all others."""
        if name.lower() not in self._renamed:
            edits = self.hide(name, heading, guess=guess and not _STOCK_NAME.fullmatch(name))
            longest = _LONGEST_SHEET_NAME if len(name) <= _LONGEST_SHEET_NAME else 2 * len(name)
            new = unused(edited(name, edits, IDENTIFIER), self._taken, longest) if edits else ""
            self._renamed[name.lower()] = new
            self._taken.add((new or name).lower())
        return self._renamed[name.lower()] or name

    def _at(self, element: Element, attribute: str, value: str, is_formatting: bool) -> str:
        """What an attribute should hold, or with none, the element itself."""
        tag = local(element.tag)
        places = set() if is_formatting else {attribute, tag + attribute}
        if places & _AS_THEY_ARE:
            return value
        if places & _AUTHORS and not value.startswith("tc={"):  # That is a thread's id.
            return self._text(value, "author")
        if places & _PROSE:
            guess = not _STOCK_NAME.fullmatch(value)
            return edited(value, self.hide(value, tag if tag == "Company" else "", guess=guess))
        if "tableColumn@name" in places:
            return self.columns.setdefault(value, self.identifier(value, guess=may_be_name(value)))
        if places & _IDENTIFIERS or places & _LINKS:
            return self.identifier(value, "link" if places & _LINKS else "")
        if places & _FORMULAS:
            return _FORMULA_TOKEN.sub(self._in_formula, value)
        if "fldSimple@instr" in places:
            return _within(_FIELD_TOKEN, self.identifier, value)
        if not attribute and tag.endswith(("Header", "Footer")):
            return _within(_PRINTED, self._text, value)
        if "formatCode" in (tag, attribute[1:]):
            return _within(_LITERAL, lambda own: edited(own, self.hide(own, guess=False)), value)
        if not attribute and not is_formatting and (tag in ("v", "pt") or _is_property(element)):
            return self._value(element, value)
        if value.isascii():
            return value
        if not attribute:
            return self._text(value)
        return edited(value, self.hide(value, guess=False), IDENTIFIER)

    def _text(self, text: str, heading: str = "") -> str:
        return edited(text, self.hide(text, heading))

    def _value(self, element: Element, value: str) -> str:
        """Of a chart's point or of a custom property, where it may have to stay a number."""
        parent = element.getparent()
        if local(parent.tag) == "c":  # `Cells` has read it.
            return value
        if value.startswith("eyJ"):  # JSON in Base64, in which WPS keeps the user's account
            return ""
        new = hidden_value(value, parent.get("name", ""), self.hide)
        if new != value and _is_property(element):
            element.tag = element.tag.replace(f"}}{local(element.tag)}", "}lpwstr")
        is_plotted = next(element.iterancestors("{*}numCache", "{*}numLit"), None) is not None
        return "0" if new != value and is_plotted else new

    def _in_formula(self, token: re.Match[str]) -> str:
        if token["literal"]:
            return _quoted(self._text(token[0][1:-1].replace('""', '"')), '"')
        if token["sheets"]:
            names = token["sheets"].replace("''", "'").split(":")
            return _quoted(":".join(map(self.identifier, names)), "'")
        if token["number"]:
            new = hidden_value(token[0], "", self.hide)
            return new if new == token[0] else f'"{new}"'
        is_cell = _CELL.match(token.string, token.start())
        if name := token["column"] or (not is_cell and token["word"]):
            guess = not token["column"] or may_be_name(name)
            return token[0].replace(name, self.identifier(name, guess=guess))
        return token[0]

    def _fields(self, root: Element) -> None:
        """A field's code too may be cut into runs."""
        marks = list(root.iter("{*}fldChar", "{*}instrText", "{*}delInstrText"))
        for tag, group in groupby(marks, lambda mark: local(mark.tag)):
            elements = list(group)
            code = "".join(element.text or "" for element in elements)
            if tag != "fldChar" and (new := _within(_FIELD_TOKEN, self.identifier, code)) != code:
                for element in elements:
                    write(element, new if element is elements[0] else "")


def write(element: Element, text: str) -> None:
    """Change a run, and take away the pinyin or kana that would spell what it said."""
    if text != (element.text or ""):
        element.text = text
        if text != text.strip() and "drawingml" not in element.tag:
            element.set(_SPACE, "preserve")
        for holder in element.iterancestors("{*}ruby", "{*}si", "{*}is"):
            for sound in [*holder.iterfind("{*}rt//{*}t"), *holder.iterfind("{*}rPh/{*}t")]:
                sound.text = ""


def _short_cells(table: Element) -> Iterator[tuple[str, str]]:
    """Of a table in Word, each with its column's heading."""
    headings: dict[int, str] = {}
    for row in table.iterfind("{*}tr"):
        texts = ("".join(run.text for run in runs(cell, DELETED)) for cell in row.iterfind("{*}tc"))
        cells = {n: text.strip() for n, text in enumerate(texts) if len(text) <= _SHORT_CELL}
        yield from ((text, headings[n]) for n, text in cells.items() if n in headings)
        headings = headings_after(headings, cells)


def _is_property(element: Element) -> bool:
    return "docPropsVTypes" in element.tag


def _within(tokens: re.Pattern[str], change: Callable[[str], str], text: str) -> str:
    """Change what the groups of `tokens` match."""

    def changed(token: re.Match[str]) -> str:
        own = token.lastgroup and token[token.lastgroup]
        return token[0].replace(own, change(own)) if own else token[0]

    return tokens.sub(changed, text)


def _quoted(text: str, mark: str) -> str:
    return mark + text.replace(mark, 2 * mark) + mark
