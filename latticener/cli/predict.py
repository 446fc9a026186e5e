"""Find the entities in raw text, with one line of output for each line of input."""

import argparse
import sys
from collections.abc import Iterable, Iterator

from latticener.cli.tagger_options import add_tagger_arguments, open_tagger
from latticener.document import Document
from latticener.errors import InputError
from latticener.files import display_name, read_lines
from latticener.text.schemes import SCHEMES

_CHUNK_CHARACTERS = 100_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_tagger_arguments(parser)
    add = parser.add_argument
    add("file", nargs="?", metavar="FILE", help="plain text (default: standard input)")
    add("--text", action="append", help="tag this text, in place of a file")
    add("--encoding", help="of FILE and --words, such as gb18030 or utf-16 (default: utf-8)")
    add(
        "--to", type=str.lower, choices=("jsonl", "conll"), default="jsonl", help="(default: jsonl)"
    )
    add("--scheme", type=str.lower, choices=SCHEMES, default="bio", help="the tags of --to conll")
    add("--threshold", type=float, default=0.0, help="leave out entities that score below this")
    add("--n-best", type=int, metavar="N", help="also give each line's N likeliest taggings")


def run(arguments: argparse.Namespace) -> None:
    from latticener.corpus import write_conll, write_jsonl

    if arguments.text and arguments.file:
        raise InputError("both FILE and --text are given", "Give one of them")
    if arguments.n_best is not None and arguments.to != "jsonl":
        raise InputError("columns cannot hold several taggings", "Leave out --to or --n-best")
    tagger = open_tagger(arguments)
    lines = arguments.text or read_lines(arguments.file or "-", arguments.encoding, progress=True)
    typed_by_hand = not arguments.text and arguments.file in (None, "-") and sys.stdin.isatty()
    number = 0
    for texts in _chunks(lines, 1 if typed_by_hand else _CHUNK_CHARACTERS):
        found = tagger.predict(texts, threshold=arguments.threshold)
        for text, entities in zip(texts, found, strict=True):
            document, number = Document(text, tuple(entities)), number + 1
            if arguments.to == "conll":
                write_conll(document, sys.stdout, arguments.scheme)
            elif arguments.n_best is None:
                write_jsonl(document, sys.stdout)
            else:
                try:
                    taggings = tagger.n_best(text, arguments.n_best)
                except InputError as error:
                    name = display_name(arguments.file or "-") if not arguments.text else "--text"
                    raise InputError(error.cause, error.remedy, path=name, line=number) from error
                write_jsonl(document, sys.stdout, taggings=[own.to_json() for own in taggings])
        sys.stdout.flush()


def _chunks(lines: Iterable[str], size: int) -> Iterator[list[str]]:
    chunk, characters = [], 0
    for line in lines:
        chunk.append(line)
        characters += len(line) + 1
        if characters >= size:
            yield chunk
            chunk, characters = [], 0
    yield chunk
