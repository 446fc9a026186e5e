"""brat's standoff format: each `.ann` file holds the spans of the `.txt` file beside it."""

import re
from codecs import BOM_UTF8
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from latticener.data.formats.offsets import RawDocument, RawSpan, place_spans
from latticener.data.source import Source, quoted
from latticener.errors import InputError
from latticener.files import open_bytes, read_lines, read_text
from latticener.files.flaws import Flaw
from latticener.files.folders import files_under, natural_order

_FRAGMENT = r"[0-9]{1,12} +[0-9]{1,12}"
_TEXT_BOUND = re.compile(
    rf"T\S*+\s++(?P<label>\S++)\s++(?P<fragments>{_FRAGMENT}(?: ?; ?{_FRAGMENT})*)"
    r"(?:[\t ](?P<surface>.*))?"
)
# Relations, events, attributes, modifiers, normalisations, equivalences and notes.
_OTHER_KINDS = re.compile(r"[REAMN]\S*+\s|[*#]")
_SUFFIXES = ("ann.gz", "txt.gz", "ANN", "TXT", "ann", "txt")
_PAIRED_FILE = re.compile(r"(?P<stem>[^.].*)\.(?P<kind>ann|txt)(?:\.gz)?", re.IGNORECASE)


def is_brat(path: Path) -> bool:
    """YEDDA saves its inline markup as `.ann` too."""
    if _stem_and_kind(path)[1] != "ann" or not path.is_file():
        return path.is_dir()
    with open_bytes(path) as stream:
        head = stream.peek()
    return b"*]" not in head or bool(re.match(rb"\W*T\d+\s", head))


def holds_annotations(folder: Path) -> bool:
    return any(map(is_brat, files_under(folder)))


def read_brat(path: Path, source: Source) -> None:
    """Read a folder of pairs, with its subfolders, or the one pair that `path` is half of."""
    if path.is_dir():
        files = {_stem_and_kind(file): file for file in files_under(path)}
        stems = {stem for stem, kind in files if kind}
    elif path.is_file() and _stem_and_kind(path)[1]:
        stem, _ = _stem_and_kind(path)
        beside = [Path(f"{stem}.{suffix}") for suffix in _SUFFIXES]
        files = {_stem_and_kind(file): file for file in [*beside, path] if file.is_file()}
        stems = {stem}
    else:
        raise source.error(None, "there is no such brat folder or .ann file", "Check the path")
    for stem in sorted(stems, key=natural_order):
        annotations, text = files.get((stem, "ann")), files.get((stem, "txt"))
        if annotations is None:
            source.flaws.append(Flaw("skipped a text with no .ann file", str(text)))
            continue
        with source.record():
            if text is None:
                raise InputError("it has no .txt file", "Put its text beside it", path=annotations)
            _read_pair(text, replace(source, path=str(annotations)))


def _read_pair(text_path: Path, source: Source) -> None:
    text = read_text(text_path, source.options.encoding, newline="")
    spans = list(_spans(text, source))
    if not spans:
        source.warn(
            None, "it has no entities. brat also makes an empty file for any text that it opens"
        )
    # brat counts a BOM as a character, unless an editor added it afterwards.
    with open_bytes(text_path) as stream:
        if stream.peek().startswith(BOM_UTF8) and not all(_is_at(span, text) for span in spans):
            shifted = [
                span._replace(start=max(0, span.start - 1), end=span.end - 1) for span in spans
            ]
            spans = shifted if any(_is_at(span, text) for span in shifted) else spans
    source.documents += place_spans([RawDocument(text, spans, None, False)], source)


def _is_at(span: RawSpan, text: str) -> bool:
    return span.surface in (None, text[span.start : span.end])


def _spans(text: str, source: Source) -> Iterator[RawSpan]:
    lines = deque(enumerate(read_lines(source.path, source.options.encoding), 1))
    while lines:
        number, line = lines.popleft()
        if not line.strip() or _OTHER_KINDS.match(line.lstrip()):
            continue
        match = _TEXT_BOUND.fullmatch(line.strip(" \t"))
        if not match:
            remedy = "Write an entity as T1, a tab, 'LOC 2 4', a tab and its text"
            raise source.error(number, f"{quoted(line)} is not a brat annotation", remedy)
        parts = sorted(tuple(map(int, part.split())) for part in match["fragments"].split(";"))
        start, end, surface = parts[0][0], parts[-1][1], match["surface"]
        first, *wrapped = text[start:end].strip().splitlines() or [""]
        for rest in wrapped if surface == first.strip() else ():  # Some tools copy line breaks too.
            if lines and lines[0][1].strip() == rest.strip():
                surface += lines.popleft()[1]
        # brat also splits a span that runs over a line break, and that one is whole.
        if any(text[stop:resume].strip() for (_, stop), (resume, _) in pairwise(parts)):
            source.warn(number, "a discontinuous span was read from its first part to its last")
            surface = None
        yield RawSpan(start, end, match["label"], surface, number)


def _stem_and_kind(path: Path) -> tuple[Path, str]:
    match = _PAIRED_FILE.fullmatch(path.name)
    return (path.parent / match["stem"], match["kind"].lower()) if match else (path, "")
