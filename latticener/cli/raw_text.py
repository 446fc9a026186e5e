"""The arguments of every command that reads raw text."""

import argparse
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence

from latticener.cli.options import read_options
from latticener.document import Document

_FORMATS = "text", "jsonl", "json", "csv", "tsv", "xlsx", "docx", "pdf", "html", "md"
_BATCH_CHARACTERS, _BATCH_RECORDS = 100_000, 5000


def add_raw_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="text, JSON, CSV, Excel, Word, PDF, HTML, Markdown or a folder"
        " (default: standard input)",
    )
    add = add_format_arguments(parser).add_argument
    add(
        "--keys",
        type=_keys,
        action="extend",
        metavar="text=KEY",
        help="the text's column or key; text=A,B takes several, and text=* all",
    )
    add("--whole", action="store_true", help="each text file is one record, in place of each line")


def add_format_arguments(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("reading raw text")
    add = group.add_argument
    add(
        "--format",
        dest="raw_format",
        type=str.lower,
        choices=_FORMATS,
        help="text reads any file as lines (default: told from the name and the content)",
    )
    add("--encoding", help="such as gb18030 or utf-16 (default: utf-8)")
    return group


def _keys(text: str) -> list[tuple[str, str | None]]:
    """A comma starts another pair only if a role follows it."""
    if "=" not in text:
        raise argparse.ArgumentTypeError(f"{text!r} has no '='. Write text={text}")
    found = (own.partition("=") for own in re.split(r"[,，](?=\s*[a-z]+\s*=)", text))
    return [(role.strip(), key.strip() or None) for role, _, key in found]


def raw_batches(arguments: argparse.Namespace) -> Iterator[list[Document]]:
    """A line that is typed at a terminal is a batch by itself, so that it is answered at once."""
    from latticener.data.raw import read_raw

    files = arguments.files or ["-"]
    is_typed = files == ["-"] and sys.stdin.isatty()
    format = arguments.raw_format or ("text" if is_typed else None)
    batch, characters = [], 0
    for document in read_raw(files, read_options(arguments), format, whole=arguments.whole):
        batch.append(document)
        characters += len(document.text)
        if is_typed or characters >= _BATCH_CHARACTERS or len(batch) == _BATCH_RECORDS:
            yield batch
            batch, characters = [], 0
    yield batch


def source_keys(files: Sequence[str]) -> Callable[[Document], dict[str, object]]:
    """Where there may be several files, each record says where it stood."""
    several = len(files) > 1 or any(map(os.path.isdir, files))
    return lambda document: {"path": document.path, "line": document.line} if several else {}
