"""A run from start to finish: read, learn epoch by epoch, keep the best, and score it."""

import logging
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any, NamedTuple

import torch

from latticener.config.loading import load_config
from latticener.config.schema import Config
from latticener.corpus import load_splits
from latticener.corpus.labels import relabelled
from latticener.distillation import with_model_labelled
from latticener.document import Document
from latticener.errors import InputError, import_extra
from latticener.example import Example, labels_of
from latticener.inspection import warn_of_suspicions
from latticener.ops.devices import device_name
from latticener.scoring.spans import score
from latticener.storage import write_json
from latticener.tagging.calibration import Calibration, outcomes
from latticener.tagging.decoding import tag_documents
from latticener.tagging.folder import content_checksum, load_model, save_model
from latticener.tagging.inference import Loaded
from latticener.tagging.network import Trainable, for_inference
from latticener.text.layout import read_document
from latticener.text.split import training_examples
from latticener.training.checkpoint import Checkpoint, Checkpoints
from latticener.training.completion import restored, with_gaps_filled, with_old_types
from latticener.training.judging import Judge
from latticener.training.origin import (
    WITHOUT_BASE,
    find_origin,
    has_lost_base,
    resumed,
    suiting,
    warmed,
)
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
    sources: dict[Any, str] = {
        config.train.start_from: "model that it starts from",
        config.train.base_folder: "base",
        **{path: "train data" for path in config.data.train if not path.is_dir()},
    }
    output.refuse_to_replace(sources | dict.fromkeys(config.distill.teachers, "teacher"))
    stamp = group.from_leader(partial(output.check, resume, overwrite))
    with torch.random.fork_rng(devices=[]), ExitStack() as held:
        # Whatever can be wrong with the input shows here, before anything is replaced.
        current = _Run(config, group, output, resume)
        group.from_leader(partial(current.claim_output, held, stamp, overwrite))
        current.learn()
        metrics = group.from_leader(current.finish)
    if has_lost_base(config, current.config):  # The first warning has scrolled away by now.
        logger.warning(f"This run started from random weights. {WITHOUT_BASE}")
    return metrics


class _Start(NamedTuple):
    """All that the leader prepares. `old_types` are those of the model that no data labels."""

    config: Config
    judge: Judge
    model: Trainable
    examples: list[Example]
    old_types: list[str]
    checkpoints: Checkpoints
    earlier: Checkpoint | None


class _Run:
    def __init__(self, config: Config, group: ProcessGroup, output: Output, resume: bool) -> None:
        self.group, self.output, self.began = group, output, time.perf_counter()
        self.board: Any = None
        if config.train.tensorboard:
            import_extra("tensorboard", "tensorboard")
        self.splits = group.from_leader(
            lambda: load_splits(config.data, config.seed, continues=bool(config.train.start_from))
        )
        start = group.from_leader(
            partial(self._begin, config, resume and output.checkpoint.exists())
        )
        self.config, self.judge, model, examples, self.old_types, self.checkpoints, earlier = start
        is_partial = any(example.partial for example in examples)
        if is_partial:
            dev = self.splits.dev if self.judge.trusted else []
            examples = with_gaps_filled(examples, model, self.config, group, dev)
        self.completed = examples if not earlier and (is_partial or self.old_types) else None
        self.checkpoints.completed = earlier.completed if earlier else bool(self.completed)
        self.trainer = Trainer(model, examples, self.config, group)
        self.model = replace(model, network=self.trainer.averaged, calibration=Calibration())
        self.calibration, self.history = model.calibration, list[Record]()
        if earlier:
            self.trainer.restore(earlier.state)
            self.history = earlier.history
            logger.info(f"Resuming after epoch {len(self.history)}")
        logger.info(self.trainer.describe())

    def _begin(self, config: Config, resumes: bool) -> _Start:
        output = self.output
        warn_of_suspicions(self.splits.sources)
        config, origin, earlier = (
            resumed(config, output.checkpoint, output.model)
            if resumes
            else find_origin(suiting(config, self.splits.train))
        )
        config = warmed(config, origin)
        judge = Judge.of(self.splits, config)
        if origin and not earlier and self.splits.dev_is_share and _learned_dev(origin):
            logger.warning(
                "The starting model learned from its own dev set. If this one is drawn from the "
                "same data, its F1 is too high."
            )
        examples = self._examples(config, judge)
        teachers = list(map(content_checksum, config.distill.teachers))
        checkpoints = Checkpoints(output.checkpoint, config, examples, teachers, self.splits.dev)
        if earlier:
            checkpoints.check(earlier)
        model = origin if origin and earlier else starting_model(config, examples, origin)
        decided = {*labels_of(examples), *_forgotten(config)}
        old_types = [label for label in model.labels if label not in decided]
        if earlier and earlier.completed:
            examples = restored(examples, output.read_completed(len(examples)), config.model.nested)
        elif origin and old_types and not earlier:
            origin.network.to(self.group.device)
            examples = with_old_types(
                examples, for_inference(origin), old_types, config.model.nested
            )
        return _Start(config, judge, model, examples, old_types, checkpoints, earlier)

    def _examples(self, config: Config, judge: Judge) -> list[Example]:
        def prepared(documents: list[Document]) -> list[Example]:
            shown = (
                read_document(d, config.text.invisible, config.model.layout) for d in documents
            )
            return training_examples(shown, config.train.max_length, config.model.nested)

        examples = prepared(self.splits.train)
        if config.distill.teachers:
            if config.model.transformer:
                cause = "a student has no transformer, and the model in train.start_from has one"
                raise InputError(cause, "Leave train.start_from out")
            examples = with_model_labelled(examples, self.splits, config, self.group.device)
        lent = prepared(self.splits.dev) if judge.lends_dev else []
        return examples + [replace(own, source="dev", weight=examples[0].weight) for own in lent]

    def claim_output(self, held: ExitStack, stamp: Stamp, overwrite: bool) -> None:
        held.enter_context(self.output.claimed(stamp, overwrite))
        self.output.open(self.config, self.history)
        if self.completed:
            self.output.write_completed(self.completed)
        if self.config.train.tensorboard:
            from torch.utils.tensorboard import SummaryWriter

            self.board = held.enter_context(SummaryWriter(self.output.folder / "tensorboard"))

    def learn(self) -> None:
        while (done := len(self.history)) < (epochs := self.trainer.schedule.epochs):
            if self.judge.has_stalled(self.history):
                logger.info(
                    f"Stopping early: dev has not improved for {self.judge.patience} epochs"
                )
                break
            began, with_dev = time.perf_counter(), self.judge.learns_dev(self.history, epochs)
            loss = self.trainer.run_epoch(done, with_dev)
            self.trainer.check_finite(loss, done, self.output.model)
            self.history = self.group.from_leader(partial(self._close_epoch, loss, began, with_dev))

    def _close_epoch(self, loss: float, began: float, with_dev: bool) -> list[Record]:
        """Score dev and save. The model goes first, so that a checkpoint never runs ahead of it."""
        record: Record = {"epoch": len(self.history) + 1, "loss": loss}
        curves, shown = {"train/loss": loss}, "with dev" * with_dev
        model = for_inference(self.model)
        if with_dev:  # Its last honest score stands.
            record |= {"dev": self.history[-1]["dev"], "dev_learned": True}
        elif gold := self.splits.dev:
            predicted = self._predicted(model, gold)
            self.calibration = Calibration.fit(*outcomes(gold, predicted))
            dev = score(gold, predicted)
            record["dev"] = {"precision": dev.precision, "recall": dev.recall, "f1": dev.f1}
            curves["dev/f1"], shown = dev.f1, f"dev F1 {100 * dev.f1:6.2f}"
            if self.judge.lends_dev:  # The saved model cannot score it.
                self.output.write_predictions("dev", gold, predicted)
                record["dev"] = dev.to_json()
        record["seconds"] = round(time.perf_counter() - began, 2)
        history = [*self.history, record]
        if improved := self.judge.best_epoch(history) == len(history):
            best = replace(model, calibration=self.calibration, history=tuple(history))
            save_model(best, self.output.model, overwrite=True)
        self.checkpoints.save(self.trainer.state(), history)
        self.output.write_log(history)
        for name, value in curves.items() if self.board else ():
            self.board.add_scalar(name, value, len(history))
        logger.info(
            f"epoch {len(history):>3}  loss {loss:7.3f}  {shown}  {record['seconds']:6.1f} s"
            + "  best" * (improved and self.judge.trusted)
        )
        return history

    def finish(self) -> dict[str, Any]:
        """Score the model as users will get it: from its folder."""
        model = load_model(self.output.model, device_name(self.group.device))
        model = replace(model, history=tuple(self.history))
        save_model(model, self.output.model, overwrite=True)
        metrics: dict[str, Any] = {}
        for split, gold in ("dev", self.splits.dev), ("test", self.splits.test):
            if split == "dev" and self.judge.lends_dev:
                metrics[split] = self.history[-1]["dev"]
            elif gold:
                predicted = self._predicted(model, gold)
                self.output.write_predictions(split, gold, predicted)
                metrics[split] = score(gold, predicted).to_json()
        metrics["seed"] = self.config.seed
        metrics["best_epoch"] = self.judge.best_epoch(self.history)
        metrics["seconds"] = round(time.perf_counter() - self.began, 1)
        write_json(self.output.metrics, metrics)
        return metrics

    def _predicted(self, model: Loaded, gold: list[Document]) -> list[Document]:
        """Without the old types that `gold` says nothing of."""
        labelled = {entity.label for document in gold for entity in document.entities}
        unknown = [label for label in self.old_types if label not in labelled]
        return relabelled(tag_documents(model, gold), dict.fromkeys(unknown))


def _learned_dev(model: Trainable) -> bool:
    return any("dev_learned" in record for record in model.history)


def _forgotten(config: Config) -> list[str]:
    """The types that a saved model is to lose."""
    dropped = [label for label, renamed in config.data.labels.items() if renamed != label]
    return dropped if config.train.start_from else []
