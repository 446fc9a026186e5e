"""What the leader of a run scores and saves: at the start, after each epoch, and at the end."""

import logging
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import torch

from latticener.data.example import Example
from latticener.data.scoring.spans import score
from latticener.document import Document
from latticener.model.array_network import Loaded
from latticener.model.calibration import Calibration, outcomes
from latticener.model.folder import load_model, save_model
from latticener.model.network import for_tagging
from latticener.ops.devices import device_name
from latticener.tagging.decoding import tag_documents
from latticener.training.output import Output, Record, Stamp
from latticener.training.plan import Plan
from latticener.training.trainer import Trainer

logger = logging.getLogger("latticener")


def on_dev(gold: list[Document], predicted: list[Document]) -> tuple[Record, Calibration, str]:
    """An epoch's scores for its record, the calibration that they give, and their line of log."""
    dev, calibration = score(gold, predicted), Calibration.fit(*outcomes(gold, predicted))
    scores = {"precision": dev.precision, "recall": dev.recall, "f1": dev.f1}
    return scores, calibration, f"dev F1 {100 * dev.f1:6.2f}"


class Recorder:
    def __init__(self, plan: Plan, trainer: Trainer, output: Output) -> None:
        self._plan, self._trainer, self._output = plan, trainer, output
        self._calibration, self._clock = plan.model.calibration, time.perf_counter()
        self._board: Any = None

    def open(
        self, held: ExitStack, stamp: Stamp, overwrite: bool, completed: Sequence[Example]
    ) -> None:
        """Claim the output for as long as `held` lasts, and keep any `completed` examples there."""
        plan, output = self._plan, self._output
        held.enter_context(output.claimed(stamp, overwrite))
        output.open(plan.config, plan.earlier.history if plan.earlier else [])
        plan.checkpoints.completed = plan.earlier.completed if plan.earlier else bool(completed)
        if completed:
            output.write_completed(completed)
        if plan.config.train.tensorboard:
            from torch.utils.tensorboard import SummaryWriter

            self._board = held.enter_context(SummaryWriter(output.folder / "tensorboard"))

    def close_epoch(self, history: list[Record], loss: float, with_dev: bool) -> list[Record]:
        """Score dev and save. The model goes first, so that a checkpoint never runs ahead of it."""
        plan, judge = self._plan, self._plan.judge
        record: Record = {"epoch": len(history) + 1, "loss": loss}
        curves, shown = {"train/loss": loss}, "with dev" * with_dev
        latest = replace(plan.model, network=self._trainer.averaged, calibration=Calibration())
        model = for_tagging(latest)
        if with_dev:  # Its last honest score stands.
            record |= {"dev": history[-1]["dev"], "dev_learned": True}
        elif gold := plan.splits.dev:
            predicted = self._predicted(model, gold)
            record["dev"], self._calibration, shown = on_dev(gold, predicted)
            curves["dev/f1"] = record["dev"]["f1"]
            if judge.lends_dev:  # The saved model cannot score it.
                self._output.write_predictions("dev", gold, predicted)
                record["dev"] = score(gold, predicted).to_json()
        record["seconds"] = round(time.perf_counter() - self._clock, 2)
        history = [*history, record]
        if improved := judge.best_epoch(history) == len(history):
            best = replace(model, calibration=self._calibration, history=tuple(history))
            save_model(best, self._output.model, overwrite=True)
        plan.checkpoints.save(self._trainer.state(), history)
        self._output.write_log(history)
        for name, value in curves.items() if self._board else ():
            self._board.add_scalar(name, value, len(history))
        logger.info(
            f"epoch {len(history):>3}  loss {loss:7.3f}  {shown}  {record['seconds']:6.1f} s"
            + "  best" * (improved and judge.trusted)
        )
        self._clock = time.perf_counter()
        return history

    def final_scores(self, history: list[Record], device: torch.device) -> dict[str, Any]:
        """Of the model as users will get it: from its folder."""
        plan, output = self._plan, self._output
        model = replace(load_model(output.model, device_name(device)), history=tuple(history))
        save_model(model, output.model, overwrite=True)
        metrics: dict[str, Any] = {}
        for split, gold in ("dev", plan.splits.dev), ("test", plan.splits.test):
            if split == "dev" and plan.judge.lends_dev:
                metrics[split] = history[-1]["dev"]
            elif gold:
                predicted = self._predicted(model, gold)
                output.write_predictions(split, gold, predicted)
                metrics[split] = score(gold, predicted).to_json()
        return metrics | {"seed": plan.config.seed, "best_epoch": plan.judge.best_epoch(history)}

    def _predicted(self, model: Loaded, gold: list[Document]) -> list[Document]:
        """Without the old types that `gold` says nothing of."""
        labelled = {entity.label for document in gold for entity in document.entities}
        unknown = frozenset(self._plan.old_types) - labelled
        return tag_documents(replace(model, hidden=unknown), gold)
