"""A run from start to finish: read, learn epoch by epoch, keep the best, and score it."""

import logging
import math
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any

import torch

from latticener.config.loading import load_config
from latticener.config.schema import Config
from latticener.corpus import load_splits
from latticener.distillation import with_model_labelled
from latticener.errors import InputError, import_extra
from latticener.example import Example
from latticener.inspection import warn_of_suspicions
from latticener.scoring.spans import score
from latticener.storage import write_json
from latticener.tagging.calibration import Calibration, outcomes
from latticener.tagging.decoding import tag_documents
from latticener.tagging.folder import content_checksum, load_model, save_model
from latticener.tagging.model import Model
from latticener.text.invisible import visible_document
from latticener.text.split import training_examples
from latticener.training.checkpoint import Checkpoint, Checkpoints
from latticener.training.origin import WARM_START, find_origin, resumed
from latticener.training.output import Output, Record, Stamp
from latticener.training.process_group import ProcessGroup, join_processes
from latticener.training.start import starting_model
from latticener.training.trainer import Trainer

logger = logging.getLogger("latticener")


def train(
    config: str | PathLike[str] | Mapping[str, Any],
    overrides: Sequence[str] = (),
    *,
    resume: bool = False,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Train a model, and return what is also written to `OUTPUT/metrics.json`.

    Args:
        config: a YAML file, a shipped config's name, or the settings as a mapping.
        overrides: such as `["train.epochs=3"]`.
    """
    settings = load_config(config, [overrides] if isinstance(overrides, str) else overrides)
    with join_processes(settings) as group:
        return run_once(settings, group, resume, overwrite)


def run_once(config: Config, group: ProcessGroup, resume: bool, overwrite: bool) -> dict[str, Any]:
    output = Output(config.output)
    sources = {
        config.train.start_from: "model that it starts from",
        config.train.base_folder: "base",
    }
    output.refuse_to_replace(sources | dict.fromkeys(config.distill.teachers, "teacher"))
    stamp = group.from_leader(partial(output.check, resume, overwrite))
    with torch.random.fork_rng(devices=[]), ExitStack() as held:
        # Whatever can be wrong with the input shows here, before anything is replaced.
        current = _Run(config, group, output, resume)
        group.from_leader(partial(current.claim_output, held, stamp, overwrite))
        current.learn()
        return group.from_leader(current.finish)


class _Run:
    def __init__(self, config: Config, group: ProcessGroup, output: Output, resume: bool) -> None:
        self.group, self.output, self.began = group, output, time.perf_counter()
        self.board: Any = None
        if config.train.tensorboard:
            import_extra("tensorboard", "tensorboard")
        self.splits = group.from_leader(lambda: load_splits(config.data, config.seed))
        begin = partial(self._begin, config, resume and output.checkpoint.exists())
        self.config, model, examples, self.checkpoints, earlier = group.from_leader(begin)
        self.trainer = Trainer(model, examples, self.config, group)
        self.model = replace(model, network=self.trainer.averaged, calibration=Calibration())
        self.history: list[Record] = []
        if earlier:
            self.trainer.restore(earlier.state)
            self.history = earlier.history
            logger.info(f"Resuming after epoch {len(self.history)}")
        logger.info(self.trainer.describe())

    def _begin(
        self, config: Config, resumes: bool
    ) -> tuple[Config, Model, list[Example], Checkpoints, Checkpoint | None]:
        output = self.output
        warn_of_suspicions(self.splits.sources)
        config, origin, earlier = (
            resumed(config, output.checkpoint, output.model) if resumes else find_origin(config)
        )
        if origin and origin.pretrained and not config.model.transformer:
            config = config.with_defaults("train", **WARM_START)
        examples = self._examples(config)
        teachers = list(map(content_checksum, config.distill.teachers))
        checkpoints = Checkpoints(output.checkpoint, config, examples, teachers, self.splits.dev)
        if earlier:
            checkpoints.check(earlier)
        model = origin if origin and earlier else starting_model(config, examples, origin)
        return config, model, examples, checkpoints, earlier

    def _examples(self, config: Config) -> list[Example]:
        train = self.splits.train
        documents = map(visible_document, train) if config.text.invisible else train
        gold = training_examples(documents, config.train.max_length)
        if not config.distill.teachers:
            return gold
        if config.model.transformer:
            cause = (
                "a student runs without a transformer, and the model in train.start_from has one"
            )
            raise InputError(cause, "Leave train.start_from out")
        return with_model_labelled(gold, self.splits, config, self.group.device)

    def claim_output(self, held: ExitStack, stamp: Stamp, overwrite: bool) -> None:
        held.enter_context(self.output.claimed(stamp, overwrite))
        self.output.open(self.config, self.history)
        if self.config.train.tensorboard:
            from torch.utils.tensorboard import SummaryWriter

            self.board = held.enter_context(SummaryWriter(self.output.folder / "tensorboard"))

    def learn(self) -> None:
        patience = self.config.train.patience or math.inf
        while (done := len(self.history)) < self.trainer.schedule.epochs:
            if _epochs_without_gain(self.history) >= patience:
                logger.info(f"Stopping early: dev has not improved for {patience} epochs")
                break
            began = time.perf_counter()
            loss = self.trainer.run_epoch(done)
            self.trainer.check_finite(loss, done, self.output.model)
            self.history = self.group.from_leader(partial(self._close_epoch, loss, began))

    def _close_epoch(self, loss: float, began: float) -> list[Record]:
        """Score dev and save. The model goes first, so that a checkpoint never runs ahead of it."""
        predicted = tag_documents(self.model, self.splits.dev)
        dev = score(self.splits.dev, predicted)
        record = {
            "epoch": len(self.history) + 1,
            "loss": loss,
            "dev": {"precision": dev.precision, "recall": dev.recall, "f1": dev.f1},
            "seconds": round(time.perf_counter() - began, 2),
        }
        history = [*self.history, record]
        improved = _best_epoch(history) == len(history)
        if improved:
            calibration = Calibration.fit(*outcomes(self.splits.dev, predicted))
            best = replace(self.model, calibration=calibration, history=tuple(history))
            save_model(best, self.output.model, overwrite=True)
        self.checkpoints.save(self.trainer.state(), history)
        self.output.write_log(history)
        if self.board:
            for name, value in ("train/loss", loss), ("dev/f1", dev.f1):
                self.board.add_scalar(name, value, len(history))
        logger.info(
            f"epoch {len(history):>3}  loss {loss:7.3f}  dev F1 {100 * dev.f1:6.2f}  "
            f"{record['seconds']:6.1f} s{'  best' * improved}"
        )
        return history

    def finish(self) -> dict[str, Any]:
        """Score the model as users will get it: from its folder."""
        model = replace(load_model(self.output.model), history=tuple(self.history))
        save_model(model, self.output.model, overwrite=True)
        model.network.to(self.group.device)
        metrics: dict[str, Any] = {}
        for split, gold in ("dev", self.splits.dev), ("test", self.splits.test):
            if gold:
                predicted = tag_documents(model, gold)
                self.output.write_predictions(split, gold, predicted)
                metrics[split] = score(gold, predicted).to_json()
        metrics["seed"], metrics["best_epoch"] = self.config.seed, _best_epoch(self.history)
        metrics["seconds"] = round(time.perf_counter() - self.began, 1)
        write_json(self.output.metrics, metrics)
        return metrics


def _epochs_without_gain(history: Sequence[Record]) -> int:
    """A run that is still at an F1 of 0 has yet to begin, and is not stopped."""
    scores = [row["dev"]["f1"] for row in history]
    return len(scores) - 1 - scores.index(max(scores)) if any(scores) else 0


def _best_epoch(history: Sequence[Record]) -> int:
    """Counted from 1. The later of equals wins, as it has learned more."""
    return max(history, key=lambda row: (row["dev"]["f1"], row["epoch"]))["epoch"] if history else 0
