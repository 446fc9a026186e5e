"""The arguments of every command that runs a saved model."""

import argparse
import logging
import re
from typing import TYPE_CHECKING

from latticener.cli.pattern_files import add_patterns
from latticener.cli.word_lists import add_word_list_arguments, read_strings, read_words
from latticener.errors import InputError
from latticener.text.schemes import fold_label

if TYPE_CHECKING:
    from latticener.tagging.tagger import Tagger

logger = logging.getLogger("latticener")


def add_tagger_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", help="a model folder, such as runs/mine/model, or general"
    )
    parser.add_argument(
        "--words",
        action="append",
        default=[],
        metavar="FILE",
        help="names to add to the lattice, one a line, each with its type if it is known",
    )
    parser.add_argument(
        "--force-words",
        action="append",
        default=[],
        metavar="FILE",
        help="names with their types, to tag wherever they stand",
    )
    parser.add_argument(
        "--ignore-words",
        action="append",
        default=[],
        metavar="FILE",
        help="strings that are never entities, one a line",
    )
    parser.add_argument(
        "--patterns",
        action="append",
        default=[],
        metavar="FILE",
        help="entities to find by form: on each line a type, a tab and a regular expression",
    )
    parser.add_argument(
        "--types",
        action="extend",
        type=lambda listed: [own.strip() for own in re.split("[,，]", listed) if own.strip()],
        metavar="TYPE,...",
        help="give only these entity types, such as PER,LOC,ORG",
    )
    parser.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:N")
    add_word_list_arguments(parser)


def open_tagger(arguments: argparse.Namespace) -> "Tagger":
    from latticener.tagging.tagger import load

    tagger = load(arguments.model, arguments.device)
    for force, paths in (False, arguments.words), (True, arguments.force_words):
        for path in paths:
            _add_words(tagger, path, arguments, force)
    for path in arguments.patterns:
        add_patterns(tagger, path, arguments.words_encoding)
    for path in arguments.ignore_words:
        tagger.ignore_words(read_strings(path, arguments, tagger.labels))
    return tagger.only(arguments.types)


def _add_words(tagger: "Tagger", path: str, arguments: argparse.Namespace, force: bool) -> None:
    entries, labels = read_words(path, arguments, tagger.labels), tagger.model.labels
    types = set(map(fold_label, labels))
    others = {entry.tag for entry in entries if entry.tag and fold_label(entry.tag) not in types}
    if force:
        others = set()  # So that add_words refuses them.
    if others:
        logger.warning(
            f"{path}: the model has no entity type {', '.join(sorted(others)[:10])}, so those "
            f"words are added with no type. Its types are {', '.join(labels)}."
        )
    # A word that is listed both with and without a type keeps the type.
    typed = {entry.word: entry.tag for entry in entries if entry.tag and entry.tag not in others}
    try:
        tagger.add_words(dict.fromkeys(entry.word for entry in entries) | typed, force=force)
    except InputError as error:
        raise InputError(error.cause, error.remedy, path=path) from error
