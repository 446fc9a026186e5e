"""Print the texts that are most worth labelling next, with the model's entities."""

import argparse
import logging
from dataclasses import replace
from itertools import islice

from latticener.cli.options import read_options
from latticener.cli.output import add_form_arguments, form_of, opened, write_documents
from latticener.cli.raw_text import add_raw_arguments, raw_batches, source_keys
from latticener.cli.tagger_options import add_tagger_arguments, open_tagger
from latticener.document import Document
from latticener.errors import InputError, encoding_set_by

logger = logging.getLogger("latticener")

MAX_CHARACTERS = 100_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_tagger_arguments(parser)
    add_raw_arguments(parser)
    add = parser.add_argument
    add("--count", type=int, required=True, metavar="N", help="how many texts to choose")
    add(
        "--labelled",
        action="extend",
        nargs="+",
        default=[],
        metavar="FILE",
        help="texts to leave out, with their near repeats: files or folders, annotated or raw",
    )
    add("--labelled-encoding", metavar="ENCODING", help="of those files (default: utf-8)")
    add_form_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from latticener.tagging.decoding import find_entities
    from latticener.training.labelling.suggestion import by_worth

    if arguments.count < 1:
        raise InputError(f"--count cannot be {arguments.count}", "Give 1 or more")
    if arguments.labelled[1:] and not arguments.files:
        cause = "every file came after --labelled, so there are none to choose from"
        raise InputError(cause, "Name them before --labelled, or give - there for standard input")
    form_of(arguments)
    with opened(arguments.output, [*(arguments.files or ["-"]), *arguments.labelled]) as file:
        model, labelled = open_tagger(arguments).model, _labelled(arguments)
        pool = _pool(arguments)
        order = by_worth(model, [document.text for document in pool], labelled)
        chosen = [pool[index] for index in islice(order, min(arguments.count, len(pool)))]
        found = find_entities(model, [document.text for document in chosen])
        tagged = (replace(d, entities=tuple(own)) for d, own in zip(chosen, found, strict=True))
        write_documents(tagged, file, arguments, source_keys(arguments.files))
    if len(chosen) < arguments.count:
        logger.warning(
            f"Only {len(chosen):,} of the {len(pool):,} texts could be chosen. The others are "
            "empty, labelled already, or near repeats."
        )


def _labelled(arguments: argparse.Namespace) -> list[str]:
    """The texts that `train` would read, and all those of a file that has no labels."""
    from latticener.data.discovery import annotated_files
    from latticener.data.raw import read_raw
    from latticener.data.reading import read_source

    own = argparse.Namespace(encoding=arguments.labelled_encoding, keys=arguments.keys)
    options, documents = read_options(own), []
    with encoding_set_by("--labelled-encoding "):
        for file in (file for path in arguments.labelled for file in annotated_files(path)):
            try:
                documents += read_source(file, options).documents
            except InputError:  # Only the texts matter here, so labels need not be readable.
                documents += read_raw([file], options, loosely=True)
    if arguments.labelled:
        logger.info(f"Texts in --labelled: {len(documents):,}")
    return [document.text for document in documents]


def _pool(arguments: argparse.Namespace) -> list[Document]:
    pool, characters = [], 0
    for batch in raw_batches(arguments):
        pool += batch
        if (characters := characters + sum(len(own.text) for own in batch)) > MAX_CHARACTERS:
            cause = f"there are over {MAX_CHARACTERS:,} characters to choose from"
            raise InputError(cause, "Give a sample of them", path=batch[-1].path)
    return pool
