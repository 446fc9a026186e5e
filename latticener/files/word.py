"""The text of a Word file, which keeps it in runs, in tables and in several parts."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from latticener.errors import InputError
from latticener.files import AnyPath
from latticener.files.office import Element, Package, local, open_package

DELETED, INSERTED = {"del", "moveFrom"}, {"ins", "moveTo"}
STORIES = "header", "footer", "footnotes", "endnotes", "comments", "diagramData"

_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NO_TEXT = {"pPr", "rPr", "sdtPr", "rt", "rPh"}  # Formatting, with its tab stops, and pinyin


class Run(NamedTuple):
    """Some text, and the element that holds it. A tab or the end of a line has none."""

    text: str
    element: Element | None = None


def word_text(path: AnyPath, content: bytes | None = None) -> str:
    """The body, and then headers, footers, notes, comments and diagrams, with changes accepted."""
    with open_package(path, ".docx", content) as package:
        links = package.links(main := package.main_part())
        parts = [link.part for kind in STORIES for link in links if link.kind == kind and link.part]
        roots = [document_of(package, main), *map(package.parse, parts)]
    texts = map(text_of, roots)  # Each section may repeat a header.
    return "\n".join(dict.fromkeys(text.strip("\n") for text in texts if text.strip()))


def text_of(root: Element) -> str:
    """Without the second copy that a text box has to fall back on."""
    return "".join(run.text for run in runs(root, {*DELETED, "Fallback"}))


def document_of(package: Package, part: str) -> Element:
    root = package.parse(part)
    if local(root.tag) != "document":
        raise InputError("this is no Word file", "Give it its own suffix", path=package.name)
    if root.find(".//{*}altChunk") is not None:
        cause = "some of the text is in another format inside the file"
        raise InputError(cause, "Open it in Word, and save it again", path=package.name)
    return root


def runs(root: Element, skipped: Container[str]) -> Iterator[Run]:
    """In reading order, but for `skipped` tags. A text box follows the paragraph that holds it."""
    boxes: list[Element] = []

    def inside(parent: Element) -> Iterator[Run]:
        for element in parent:
            match tag := local(element.tag):
                case _ if tag in skipped or tag in _NO_TEXT:
                    pass
                case "t" | "delText" if not len(element):
                    yield Run(element.text or "", element)
                case "txbxContent":
                    boxes.append(element)
                case "p" | "text":  # The second is a comment in Excel.
                    yield from (*inside(element), Run("\n"))
                    while boxes:
                        yield from runs(boxes.pop(0), skipped)
                case "tc" | "tr":  # The last paragraph or cell loses its own end.
                    yield from (*[*inside(element)][:-1], Run("\t" if tag == "tc" else "\n"))
                case _:
                    yield from [Run(_MARKS[tag])] if tag in _MARKS else inside(element)

    return inside(root)
