"""Turns raw text into model-labelled sentences, which a student learns beside the gold ones."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import torch

from latticener.config.schema import Config
from latticener.data import Splits
from latticener.data.example import Example, labels_of
from latticener.errors import InputError
from latticener.text.layout import read
from latticener.training.distillation.leaks import HeldOut
from latticener.training.distillation.sentences import distinct_sentences, read_texts
from latticener.training.distillation.teacher import Teacher

logger = logging.getLogger("latticener")

# Gold sentences weigh more, up to a point, so that much raw text does not drown them out.
_RAW_PER_GOLD, _MAX_WEIGHT = 4, 10


def with_model_labelled(
    gold: Sequence[Example], splits: Splits, config: Config, device: torch.device
) -> list[Example]:
    """What a student learns: the gold examples, and the raw text with its teachers' draws."""
    labels, teachers = labels_of(gold), list(map(Teacher, config.distill.teachers))
    for teacher in teachers:
        teacher.adopt(labels, config.data.labels, config.model.nested)
    texts = _raw_sentences(gold, splits, config)
    drawn = [teacher.label(texts, device) for teacher in teachers]
    # Together, the draws come from the mean of the teachers.
    labelled = [
        Example(text, sum(own, ()), source="teacher")
        for text, *own in zip(texts, *drawn, strict=True)
    ]
    weight = min(max(1, len(labelled) // (_RAW_PER_GOLD * len(gold))), _MAX_WEIGHT)
    logger.info(
        f"Learning from {len(labelled):,} model-labelled sentences and {len(gold):,} gold ones"
        + f", which come {weight} times an epoch" * (weight > 1)
    )
    return [replace(example, weight=weight) for example in gold] + labelled


def _raw_sentences(gold: Sequence[Example], splits: Splits, config: Config) -> list[str]:
    """Short enough to train on, with no repeats, and none from train, dev or test."""
    held_out = HeldOut(document.text for document in (*splits.dev, *splits.test))
    encoding = config.distill.encoding or config.data.encoding
    options = config.data.model_copy(update={"encoding": encoding, "format": None, "columns": None})
    texts, dropped = held_out.cut_from(read_texts(config.distill.raw, options, "distill"))
    level = logging.WARNING if dropped else logging.INFO
    logger.log(level, f"dev or test sentences found in the raw text and dropped: {dropped:,}")
    shown = (read(text, config.text.invisible, config.model.layout).text for text in texts)
    pieces = distinct_sentences(shown, config.train.max_length)
    known = {sentence.text.strip() for sentence in gold}
    if sentences := [text for text in pieces if text not in known]:
        return sentences
    cause = "the raw text has no sentence that is not in train, dev or test"
    raise InputError(cause, "Give text that is not labelled yet", path=config.distill.raw[0])
