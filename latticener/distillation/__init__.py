"""Turns raw text into model-labelled sentences, which a student learns beside the gold ones."""

import logging
from collections.abc import Sequence

import torch

from latticener.config.schema import Config
from latticener.corpus import Splits
from latticener.corpus.raw import read_raw
from latticener.distillation.labelled import ModelLabelled
from latticener.distillation.leaks import without_leaks
from latticener.distillation.teacher import Teacher
from latticener.document import Document
from latticener.errors import InputError
from latticener.text.split import split_document

logger = logging.getLogger("latticener")

# Gold sentences are repeated, up to a point, so that much raw text does not drown them out.
_RAW_PER_GOLD, _MAX_REPEATS = 4, 10


def with_model_labelled(
    gold: Sequence[Document], splits: Splits, config: Config, device: torch.device
) -> list[Document]:
    """A student's epoch: the gold sentences, and the raw text with its teachers' taggings."""
    labels = sorted({entity.label for sentence in gold for entity in sentence.entities})
    teachers = [Teacher(folder, labels, config.data.labels) for folder in config.distill.teachers]
    texts = _raw_sentences(gold, splits, config)
    drawn = [teacher.label(texts, device) for teacher in teachers]
    labelled = [
        ModelLabelled.pooling(text, own, labels) for text, *own in zip(texts, *drawn, strict=True)
    ]
    repeats = min(max(1, len(labelled) // (_RAW_PER_GOLD * len(gold))), _MAX_REPEATS)
    logger.info(
        f"Learning from {len(labelled):,} model-labelled sentences and {len(gold):,} gold ones"
        + f", which come {repeats} times an epoch" * (repeats > 1)
    )
    return [*gold] * repeats + [*labelled]


def _raw_sentences(gold: Sequence[Document], splits: Splits, config: Config) -> list[str]:
    """Short enough to train on, with no repeats, and none from train, dev or test."""
    held_out = [document.text for document in (*splits.dev, *splits.test)]
    texts, dropped = without_leaks(_read(config), held_out)
    level = logging.WARNING if dropped else logging.INFO
    logger.log(level, f"dev or test sentences found in the raw text and dropped: {dropped:,}")
    pieces = (
        piece.text.strip()
        for text in texts
        for piece in split_document(Document(text), config.train.max_length)
    )
    known = {"", *(sentence.text.strip() for sentence in gold)}
    if sentences := [text for text in dict.fromkeys(pieces) if text not in known]:
        return sentences
    cause = "the raw text has no sentence that is not in train, dev or test"
    raise InputError(cause, "Give text that is not labelled yet", path=config.distill.raw[0])


def _read(config: Config) -> list[str]:
    encoding = config.distill.encoding or config.data.encoding
    options = config.data.model_copy(update={"encoding": encoding, "format": None, "columns": None})
    try:
        return read_raw(config.distill.raw, options)
    except InputError as error:
        if "--encoding" not in error.remedy:
            raise
        # That flag would change how the gold files are read too.
        remedy = "Name its encoding, as in distill.encoding=gb18030 for GBK, or utf-16"
        raise InputError(error.cause, remedy, path=error.path, line=error.line) from error
