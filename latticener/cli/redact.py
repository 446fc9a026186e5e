"""Copy files with their people, places, organisations and personal numbers hidden."""

import argparse
import logging
import shutil
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from latticener.cli.options import read_options
from latticener.cli.raw_text import add_format_arguments
from latticener.cli.tagger_options import add_tagger_arguments, open_tagger
from latticener.errors import InputError

if TYPE_CHECKING:
    from latticener.files.rewriting import Original
    from latticener.files.rewriting.destination import Destination
    from latticener.files.rewriting.edits import Hide
    from latticener.tagging.redaction import Redactor

logger = logging.getLogger("latticener")

# Any other name may hide text in an encoding of its own, as .rtf and .eml do.
_PLAIN = "", ".txt", ".log"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_tagger_arguments(parser)
    add = parser.add_argument
    add(
        "files",
        nargs="+",
        metavar="FILE",
        help="text, JSON, CSV, Excel, Word, PDF, HTML or a folder",
    )
    add("--output", required=True, metavar="PATH", help="the copy, or a folder for the copies")
    help = "label writes [PER1], and mask a * for each character (default: label)"
    add("--style", choices=("label", "mask"), default="label", help=help)
    add_format_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from latticener.data.raw import raw_paths
    from latticener.files.outputs import will_read
    from latticener.files.rewriting.destination import Destination
    from latticener.tagging.redaction import Redactor, redacting

    with TemporaryDirectory() as scratch:
        piped = Path(scratch, "standard input")  # Each file is read twice.
        if "-" in arguments.files:
            with piped.open("wb") as file:
                shutil.copyfileobj(sys.stdin.buffer, file)
        given = [piped if name == "-" else Path(name) for name in arguments.files]
        sources = {_original(Path(f), arguments): own for own in given for f in raw_paths(own)}
        will_read([*given, *(original.path for original in sources)])
        destination = Destination(arguments.output, sources)
        model = redacting(open_tagger(arguments).model, is_chosen=bool(arguments.types))
        for original in sources:
            _copy(original, Redactor(model, arguments.style), destination)
    logger.info("A model misses some names, so a person must read each copy before it is shared.")


def _original(path: Path, arguments: argparse.Namespace) -> "Original":
    from latticener.data.raw import raw_kind
    from latticener.files import suffix_of
    from latticener.files.rewriting import Original

    kind = raw_kind(path, read_options(arguments), arguments.raw_format)
    if kind == "text" and suffix_of(path) not in _PLAIN and not arguments.raw_format:
        remedy = "Save it as .docx, or if it is plain text, give --format text"
        raise InputError(f"a {suffix_of(path)} file cannot be redacted", remedy, path=path)
    return Original(path, kind, arguments.encoding)


def _copy(original: "Original", redactor: "Redactor", destination: "Destination") -> None:
    from latticener.files.rewriting.package import PICTURES

    def rehearse(hide: "Hide") -> None:
        destination.names(original, hide)
        original.rewrite(hide, lambda content: None)

    def write(hide: "Hide") -> tuple[Path, Counter[str]]:
        path = destination.choose(destination.names(original, hide))
        with destination.opened(path) as file:
            return path, original.rewrite(hide, file)

    path, counts = redactor.run(rehearse, write)
    names = ", ".join(f"{count:,} {label}" for label, count in redactor.counts.most_common())
    summary = f"{original.path} -> {path}: hid {names or 'nothing'}."
    if pictures := counts.pop(PICTURES, 0):
        summary += f" Kept unread {PICTURES}: {pictures:,}."
    if counts:
        summary += f" Left out {'; '.join(f'{name}: {n:,}' for name, n in counts.items())}."
    logger.info(summary)
