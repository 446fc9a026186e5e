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
from latticener.tagging.folder import load_model, save_model
from latticener.tagging.model import Model
from latticener.tagging.tagger import Tagger
from latticener.text.split import training_pieces
from latticener.training.checkpoint import Checkpoint, Checkpoints
from latticener.training.learner import Learner
from latticener.training.output import Output, Record
from latticener.training.start import starting_model
from latticener.training.team import Team, joined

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
    with joined(settings) as team:
        return run_once(settings, team, resume, overwrite)


def run_once(config: Config, team: Team, resume: bool, overwrite: bool) -> dict[str, Any]:
    output = Output(config.output)
    for source in filter(None, [config.train.start_from, *config.distill.teachers]):
        if source.resolve() in (output.folder.resolve(), output.model.resolve()):
            role = "teacher" if source in config.distill.teachers else "model that it starts from"
            raise InputError(f"this would replace the {role}", "Set another output")
    team.from_leader(partial(output.check, resume, overwrite))
    with torch.random.fork_rng(devices=[]), ExitStack() as held:
        # Whatever can be wrong with the input shows here, before anything is replaced.
        current = _Run(config, team, output, resume)
        team.from_leader(partial(current.claim_output, held))
        current.learn()
        return team.from_leader(current.finish)


class _Run:
    def __init__(self, config: Config, team: Team, output: Output, resume: bool) -> None:
        self.config, self.team, self.output = config, team, output
        self.began = time.perf_counter()
        self.board: Any = None
        if config.train.tensorboard:
            import_extra("tensorboard", "tensorboard")
        self.splits = team.from_leader(lambda: load_splits(config.data, config.seed))
        sentences = training_pieces(self.splits.train, config.train.max_length)
        if config.distill.teachers:
            label = partial(with_model_labelled, sentences, self.splits, config, team.device)
            sentences = team.from_leader(label)
        self.checkpoints = Checkpoints(output.checkpoint, config, [*sentences, *self.splits.dev])

        def begin() -> tuple[Model, Checkpoint | None]:
            if resume and output.checkpoint.exists():
                checkpoint = self.checkpoints.load()
                return load_model(output.model), checkpoint
            return starting_model(config, sentences), None

        model, checkpoint = team.from_leader(begin)
        self.learner = Learner(model, sentences, config, team)
        self.model = replace(model, network=self.learner.averaged, calibration=Calibration())
        self.history: list[Record] = []
        if checkpoint:
            self.learner.restore(checkpoint.state)
            self.history = checkpoint.history
            logger.info(f"Resuming after epoch {len(self.history)}")
        plan = self.learner.plan
        logger.info(
            f"Training on {len(sentences):,} sentences ({plan.lengths.sum():,} characters) for up "
            f"to {plan.epochs} epochs, in batches of {plan.batch_size}, on {team.device}"
        )

    def claim_output(self, held: ExitStack) -> None:
        held.enter_context(self.output.locked())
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
        while (done := len(self.history)) < self.learner.plan.epochs:
            if _epochs_without_gain(self.history) >= patience:
                logger.info(f"Stopping early: dev has not improved for {patience} epochs")
                break
            began = time.perf_counter()
            loss = self.learner.run_epoch(done)
            weights = self.learner.averaged_weights
            if not math.isfinite(loss) or not all(w.isfinite().all() for w in weights):
                kept = f"{self.output.model} holds the best so far" if done else "nothing was saved"
                raise TrainingError(
                    f"the loss became NaN or infinite in epoch {done + 1}, and {kept}. "
                    "Lower train.learning_rate, or set train.clip."
                )
            self.history = self.team.from_leader(partial(self._close_epoch, loss, began))

    def _close_epoch(self, loss: float, began: float) -> list[Record]:
        """Score dev and save. The model goes first, so that a checkpoint never runs ahead of it."""
        predicted = Tagger(self.model)._tag(self.splits.dev)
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
        self.checkpoints.save(Checkpoint(self.learner.state(), history))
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
        model.network.to(self.team.device)
        metrics: dict[str, Any] = {}
        for split, gold in ("dev", self.splits.dev), ("test", self.splits.test):
            if gold:
                predicted = Tagger(model)._tag(gold)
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
