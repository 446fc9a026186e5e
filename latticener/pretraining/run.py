"""A run of `pretrain` from start to finish: read, ask the teacher, learn, and fold."""

import logging
import os
import random
import time
from dataclasses import replace
from typing import Any, cast

import torch

from latticener.config.data import ReadOptions
from latticener.config.schema import BaseConfig
from latticener.distillation.sentences import distinct_sentences, read_texts
from latticener.errors import InputError
from latticener.features.batch import Batch
from latticener.ops.backends import choose_device
from latticener.pretraining.apprentice import Apprentice
from latticener.pretraining.folding import folded
from latticener.pretraining.teacher import TransformerTeacher
from latticener.storage import write_json
from latticener.tagging.folder import save_model
from latticener.tagging.network import for_inference
from latticener.text.normalise import Normaliser
from latticener.training.checkpoint import Checkpoints
from latticener.training.origin import Beginning, find_origin, resumed
from latticener.training.output import Output, Record
from latticener.training.process_group import ProcessGroup
from latticener.training.start import starting_model
from latticener.training.trainer import Trainer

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
_SAMPLE, _HELD_OUT, _LEAST_SENTENCES = 1000, 300, 20


def pretrain(config: BaseConfig, resume: bool = False, overwrite: bool = False) -> Record:
    """Make a base in `OUTPUT/model`, and return what is also written to `OUTPUT/metrics.json`."""
    output, device = Output(config.output), choose_device(config.device)
    output.refuse_to_replace({config.pretrain.teacher: "teacher", config.train.base_folder: "base"})
    stamp = output.check(resume, overwrite)
    config, origin, earlier = _beginning(config, output, resume and output.checkpoint.exists())
    normaliser = origin.featuriser.normaliser if origin else Normaliser.of(config.text)
    texts = _sentences(config, normaliser)
    teacher = TransformerTeacher(config.pretrain.teacher)
    with torch.random.fork_rng(devices=[]), teacher.lessons(texts, device) as (examples, states):
        random.Random(config.seed).shuffle(examples)
        count = min(_HELD_OUT, len(examples) // 10)
        aside, examples = [example.text for example in examples[:count]], examples[count:]
        checkpoints = Checkpoints(output.checkpoint, config, examples, teacher.checksums)
        if earlier:
            checkpoints.check(earlier)
        model = (
            origin
            if origin and earlier
            else starting_model(config, examples, origin, _LEAST_COUNTS)
        )
        model = replace(model, pretrained=True)
        held_out = model.collate(aside)
        apprentice = Apprentice(model.network, states, states.size)
        if earlier:
            apprentice.restore_targets(earlier.state)
        else:
            apprentice.prepare(model.collate([example.text for example in examples[:_SAMPLE]]))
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
                save_model(for_inference(model), output.unfolded_model)
            logger.info(trainer.describe())
            while len(history) < trainer.schedule.epochs:
                history.append(_run_epoch(trainer, len(history), held_out, output))
                learned = replace(model, network=trainer.averaged, history=tuple(history))
                save_model(for_inference(folded(learned)), output.model, overwrite=True)
                checkpoints.save(trainer.state() | apprentice.targets(), history)
                output.write_log(history)
            metrics = {"seed": config.seed, "unexplained": history[-1]["unexplained"]}
            write_json(output.metrics, metrics)
    return metrics


def _beginning(config: BaseConfig, output: Output, resumes: bool) -> Beginning[BaseConfig]:
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise InputError("pretrain runs in one process", "Start it without torchrun")
    if resumes:
        return resumed(config, output.checkpoint, output.unfolded_model)
    config, origin, _ = find_origin(config)
    if config.model.transformer or config.model.word_table_per_direction:
        cause = "a base can have no transformer, and only one word table"
        raise InputError(cause, "Continue another model", path=config.train.base)
    rate = {"learning_rate": _CONTINUING_RATE} if origin else {}
    config = config.with_defaults("train", **_DEFAULTS | rate)
    if config.train.run_on_rate:
        raise InputError("the teacher reads each sentence as it is", "Set train.run_on_rate to 0")
    return Beginning(config, origin)


def _sentences(config: BaseConfig, normaliser: Normaliser) -> list[str]:
    """In their plain form, so that the teacher sees no more of a difference than the base does."""
    block = config.pretrain
    texts = read_texts(block.raw, ReadOptions(encoding=block.encoding, keys=block.keys), "pretrain")
    plain = (normaliser.plain(normaliser.visible(text)) for text in texts)
    sentences = distinct_sentences(plain, config.train.max_length)
    if len(sentences) < _LEAST_SENTENCES:
        cause = f"the raw text has only {len(sentences)} distinct sentences"
        remedy = f"Give at least {_LEAST_SENTENCES}, and many thousands for a useful base"
        raise InputError(cause, remedy, path=block.raw[0])
    return sentences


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
