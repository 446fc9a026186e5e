"""Find the entities in raw text, with one record of output for each record of input."""

import argparse
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING, TextIO

from latticener.cli.output import add_form_arguments, form_of, opened, write_documents
from latticener.cli.raw_text import add_raw_arguments, raw_batches, source_keys
from latticener.cli.tagger_options import add_tagger_arguments, open_tagger
from latticener.document import Document
from latticener.errors import InputError

if TYPE_CHECKING:
    from latticener.tagging.tagger import Tagger


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_tagger_arguments(parser)
    add_raw_arguments(parser)
    add = parser.add_argument
    add("--text", action="append", help="tag this text, in place of a file")
    add("--threshold", type=float, default=0.0, help="leave out entities that score below this")
    add("--n-best", type=int, metavar="N", help="also give each text's N likeliest taggings")
    add(
        "--today",
        type=_day,
        metavar="YYYY-MM-DD",
        help="the day from which 昨天 and 去年 are counted (default: they have no value)",
    )
    add_form_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.text and arguments.files:
        raise InputError("both FILE and --text are given", "Give one of them")
    if form_of(arguments) not in ("jsonl", "json") and arguments.n_best is not None:
        raise InputError("only JSONL can hold several taggings", "Give --to jsonl, or no --n-best")
    given = [Document(text, (), "--text", n) for n, text in enumerate(arguments.text or (), 1)]
    batches = [given] if given else raw_batches(arguments)
    keys_of = source_keys(arguments.files)

    def more_keys(document: Document) -> dict[str, object]:
        return keys_of(document) | _taggings(tagger, document, arguments)

    with opened(arguments.output, arguments.files or ["-"]) as file:
        tagger = open_tagger(arguments)
        documents = _tagged(tagger, batches, arguments, file)
        write_documents(documents, file, arguments, more_keys)


def _tagged(
    tagger: "Tagger", batches: Iterable[list[Document]], arguments: argparse.Namespace, file: TextIO
) -> Iterator[Document]:
    threshold, today = arguments.threshold, arguments.today
    tagger.predict([], threshold=threshold)  # Refuses a bad threshold before any text is read.
    for batch in batches:
        found = tagger.predict([own.text for own in batch], threshold=threshold, today=today)
        yield from (replace(d, entities=tuple(own)) for d, own in zip(batch, found, strict=True))
        file.flush()


def _taggings(
    tagger: "Tagger", document: Document, arguments: argparse.Namespace
) -> dict[str, object]:
    if arguments.n_best is None:
        return {}
    try:
        taggings = tagger.n_best(document.text, arguments.n_best, today=arguments.today)
    except InputError as error:
        raise InputError(
            error.cause, error.remedy, path=document.path, line=document.line
        ) from error
    return {"taggings": [own.to_json() for own in taggings]}


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a day such as 2024-03-05") from None
