"""The flags that say how to read a word list on the command line."""

import argparse
import logging
import os
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from latticener.cli.options import items
from latticener.errors import InputError, encoding_set_by

if TYPE_CHECKING:
    from latticener.config.lexicon import LexiconSource
    from latticener.lexicon import Entry

logger = logging.getLogger("latticener")

FLAGS = "--words-encoding ", "--words-columns {}"


def add_word_list_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading word lists").add_argument
    add("--words-encoding", metavar="ENCODING", help="(default: as --encoding, or else utf-8)")
    add(
        "--words-columns",
        type=items,
        metavar="word,tag",
        help="what each column holds, from word, frequency, tag and skip",
    )


def read_words(
    path: str, arguments: argparse.Namespace, types: Collection[str] | None
) -> list["Entry"]:
    """With None for `types`, they are the list's own: the last word of each line."""
    from latticener.files import read_lines
    from latticener.lexicon.sources import Settings, read_source

    source = word_source(path, arguments)
    if types is None and os.path.isfile(path):  # noqa: PTH113 (a pipe can be read only once)
        with encoding_set_by(FLAGS[0]):
            rows = [line.split() for line in read_lines(path, source.encoding) if line.strip()]
        ends = {row[-1] for row in rows if row[1:] and row[-1].isalpha()}
        types = ends if all(row[1:] for row in rows) else ()
    return list(read_source(source, types or (), Settings(*FLAGS)))


def word_source(path: str, arguments: argparse.Namespace) -> "LexiconSource":
    from pydantic import ValidationError

    from latticener.config.lexicon import LexiconSource

    try:
        source = LexiconSource(path=path, columns=arguments.words_columns)
    except ValidationError as error:
        remedy = "Name word once, frequency and tag at most once, and skip for any other column"
        raise InputError("the list's name or --words-columns is not valid", remedy) from error
    encoding: Any = arguments.words_encoding or _shared_encoding(path, arguments.encoding)
    return source.model_copy(update={"encoding": encoding})


def _shared_encoding(path: str, encoding: str | None) -> str | None:
    """`--encoding` covers a list too, but UTF-8 would decode as GB18030 with no error."""
    from latticener.files import read_text

    if not encoding or encoding.lower().startswith(("utf-8", "utf8")) or not os.path.isfile(path):  # noqa: PTH113
        return encoding
    try:
        is_plain = read_text(path).isascii()
    except InputError:
        return encoding
    if not is_plain:
        logger.warning(
            f"{path}: the list is valid UTF-8, and was read so in spite of --encoding {encoding}. "
            f"Say which is right with --words-encoding utf-8 or {encoding}."
        )
    return None
