"""Where the records of a command go, and in what form."""

import argparse
import logging
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from latticener.document import Document
from latticener.errors import InputError
from latticener.text.schemes import SCHEMES
from latticener.text.split import without_overlaps

logger = logging.getLogger("latticener")


def add_output_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--output", metavar="FILE", help="write UTF-8 to this file (default: standard output)"
    )


def add_form_arguments(parser: argparse.ArgumentParser) -> None:
    add, forms = parser.add_argument, ("jsonl", "conll", "csv", "doccano", "label-studio")
    add("--to", type=str.lower, choices=forms, default="jsonl", help="(default: jsonl)")
    add("--scheme", type=str.lower, choices=SCHEMES, help="the tags of --to conll (default: bio)")
    add_output_argument(parser)


@contextmanager
def opened(name: str | None, inputs: Iterable[str]) -> Iterator[TextIO]:
    """Standard output, or a file that is replaced only once it is whole."""
    from latticener.files.storage import replacing

    if name in (None, "-"):
        yield sys.stdout
        return
    path, remedy = Path(os.path.realpath(name)), "Give --output another path"
    if not path.parent.is_dir():
        raise InputError("its folder does not exist", remedy, path=name)
    if path.exists() and not path.is_file():
        raise InputError("this is not a plain file", remedy, path=name)
    if any(path.is_relative_to(os.path.realpath(source)) for source in inputs):
        raise InputError("the output would replace an input, or lie among them", remedy, path=name)
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace") as file,
    ):
        yield file


def write_documents(
    documents: Iterable[Document],
    file: TextIO,
    arguments: argparse.Namespace,
    more_keys: Callable[[Document], dict[str, object]] = lambda _: {},
) -> None:
    from latticener.data import write_conll, write_csv, write_jsonl
    from latticener.data.formats.doccano import write_doccano
    from latticener.data.formats.label_studio_tasks import write_label_studio

    if arguments.to == "csv":
        return write_csv(documents, file)
    if writer := {"doccano": write_doccano, "label-studio": write_label_studio}.get(arguments.to):
        return writer((replace(own, meta=more_keys(own) | own.meta) for own in documents), file)
    dropped = partial = 0
    for document in documents:
        if arguments.to == "jsonl":
            write_jsonl(document, file, **more_keys(document))
        else:
            write_conll(document, file, arguments.scheme or "bio")
            partial += document.partial
            dropped += len(document.entities) - len(without_overlaps(document.entities))
    if partial:
        logger.warning(
            f"Columns cannot say that {partial:,} records are partial. To train on them, set "
            "data.partial to true."
        )
    if dropped:
        logger.warning(
            f"overlapping entities left out: {dropped}. Columns hold only the longest of each "
            "overlap; --to jsonl keeps them all."
        )
