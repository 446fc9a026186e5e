"""Copies of users' files with some spans hidden. What to hide is asked of a `Hide`."""

import codecs
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from latticener.files import decoded, display_name, open_bytes
from latticener.files.office import open_package
from latticener.files.prose import read_prose
from latticener.files.rewriting.edits import Hide
from latticener.files.rewriting.package import rewrite_package
from latticener.files.rewriting.text import rewrite_json, rewrite_table, rewrite_text

COPIED_AS_TEXT = "pdf", "html"


class Original(NamedTuple):
    """`kind` is one of the values of `--format`."""

    path: Path
    kind: str
    encoding: str | None = None

    def rewrite(self, hide: Hide, write: Callable[[bytes], object]) -> Counter[str]:
        """Returns how many pictures the copy has, and how many of each thing were left out."""
        if self.kind in ("docx", "xlsx"):
            with open_package(self.path, f".{self.kind}") as package:
                content, counts = rewrite_package(package, hide, is_word=self.kind == "docx")
            write(content)
            return counts
        if self.kind not in COPIED_AS_TEXT:
            self._stream(hide, write)
            return Counter()
        text, _, unread = read_prose(self.path, self.encoding)
        if unread:  # Whoever gets the copy has not seen the summary.
            write(f"[Scanned pages left out: {', '.join(map(str, unread))}]\n\n".encode())
        for passage in rewrite_text(text.splitlines(keepends=True), hide):
            write(passage.encode(errors="replace"))
        return +Counter({"scanned pages": len(unread)})

    def _stream(self, hide: Hide, write: Callable[[bytes], object]) -> None:
        with open_bytes(self.path, progress=True) as stream:
            codec, mark = _as_written(stream.peek(), self.encoding)
            lines = decoded(stream, self.path, self.encoding, newline="")
            if self.kind in ("csv", "tsv"):
                passages = rewrite_table(lines, hide, "," if self.kind == "csv" else "\t")
            elif self.kind == "json":
                passages = rewrite_json(lines, hide, display_name(self.path))
            else:
                passages = rewrite_text(lines, hide)
            write(mark)
            for passage in passages:
                write(passage.encode(codec, "backslashreplace"))


def _as_written(head: bytes, encoding: str | None) -> tuple[str, bytes]:
    """A codec that adds no byte-order mark, and the mark with which the file opens, if any."""
    name = codecs.lookup(encoding or "utf-8").name.removesuffix("-sig")
    orders = [f"{name}-le", f"{name}-be"] if name in ("utf-16", "utf-32") else [name]
    marks = [(own, "\ufeff".encode(own, "ignore")) for own in orders]
    return next((own for own in marks if head.startswith(own[1])), (orders[0], b""))
