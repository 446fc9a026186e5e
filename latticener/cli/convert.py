"""Print annotated files of any format as JSONL, columns or CSV, or for an annotation tool."""

import argparse

from latticener.cli.options import add_read_arguments, read_options
from latticener.cli.output import add_form_arguments, form_of, opened, write_documents
from latticener.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a file, a folder or -")
    add_form_arguments(parser)
    add_read_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from latticener.data import read_documents

    if form_of(arguments) != "conll" and arguments.scheme:
        raise InputError("only columns have tags", "Give --to conll, or leave out --scheme")
    with opened(arguments.output, arguments.files) as file:
        write_documents(read_documents(arguments.files, read_options(arguments)), file, arguments)
