"""The copy of a Word or Excel file. It holds only parts of the kinds that are known here."""

import io
import posixpath
import re
import zipfile
from collections import Counter
from typing import Any

from latticener.errors import InputError
from latticener.files.office import Element, Link, Package, links_part
from latticener.files.rewriting.edits import Hide
from latticener.files.rewriting.markup import Markup, strip
from latticener.files.rewriting.references import cut_links
from latticener.files.rewriting.sheets import Cells
from latticener.files.word import STORIES, document_of

PICTURES = "pictures"

# By the kind of link that leads to them, in the order in which they are cleaned.
_CLEANED = (
    *("officeDocument", "table", "worksheet", "sharedStrings", "chartsheet", *STORIES),
    *"""threadedComment person commentsExtended commentsIds commentsExtensible glossaryDocument
    drawing vmlDrawing diagramDrawing chart chartEx chartUserShapes cellImage ctrlProp settings
    webSettings sheetMetadata featurePropertyBag core-properties extended-properties
    extendedProperties custom-properties customProperties""".split(),  # noqa: SIM905
)
_FORMATTING = """styles stylesWithEffects numbering fontTable theme themeOverride chartStyle
    chartColorStyle diagramLayout diagramQuickStyle diagramColors""".split()  # noqa: SIM905
_PICTURES = "image", "hdphoto"
# What users call the parts that are left out. With no name, there is nothing to tell them.
_NAMES = {
    **dict.fromkeys(("oleObject", "package"), "embedded objects"),
    **dict.fromkeys(
        ("calcChain", "image", "people", "printerSettings", "pivotCacheDefinition"), ""
    ),
    "control": "ActiveX controls",
    "customXml": "custom XML",
    "externalLink": "links to other workbooks",
    "font": "embedded fonts",
    "pivotTable": "pivot tables",
    "rdRichValue": "pictures or linked data inside cells",
    "slicerCache": "slicers",
    "thumbnail": "thumbnails",
    "vbaProject": "macros",
}
_TYPES = "[content_types].xml"
_IDS = "//@*[contains(namespace-uri(), '/relationships') or local-name() = 'relid']"
_PLAIN_NAME = re.compile(r"(?:image|hdphoto|[0-9a-f]{16,})\d{0,5}\.\w+")


def rewrite_package(package: Package, hide: Hide, is_word: bool) -> tuple[bytes, Counter[str]]:
    """The copy, and how many pictures it has and how many of each thing were left out."""
    copy = _Copy(package, Markup(hide))
    if is_word:
        copy.roots[package.main_part()] = document_of(package, package.main_part())
    copy.follow("")
    cells, order = Cells(copy.markup, copy.of_kind("sharedStrings")), (*_CLEANED, *_FORMATTING)
    for kind in order:
        for root in copy.of_kind(kind):
            cut_links(root)
            cells.clean(root)
            copy.markup.clean(root, is_formatting=kind in _FORMATTING)
    for link in copy.outside:
        link.set("Target", copy.markup.references.renamed(link.get("Target", ""), "link"))
    return copy.zipped(), copy.counts


class _Copy:
    def __init__(self, package: Package, markup: Markup) -> None:
        self.package, self.markup, self.counts = package, markup, Counter[str]()
        self.kinds: dict[str, str] = {}
        self.roots: dict[str, Element] = {}
        self.pictures: dict[str, str] = {}  # Each one's name in the copy
        self.outside: list[Element] = []

    def of_kind(self, kind: str) -> list[Element]:
        return [self.roots[part] for part, own in self.kinds.items() if own == kind]

    def follow(self, part: str) -> None:
        """Take in all that may be kept of what this part leads to."""
        links, used = self.package.links(part), set[str]()
        if part:
            if part not in self.roots:
                self.roots[part] = self.package.parse(part)
            strip(self.roots[part])
            used = set(self.roots[part].xpath(_IDS, smart_strings=False)) if links else used
        if links:
            self.roots[links_part(part)] = listing = links[0].element.getparent()
            listing[:] = [
                own.element for own in links if self._keeps(own, own.element.get("Id") in used)
            ]

    def _keeps(self, link: Link, is_used: bool) -> bool:
        kind, part, element = link
        if part and (kind in _CLEANED or kind in _FORMATTING):
            if part not in self.kinds:
                self.kinds[part] = kind
                self.follow(part)
        elif part and kind in _PICTURES and is_used:
            self._take_picture(part, element)
        elif kind == "rdRichValue" or (part and is_used):  # The file would not open without it.
            cause = (
                f"it holds {_NAMES.get(kind) or f'{kind} parts'}, which cannot be cleaned ({part})"
            )
            raise InputError(cause, "Delete those, and save the file again", path=self.package.name)
        elif is_used:
            self.outside.append(element)
        else:
            if name := part and _NAMES.get(kind, f"{kind} parts"):
                self.counts[name] += 1
            return False
        return True

    def _take_picture(self, part: str, link: Element) -> None:
        if part not in self.pictures:
            self.counts[PICTURES] += 1
            self.pictures[part] = self.package.parts[part].filename
            if not _PLAIN_NAME.fullmatch(posixpath.basename(part)):  # It may be 张伟.png.
                self.pictures[part] = (
                    f"media/picture{len(self.pictures)}{posixpath.splitext(part)[1]}"
                )
        if self.pictures[part] != self.package.parts[part].filename:
            link.set("Target", f"/{self.pictures[part]}")

    def zipped(self) -> bytes:
        package, content = self.package, io.BytesIO()
        roots: dict[str, Any] = {_TYPES: package.parse(_TYPES)} | self.roots
        names = {part: package.parts[part].filename for part in roots} | self.pictures
        for entry in roots[_TYPES].findall("{*}Override"):
            if part := names.get(package.find(entry.get("PartName", "")) or ""):
                entry.set("PartName", f"/{part}")
            else:
                roots[_TYPES].remove(entry)
        with zipfile.ZipFile(content, "w") as archive:
            for part, name in names.items():
                own = package.serialised(roots[part]) if part in roots else package.read(part)
                archive.writestr(zipfile.ZipInfo(name), own, zipfile.ZIP_DEFLATED)
        return content.getvalue()
