"""Print an annotated file of any format as JSONL or as columns."""

import argparse
import logging
import sys

from latticener.cli.options import add_read_arguments, read_options
from latticener.errors import InputError
from latticener.text.schemes import SCHEMES
from latticener.text.split import without_overlaps

logger = logging.getLogger("latticener")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a file, a brat folder or -")
    parser.add_argument(
        "--to", type=str.lower, choices=("jsonl", "conll"), default="jsonl", help="(default: jsonl)"
    )
    parser.add_argument(
        "--scheme", type=str.lower, choices=SCHEMES, help="the tags of --to conll (default: bio)"
    )
    add_read_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from latticener.corpus import read_documents, write_conll, write_jsonl

    if arguments.scheme and arguments.to != "conll":
        raise InputError("JSONL has spans, not tags", "Give --to conll, or leave out --scheme")
    documents = read_documents(arguments.files, read_options(arguments))
    if arguments.to == "jsonl":
        for document in documents:
            write_jsonl(document, sys.stdout)
        return
    dropped = 0
    for document in documents:
        write_conll(document, sys.stdout, arguments.scheme or "bio")
        dropped += len(document.entities) - len(without_overlaps(document.entities))
    if dropped:
        logger.warning(
            "overlapping entities left out: %d. Columns hold only the longest of each overlap; "
            "--to jsonl keeps them all.",
            dropped,
        )
