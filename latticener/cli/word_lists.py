"""The flags that say how to read a word list on the command line."""

import argparse
import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from latticener.cli.options import items
from latticener.errors import InputError

if TYPE_CHECKING:
    from latticener.config.lexicon import LexiconSource
    from latticener.lexicon import Entry

FLAGS = "--words-encoding ", "--words-columns {}"


def add_word_list_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading word lists").add_argument
    add("--words-encoding", metavar="ENCODING", help="such as gb18030 (default: utf-8)")
    add(
        "--words-columns",
        type=items,
        metavar="word,tag",
        help="what each column holds, from word, frequency, tag and skip",
    )


def read_words(
    path: str, arguments: argparse.Namespace, types: Collection[str], label: str | None = None
) -> list["Entry"]:
    from latticener.lexicon.sources import Settings, read_source

    return list(read_source(word_source(path, arguments, label), types, Settings(*FLAGS)))


def read_strings(path: str, arguments: argparse.Namespace, types: Collection[str]) -> list[str]:
    """A list that needs no counts, so that 小米 14 and 12:30 are whole. It may have known types."""
    from latticener.lexicon.fields import known_tags
    from latticener.lexicon.spaced import peel

    if not arguments.words_columns:
        whole = argparse.Namespace(**vars(arguments) | {"words_columns": ["word"]})
        lines = [entry.word for entry in read_words(path, whole, types)]
        if not re.search(r"(?i)\.csv(\.gz)?$", path) or not re.search("[,;]", lines[0]):
            is_tag = known_tags(types)
            return [peel(line, is_tag).word for line in lines]
    return [entry.word for entry in read_words(path, arguments, types)]


def word_source(
    path: str, arguments: argparse.Namespace, label: str | None = None
) -> "LexiconSource":
    from pydantic import ValidationError

    from latticener.config.lexicon import LexiconSource

    try:
        source = LexiconSource(path=path, columns=arguments.words_columns)
    except ValidationError as error:
        remedy = "Name word once, frequency and tag at most once, and skip for any other column"
        raise InputError("the list's name or --words-columns is not valid", remedy) from error
    return source.model_copy(update={"encoding": arguments.words_encoding, "label": label})
