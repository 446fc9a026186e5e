"""Label raw text from a typed word list, as partial records that `train` learns from."""

import argparse
import logging
from collections import Counter, defaultdict
from dataclasses import replace

from latticener.cli.output import add_output_argument, opened
from latticener.cli.raw_text import add_raw_arguments, raw_batches, source_keys
from latticener.cli.word_lists import add_word_list_arguments, read_words
from latticener.errors import InputError

logger = logging.getLogger("latticener")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", metavar="WORDS", help="names, one a line, each with its type")
    add_raw_arguments(parser)
    parser.add_argument("--label", metavar="TYPE", help="the type of the names that have none")
    add_output_argument(parser)
    add_word_list_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from latticener.corpus import write_jsonl
    from latticener.features.matcher import Matcher

    matcher, keys_of = Matcher(_typed_names(arguments)), source_keys(arguments.files)
    counts = Counter[str]()
    with opened(arguments.output, [arguments.words, *arguments.files]) as file:
        for batch in raw_batches(arguments):
            for document, found in zip(batch, matcher([own.text for own in batch]), strict=True):
                labelled = replace(document, entities=tuple(found), partial=True)
                write_jsonl(labelled, file, **keys_of(document))
                counts.update(entity.label for entity in found)
            file.flush()
    if counts:
        logger.info(f"Matched {', '.join(f'{n:,} {label}' for label, n in counts.most_common())}")
    else:
        logger.warning("No name in the list occurs in the text, so there is nothing to train on.")


def _typed_names(arguments: argparse.Namespace) -> dict[str, str]:
    from latticener.lexicon.fields import PARTS_OF_SPEECH
    from latticener.text.schemes import fold_label

    types, spellings, untyped = defaultdict(set), dict[str, str](), set()
    for word, _, tag in read_words(
        arguments.words, arguments, None if arguments.label is None else ()
    ):
        if label := arguments.label if not tag or tag in PARTS_OF_SPEECH else tag:
            types[word].add(spellings.setdefault(fold_label(label), label))
        else:
            untyped.add(word)
    if not types:
        remedy = "Write a type after each, as in `杭州 LOC`, or give --label TYPE"
        raise InputError("no name in it has an entity type", remedy, path=arguments.words)
    disputed = {word for word, own in types.items() if len(own) > 1}
    for words, fault in (untyped - types.keys(), "no type"), (disputed, "several types"):
        if words:
            logger.warning(
                f"{arguments.words}: names with {fault} are left for the model to judge: "
                f"{len(words):,}, such as {min(words)}."
            )
    return {word: own.pop() for word, own in types.items() if word not in disputed}
