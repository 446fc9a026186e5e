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
from latticener.errors import InputError, TrainingError, import_extra
from latticener.scoring.spans import score
from latticener.storage import write_json
from latticener.tagging.calibration import Calibration, outcomes
from latticener.tagging.decoding import tag_documents
from latticener.tagging.folder import load_model, save_model
from latticener.tagging.model import Model
from latticener.text.split import training_examples
from latticener.training.checkpoint import Checkpoint, Checkpoints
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
    for source in filter(None, [config.train.start_from, *config.distill.teachers]):
        if source.resolve() in (output.folder.resolve(), output.model.resolve()):
            role = "teacher" if source in config.distill.teachers else "model that it starts from"
            raise InputError(f"this would replace the {role}", "Set another output")
    stamp = group.from_leader(partial(output.check, resume, overwrite))
    with torch.random.fork_rng(devices=[]), ExitStack() as held:
        # Whatever can be wrong with the input shows here, before anything is replaced.
        current = _Run(config, group, output, resume)
        group.from_leader(partial(current.claim_output, held, stamp, overwrite))
        current.learn()
        return group.from_leader(current.finish)


class _Run:
    def __init__(self, config: Config, group: ProcessGroup, output: Output, resume: bool) -> None:
        self.config, self.group, self.output = config, group, output
        self.began = time.perf_counter()
        self.board: Any = None
        if config.train.tensorboard:
            import_extra("tensorboard", "tensorboard")
        self.splits = group.from_leader(lambda: load_splits(config.data, config.seed))
        examples = training_examples(self.splits.train, config.train.max_length)
        if config.distill.teachers:
            label = partial(with_model_labelled, examples, self.splits, config, group.device)
            examples = group.from_leader(label)
        checkpoints = partial(Checkpoints, output.checkpoint, config, examples, self.splits.dev)
        self.checkpoints = group.from_leader(checkpoints)

        def begin() -> tuple[Model, Checkpoint | None]:
            if resume and output.checkpoint.exists():
                saved = load_model(output.model)
                return saved, self.checkpoints.load(saved)
            return starting_model(config, examples), None

        model, checkpoint = group.from_leader(begin)
        self.trainer = Trainer(model, examples, config, group)
        self.model = replace(model, network=self.trainer.averaged, calibration=Calibration())
        self.history: list[Record] = []
        if checkpoint:
            self.trainer.restore(checkpoint.state)
            self.history = checkpoint.history
            logger.info(f"Resuming after epoch {len(self.history)}")
        sampler, schedule = self.trainer.sampler, self.trainer.schedule
        logger.info(
            f"Training on {len(sampler.lengths):,} sentences ({schedule.characters:,} characters) "
            f"for up to {schedule.epochs} epochs, in batches of {sampler.batch_size}, "
            f"on {group.device}"
        )

    def claim_output(self, held: ExitStack, stamp: Stamp, overwrite: bool) -> None:
        held.enter_context(self.output.claimed(stamp, overwrite))
        if not self.history:
            self.output.clear()
        self.output.write_log(self.history)
        featuriser = self.model.featuriser
        inherited = {"model": featuriser.config, "text": featuriser.normaliser.config}
        self.output.write_config(self.config.model_copy(update=inherited))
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
            weights = self.trainer.averaged_weights
            if not math.isfinite(loss) or not all(w.isfinite().all() for w in weights):
                kept = f"{self.output.model} holds the best so far" if done else "nothing was saved"
                raise TrainingError(
                    f"the loss became NaN or infinite in epoch {done + 1}, and {kept}. "
                    "Lower train.learning_rate, or set train.clip."
                )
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
        self.checkpoints.save(Checkpoint(self.trainer.state(), history))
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
