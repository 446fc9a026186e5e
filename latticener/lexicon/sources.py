"""Merges the sources that a config names into one lexicon."""

import logging
import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from latticener.config.lexicon import Column, LexiconConfig, LexiconSource
from latticener.errors import InputError, encoding_set_by
from latticener.files import AnyPath, display_name
from latticener.files.flaws import Flaws
from latticener.lexicon.entries import MAX_WORD_LENGTH, Entries, Entry, entity_types_of
from latticener.lexicon.fields import PARTS_OF_SPEECH
from latticener.lexicon.lexicon import Lexicon
from latticener.lexicon.packaged import (
    JIEBA,
    is_packaged_table,
    jieba_entries,
    read_packaged_table,
)
from latticener.lexicon.vector_files import Block, is_vector_file, read_vector_file
from latticener.lexicon.wordlist import read_word_list
from latticener.text.normalise import Normaliser

logger = logging.getLogger("latticener")

_DIGIT_OR_LATIN = re.compile(r"[\da-zａ-ｚ]", re.IGNORECASE)


class Settings(NamedTuple):
    """What messages call the settings of a source. `columns` has a place for the names."""

    encoding: str
    columns: str
    quoting: Callable[[str], str] = str


IN_A_CONFIG = Settings("the source `encoding`: ", "`columns: [{}]`")
_IN_PYTHON = Settings("encoding=", "columns=[{}]", repr)


def build_lexicons(
    config: LexiconConfig,
    normaliser: Normaliser,
    entity_types: Collection[str] = (),
    settings: Settings = IN_A_CONFIG,
) -> tuple[Lexicon, Lexicon]:
    """Read every source, and log what each gave.

    Returns the words, and the names: the entries that have one of training's `entity_types`.
    """
    words, names = Entries(), list[Entry]()
    for source in config.sources:
        label = _source_label(source, entity_types)
        entries, types = read_source(source, entity_types, settings), {}
        if entity_types and source.path != JIEBA:
            types = entity_types_of(entries.tags, entity_types)
            _report_types(source, entries, types, entity_types)
        if not types and not label:
            words.extend(entries)
            continue
        for word, frequency, tag in entries:
            if own := types.get(tag or "", label):
                names.append(Entry(word, tag=own))
            # As a plain word, the name 360 would match any three digits, and AI a part of said.
            if not (own and _DIGIT_OR_LATIN.search(word)):
                words.append(word, frequency, None if tag in types else tag)

    lexicon = Lexicon(words, normaliser=normaliser)
    if config.sources:
        repeats = len(words) - len(lexicon)
        logger.info(f"Lexicon: {len(lexicon):,} words, after merging {repeats:,} repeats")
    return lexicon, Lexicon(names, normaliser=normaliser.for_names(), entity_types=entity_types)


def read_entries(
    path: AnyPath,
    encoding: str | None = None,
    *,
    entity_types: Collection[str] = (),
    columns: Sequence[Column] | None = None,
) -> list[Entry]:
    """The entries of a word list or a vector file, as they are written.

    `entity_types` only help to tell the columns: every tag is returned as the file spells it.
    """
    source = LexiconSource(path="-", columns=columns and tuple(columns))
    source = source.model_copy(update={"path": os.fspath(path), "encoding": encoding})
    return list(read_source(source, entity_types, _IN_PYTHON))


def read_source(
    source: LexiconSource, entity_types: Collection[str], settings: Settings
) -> Entries:
    flaws, name = Flaws(), display_name(source.path)
    with encoding_set_by(settings.encoding):
        if source.path == JIEBA:
            entries = jieba_entries(source.limit)
        elif is_packaged_table(source.path):
            entries = _vocabulary(read_packaged_table(source.path, source.limit, flaws), flaws)
        elif not source.columns and is_vector_file(source.path, source.encoding):
            blocks = read_vector_file(source.path, source.encoding, source.limit, flaws)
            entries = _vocabulary(blocks, flaws)
        else:
            ask = partial(_question, name, settings)
            entries = read_word_list(source, entity_types, flaws, ask)
    logger.info(flaws.summary(f"Words from {name}: {len(entries):,}"))
    if not entries:
        raise InputError(
            "the file holds no words",
            f"Write one on each line, of at most {MAX_WORD_LENGTH} characters",
            path=name,
        )
    return entries


def _question(name: str, settings: Settings, written: str, *readings: str) -> InputError:
    first, second = (
        settings.columns.format(",".join(map(settings.quoting, reading.split(","))))
        for reading in readings
    )
    return InputError(
        f"the line {written[:100]!r} can be read in two ways",
        f"Say what its parts are, from word, frequency, tag and skip: {first} or {second}",
        path=name,
    )


def _vocabulary(blocks: Iterable[Block], flaws: Flaws) -> Entries:
    words = [word for block in blocks for word in block.words]
    short = [word for word in words if len(word) <= MAX_WORD_LENGTH]
    too_long = len(words) - len(short)
    flaws.add(f"skipped for having over {MAX_WORD_LENGTH} characters", times=too_long)
    return Entries.of_words(short)


def _source_label(source: LexiconSource, entity_types: Collection[str]) -> str | None:
    if source.label is None or not entity_types:
        return None
    if label := entity_types_of([source.label], entity_types).get(source.label):
        return label
    raise InputError(
        f"its label, {source.label}, is not an entity type of the training data",
        f"Use one of {', '.join(sorted(entity_types))}, or leave the label out",
        path=source.path,
    )


def _report_types(
    source: LexiconSource, entries: Entries, types: dict[str, str], entity_types: Collection[str]
) -> None:
    counts = Counter(filter(None, entries.tags))
    if typed := sum(counts[tag] for tag in types):
        logger.info(f"{source.path}: {typed:,} entries have an entity type")
    expected = PARTS_OF_SPEECH | types.keys()
    others = [tag for tag, _ in counts.most_common() if tag not in expected]
    if others:
        logger.warning(
            f"{source.path}: {', '.join(others[:5])}{' and others' if others[5:] else ''} will "
            f"serve as plain tags, since the entity types of the training data are "
            f"{', '.join(sorted(entity_types))}."
        )
