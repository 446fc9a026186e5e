"""Label raw text from a typed word list, as partial records that `train` learns from."""

import argparse
import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from latticener.cli.output import add_form_arguments, opened, write_documents
from latticener.cli.raw_text import add_raw_arguments, raw_batches, source_keys
from latticener.cli.word_lists import add_word_list_arguments, read_words
from latticener.document import Document
from latticener.errors import InputError

logger = logging.getLogger("latticener")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", metavar="WORDS", help="names, one a line, each with its type")
    add_raw_arguments(parser)
    parser.add_argument("--label", metavar="TYPE", help="the type of the names that have none")
    add_form_arguments(parser)
    add_word_list_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from latticener.model.features.matcher import Matcher

    matcher, keys_of = Matcher(_typed_names(arguments)), source_keys(arguments.files)
    if undecided := matcher.undecided:
        logger.warning(
            f"{arguments.words}: names with no type or several types are left for the model to "
            f"judge: {len(undecided):,}, such as {undecided[0]}."
        )
    counts = Counter[str]()

    def matched() -> Iterator[Document]:
        for batch in raw_batches(arguments):
            for document, found in zip(batch, matcher([own.text for own in batch]), strict=True):
                counts.update(entity.label for entity in found)
                yield replace(document, entities=tuple(found), partial=True)
            file.flush()

    with opened(arguments.output, arguments.files or ["-"]) as file:
        write_documents(matched(), file, arguments, keys_of)
    if counts:
        logger.info(f"Matched {', '.join(f'{n:,} {label}' for label, n in counts.most_common())}")
    else:
        logger.warning("No name in the list occurs in the text, so there is nothing to train on.")


def _typed_names(arguments: argparse.Namespace) -> list[tuple[str, str | None]]:
    from latticener.lexicon.fields import PARTS_OF_SPEECH
    from latticener.text.schemes import fold_label

    names, spellings = [], dict[str, str]()
    types = [arguments.label] if arguments.label else []
    for word, _, tag in read_words(arguments.words, arguments, types, arguments.label):
        label = arguments.label if not tag or tag in PARTS_OF_SPEECH else tag
        names.append((word, label and spellings.setdefault(fold_label(label), label)))
    if not spellings:
        remedy = (
            "If the lines are whole names, give --label TYPE. If each ends in its type, give "
            "--words-columns word,tag"
        )
        raise InputError("no name in it has an entity type", remedy, path=arguments.words)
    return names
