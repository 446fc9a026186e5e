"""A Word or Excel file as what it is: a zip of XML parts that refer to each other."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from urllib.parse import unquote

from latticener.errors import InputError, import_extra
from latticener.files import AnyPath, display_name, open_bytes

Element = Any  # Of lxml, which keeps the prefixes of namespaces. Office relies on them.

MAX_UNPACKED_BYTES = 2**31
# For the parts that are parsed, which take about 250 bytes of memory a tag.
MAX_XML_BYTES, MAX_TAGS = 2**28, 8_000_000

OLD_CONTAINER = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, LookupError, SyntaxError, NotImplementedError


class Link(NamedTuple):
    """From one part to another, or with no `part`, to something outside the file."""

    kind: str
    part: str | None
    element: Element


class Package:
    """Parts are named in lower case, since their case does not count."""

    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self.archive, self.name = archive, name
        self.parts = {own.filename.replace("\\", "/").lower(): own for own in archive.infolist()}
        self._etree = import_extra("lxml.etree", "office")
        self._bytes = self._tags = 0
        self._check(sum(own.file_size for own in archive.infolist()), MAX_UNPACKED_BYTES, "bytes")

    def find(self, name: str) -> str | None:
        name = posixpath.normpath(name.replace("\\", "/")).lstrip("/").lower()
        return next((own for own in (name, unquote(name)) if own in self.parts), None)

    def read(self, part: str) -> bytes:
        return self.archive.read(self.parts[part])

    def parse(self, part: str) -> Element:
        self._bytes += self.parts[part].file_size
        self._check(self._bytes, MAX_XML_BYTES, "bytes of XML")
        content = self.read(part)
        self._tags += content.count(b"<")
        self._check(self._tags, MAX_TAGS, "XML tags")
        is_loose = part.endswith(".vml")  # Excel leaves <br> open there.
        parser = self._etree.XMLParser(
            resolve_entities=False, remove_comments=True, remove_pis=True, recover=is_loose
        )
        root = self._etree.fromstring(content, parser)
        if root is None or root.getroottree().docinfo.doctype:
            raise SyntaxError(f"{part} is empty, or has a DOCTYPE")
        return root

    def serialised(self, root: Element) -> bytes:
        return self._etree.tostring(root, encoding="UTF-8", standalone=True)

    def links(self, part: str) -> list[Link]:
        """Those that lead from a part, or with "", from the file itself."""
        links = []
        for own in self.parse(links_part(part)) if links_part(part) in self.parts else ():
            found = self.find(posixpath.join(posixpath.dirname(part), own.get("Target", "")))
            links.append(Link(own.get("Type", "").rpartition("/")[2], found, own))
        return links

    def main_part(self) -> str:
        return {link.kind: link.part for link in self.links("") if link.part}["officeDocument"]

    def _check(self, amount: int, limit: int, unit: str) -> None:
        if amount > limit:
            cause = f"the file unpacks to over the limit of {limit:,} {unit}"
            raise InputError(cause, "Split it, or save it as text or CSV", path=self.name)


@contextmanager
def open_package(path: AnyPath, suffix: str, content: bytes | None = None) -> Iterator[Package]:
    """`suffix` is what the file should have been saved as, for the messages."""
    name = display_name(path)
    if content is None:
        with open_bytes(path) as stream:
            content = stream.read()
    if content.startswith(OLD_CONTAINER):
        if _ENCRYPTED in content:
            raise InputError("the file has a password", "Save a copy without it", path=name)
        cause = f"this is Office's old {suffix[:-1]} format"
        raise InputError(cause, f"Open it, and save it as {suffix}", path=name)
    try:
        yield Package(zipfile.ZipFile(io.BytesIO(content)), name)
    except _DAMAGE as error:
        cause = f"the file is damaged, or is no {suffix} file ({error})"
        raise InputError(cause, f"Open it, and save it as {suffix}", path=name) from error


def links_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def local(name: str) -> str:
    """A tag or an attribute without its namespace, of which each has a strict and a usual one."""
    return name.rpartition("}")[2]
