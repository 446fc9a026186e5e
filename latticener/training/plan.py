"""All that the leader of a run prepares: its settings, its data and the model to start with."""

import logging
from dataclasses import replace
from typing import NamedTuple

import torch

from latticener.config.schema import Config
from latticener.data import Splits, load_splits
from latticener.data.example import Example, labels_of, training_examples
from latticener.data.inspection import warn_of_suspicions
from latticener.document import Document
from latticener.errors import InputError, import_extra
from latticener.model.folder import content_checksum
from latticener.model.network import Trainable, for_tagging
from latticener.text.layout import read_document
from latticener.training.checkpoint import Checkpoint, Checkpoints
from latticener.training.completion import restored
from latticener.training.distillation import with_model_labelled
from latticener.training.judging import Judge
from latticener.training.new_model import starting_model
from latticener.training.old_types import refuse_stray_labels, with_old_types
from latticener.training.openness import completed_for, taught_types
from latticener.training.output import Output
from latticener.training.warm_start import find_origin, resumed, suiting, warmed

logger = logging.getLogger("latticener")


class Plan(NamedTuple):
    """`old_types` are those of the starting model on which the data is silent."""

    config: Config
    splits: Splits
    judge: Judge
    model: Trainable
    examples: list[Example]
    old_types: list[str]
    checkpoints: Checkpoints
    earlier: Checkpoint | None


def make_plan(config: Config, output: Output, resume: bool, device: torch.device) -> Plan:
    if config.train.tensorboard:
        import_extra("tensorboard", "tensorboard")
    splits = load_splits(config.data, config.seed, continues=bool(config.train.start_from))
    warn_of_suspicions(splits.sources)
    if resume and output.checkpoint.exists():
        config, origin, earlier = resumed(config, output.checkpoint, output.model)
    else:
        config, origin, earlier = find_origin(suiting(config, splits.train))
    judge = Judge.of(splits, config)
    if origin and not earlier and splits.dev_is_share and _learned_dev(origin):
        logger.warning(
            "The starting model learned from its own dev set. If this one is drawn from the "
            "same data, its F1 is too high."
        )
    gold = _examples(splits.train, config)
    lent = _examples(splits.dev, config) if judge.lends_dev else []
    known = origin.labels if origin and config.train.start_from else ()
    _check_labelled(config, known + labels_of(gold + lent))
    taught = taught_types(gold + lent)
    lost = [label for label in _lost_types(config) if label not in taught]
    old_types = [label for label in known if label not in taught.union(lost)]
    config = warmed(config, origin, bool(old_types))
    if origin and known and not earlier:
        origin.network.to(device)
        refuse_stray_labels(splits.train + splits.dev * splits.dev_is_share, for_tagging(origin))

    examples = _with_raw_text(gold, splits, config, device)
    examples += [replace(own, source="dev", weight=examples[0].weight) for own in lent]
    teachers = list(map(content_checksum, config.distill.teachers))
    checkpoints = Checkpoints(output.checkpoint, config, examples, teachers, splits.dev)
    if earlier:
        checkpoints.check(earlier)
    model = origin if origin and earlier else starting_model(config, examples, origin)

    examples = [completed_for(example, lost, model.labels) for example in examples]
    if earlier and earlier.completed:
        examples = restored(examples, output.read_completed(len(examples)), config.model.nested)
    elif origin and not earlier:
        # Partial labels of a type say nothing of its other entities, which the model still knows.
        settled = taught_types([own for own in gold + lent if own.labelled != frozenset()])
        if unsettled := [label for label in known if label not in {*settled, *_lost_types(config)}]:
            examples = with_old_types(examples, for_tagging(origin), unsettled, model)
    return Plan(config, splits, judge, model, examples, old_types, checkpoints, earlier)


def _examples(documents: list[Document], config: Config) -> list[Example]:
    shown = (read_document(own, config.text.invisible, config.model.layout) for own in documents)
    return training_examples(shown, config.train.max_length, config.model.nested)


def _with_raw_text(
    gold: list[Example], splits: Splits, config: Config, device: torch.device
) -> list[Example]:
    if not config.distill.teachers:
        return gold
    if config.model.transformer:
        cause = "a student has no transformer, and the model in train.start_from has one"
        raise InputError(cause, "Leave train.start_from out")
    return with_model_labelled(gold, splits, config, device)


def _check_labelled(config: Config, labels: tuple[str, ...]) -> None:
    if unknown := [label for label in config.data.labelled if label not in labels]:
        cause = f"data.labelled names {', '.join(unknown)}, which train never labels"
        raise InputError(cause, f"Name some of {', '.join(dict.fromkeys(labels))}")


def _lost_types(config: Config) -> list[str]:
    """Those that `data.labels` renames or drops. A saved model is to lose them."""
    return [label for label, renamed in config.data.labels.items() if renamed != label]


def _learned_dev(model: Trainable) -> bool:
    return any("dev_learned" in record for record in model.history)
