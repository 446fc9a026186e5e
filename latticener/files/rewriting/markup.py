"""Hides the names in one XML part of a Word or Excel file, wherever it keeps them."""

import re
from itertools import groupby

from latticener.files.office import Element, local
from latticener.files.rewriting.edits import (
    IDENTIFIER,
    Hide,
    cover,
    edited,
    fitted,
    hidden_value,
    may_be_name,
)
from latticener.files.rewriting.headings import Headings
from latticener.files.rewriting.references import STOCK_NAME, References, within
from latticener.files.word import DELETED, INSERTED, runs, text_of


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
    """definedName@name table@name table@displayName bookmarkStart@name hyperlink@anchor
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

# Any other such place holds at least 255 characters.
_SHORT = {
    "@promptTitle": 32,
    "@errorTitle": 32,
    "alias@val": 64,
    "tag@val": 64,
    "statusText@val": 140,
}

_PRINTED = re.compile(r'&(?:"[^"]*"|K\w{2}[-+\w]\w{3}|\d+|.)|(?P<text>[^&]+)')
_LITERAL = re.compile(r'"(?P<text>[^"]+)"')
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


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
    def __init__(self, hide: Hide) -> None:
        self.hide, self.references = hide, References(hide)

    def clean(self, root: Element, is_formatting: bool) -> None:
        if local(root.tag) not in ("worksheet", "sst"):  # `Cells` reads those.
            for table in root.iter("{*}tbl"):
                headings = Headings()
                for row in table.iterfind("{*}tr"):
                    headings.reveal(map(text_of, row.iterfind("{*}tc")), self.hide)
            self.paragraphs(root)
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

    def _at(self, element: Element, attribute: str, value: str, is_formatting: bool) -> str:
        """What an attribute should hold, or with none, the element itself."""
        tag = local(element.tag)
        places = set() if is_formatting else {attribute, tag + attribute}
        if places & _AS_THEY_ARE:
            return value
        if places & _AUTHORS and not value.startswith("tc={"):  # That is a thread's id.
            return self._text(value, "author")
        if places & _PROSE:
            heading, guess = tag * (tag == "Company"), not STOCK_NAME.fullmatch(value)
            longest = min(_SHORT.get(place, 255) for place in places)
            new = edited(value, self.hide(value, heading, guess=guess))
            return fitted(new, longest) if len(value) <= longest else new
        if places & {"sheet@name", "tableColumn@name"}:
            return self.references.bind(value, guess=tag == "sheet" or may_be_name(value))
        if places & _IDENTIFIERS or places & _LINKS:
            return self.references.renamed(value, "link" if places & _LINKS else "")
        if places & _FORMULAS:
            return self.references.in_formula(value)
        if "fldSimple@instr" in places:
            return self.references.in_field(value)
        if not attribute and tag.endswith(("Header", "Footer")):
            return fitted(within(_PRINTED, self._text, value), 255)
        if "formatCode" in (tag, attribute[1:]):
            return within(_LITERAL, lambda own: edited(own, self.hide(own, guess=False)), value)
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

    def _fields(self, root: Element) -> None:
        """A field's code too may be cut into runs."""
        marks = list(root.iter("{*}fldChar", "{*}instrText", "{*}delInstrText"))
        for tag, group in groupby(marks, lambda mark: local(mark.tag)):
            elements = list(group)
            code = "".join(element.text or "" for element in elements)
            if tag != "fldChar" and (new := self.references.in_field(code)) != code:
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


def _is_property(element: Element) -> bool:
    return "docPropsVTypes" in element.tag
