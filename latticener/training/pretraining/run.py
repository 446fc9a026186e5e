"""A run of `pretrain` from start to finish: read, ask the teacher, learn, and fold."""

import logging
import os
import random
import time
from dataclasses import replace
from itertools import filterfalse
from typing import Any, cast

import torch

from latticener.config.schema import PretrainRecipe
from latticener.data import Splits, load_splits
from latticener.errors import InputError
from latticener.files.outputs import watching_inputs
from latticener.files.storage import write_json
from latticener.model.features.batch import Batch
from latticener.model.folder import save_model
from latticener.model.network import for_tagging
from latticener.ops.backends import choose_device
from latticener.tagging.decoding import tag_documents
from latticener.text.normalise import Normaliser
from latticener.training.checkpoint import Checkpoints
from latticener.training.new_model import starting_model
from latticener.training.output import Output, Record
from latticener.training.pretraining.apprentice import Apprentice
from latticener.training.pretraining.folding import folded
from latticener.training.pretraining.material import Material
from latticener.training.pretraining.teacher import TransformerTeacher
from latticener.training.pretraining.vectors import with_state_vectors
from latticener.training.process_group import ProcessGroup
from latticener.training.recorder import on_dev
from latticener.training.trainer import Trainer
from latticener.training.warm_start import Beginning, find_origin, resumed, suiting

logger = logging.getLogger("latticener")

# The defaults of `train` here. Text is plenty, so little noise is needed.
_DEFAULTS: dict[str, Any] = {
    **{"epochs": 6, "batch_size": 32, "max_length": 128, "schedule": "linear", "averaging": 0},
    **{"embedding_rate": 1, "dropout": 0.1, "unknown_rate": 0.02, "weight_decay": 0.01},
    **{"margin": 0, "run_on_rate": 0, "added_words": False},
}
_CONTINUING_RATE = 2e-3
_LEAST_COUNTS = {"chars": 2, "bigrams": 4, "words": 2}
# Sentences that settle the targets, and that are held out to measure the error.
_SAMPLE, _HELD_OUT = 1000, 300


@watching_inputs()
def pretrain(config: PretrainRecipe, resume: bool = False, overwrite: bool = False) -> Record:
    """Make a base in `OUTPUT/model`, and return what is also written to `OUTPUT/metrics.json`."""
    output, device = Output(config.output), choose_device(config.device)
    output.refuse_to_replace({config.pretrain.teacher: "teacher", config.train.base_folder: "base"})
    stamp = output.check(resume, overwrite)
    splits = load_splits(config.data, config.seed) if config.data else Splits([], [], [])
    config, origin, earlier = _beginning(config, splits, output, resume)
    normaliser = origin.featuriser.normaliser if origin else Normaliser.of(config.text)
    material = Material.read(config, splits, normaliser)
    teacher = TransformerTeacher(config.pretrain.teacher)
    material.check_types(teacher.labels)
    with (
        torch.random.fork_rng(devices=[]),
        teacher.lessons(material.raw, device) as (taught, states),
    ):
        random.Random(config.seed).shuffle(taught)
        others = material.without_gold(taught)
        aside = [example.text for example in others[: min(_HELD_OUT, len(others) // 10)]]
        examples = others[len(aside) :] + material.gold
        texts = list(filterfalse(set(aside).__contains__, (example.text for example in taught)))
        checkpoints = Checkpoints(output.checkpoint, config, examples, teacher.checksums)
        if origin and earlier:
            checkpoints.check(earlier)
            model = origin
        else:
            model = starting_model(config, examples, origin, _LEAST_COUNTS)
            if not origin:
                model = with_state_vectors(model, texts, states, _LEAST_COUNTS)
        model = replace(model, pretrained=True)
        held_out = model.collate(aside or texts[:_HELD_OUT])
        apprentice = Apprentice(model.network, states, set(material.raw))
        if earlier:
            apprentice.restore_targets(earlier.state)
        else:
            apprentice.prepare(model.collate(texts[:_SAMPLE]))
        trainer = Trainer(
            replace(model, network=apprentice), examples, config, ProcessGroup(device)
        )
        history = earlier.history if earlier else []
        with output.claimed(stamp, overwrite):
            output.open(config, history)
            if earlier:
                trainer.restore(earlier.state)
                logger.info(f"Resuming after epoch {len(history)}")
            else:
                save_model(for_tagging(model), output.unfolded_model)
            logger.info(trainer.describe())
            while len(history) < trainer.schedule.epochs:
                history.append(_run_epoch(trainer, len(history), held_out, output))
                learned = for_tagging(folded(model.with_network(trainer.averaged)))
                if material.dev:
                    predicted = tag_documents(learned, material.dev)
                    history[-1]["dev"], calibration, shown = on_dev(material.dev, predicted)
                    learned = replace(learned, calibration=calibration)
                    logger.info(shown)
                save_model(replace(learned, history=tuple(history)), output.model, overwrite=True)
                checkpoints.save(trainer.state() | apprentice.targets(), history)
                output.write_log(history)
            metrics = {"seed": config.seed, "unexplained": history[-1]["unexplained"]}
            write_json(output.metrics, metrics)
    return metrics


def _beginning(
    config: PretrainRecipe, splits: Splits, output: Output, resume: bool
) -> Beginning[PretrainRecipe]:
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise InputError("pretrain runs in one process", "Start it without torchrun")
    if resume and output.checkpoint.exists():
        return resumed(config, output.checkpoint, output.unfolded_model)
    config, origin, _ = find_origin(suiting(config, splits.train))
    if config.model.transformer or config.model.word_table_per_direction:
        cause = "a base can have no transformer, and only one word table"
        raise InputError(cause, "Continue another model", path=config.train.base)
    rate = {"learning_rate": _CONTINUING_RATE} if origin else {}
    return Beginning(config.with_defaults("train", **_DEFAULTS | rate), origin)


def _run_epoch(trainer: Trainer, done: int, held_out: Batch, output: Output) -> Record:
    began = time.perf_counter()
    loss = trainer.run_epoch(done)
    trainer.check_finite(loss, done, output.model)
    unexplained = cast(Apprentice, trainer.averaged).unexplained(held_out)
    seconds = round(time.perf_counter() - began, 2)
    logger.info(
        f"epoch {done + 1:>3}  loss {loss:7.3f}  unexplained {unexplained:6.1%}  {seconds:6.1f} s"
    )
    return {"epoch": done + 1, "loss": loss, "unexplained": unexplained, "seconds": seconds}
