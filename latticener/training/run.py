"""A run from start to finish: read, complete the labels, learn epoch by epoch, and score."""

import logging
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from os import PathLike
from typing import Any

import torch

from latticener.config.loading import load_config
from latticener.config.schema import Config
from latticener.files.outputs import watching_inputs
from latticener.files.storage import write_json
from latticener.training.completion import with_gaps_filled
from latticener.training.output import Output
from latticener.training.plan import make_plan
from latticener.training.process_group import ProcessGroup, join_processes
from latticener.training.recorder import Recorder
from latticener.training.trainer import Trainer
from latticener.training.warm_start import WITHOUT_BASE, has_lost_base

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


@watching_inputs()
def run_once(asked: Config, group: ProcessGroup, resume: bool, overwrite: bool) -> dict[str, Any]:
    output, began = Output(asked.output), time.perf_counter()
    output.refuse_to_replace(_inputs(asked))
    stamp = group.from_leader(partial(output.check, resume, overwrite))
    with torch.random.fork_rng(devices=[]), ExitStack() as held:
        # Whatever can be wrong with the input shows here, before anything is replaced.
        plan = group.from_leader(partial(make_plan, asked, output, resume, group.device))
        config, examples = plan.config, plan.examples

        if has_gaps := any(example.labelled is not None for example in examples):
            dev = plan.splits.dev if plan.judge.trusted else []
            examples = with_gaps_filled(examples, plan.model, config, group, dev, plan.old_types)

        trainer = Trainer(plan.model, examples, config, group, plan.old_types)
        history = plan.earlier.history if plan.earlier else []
        if plan.earlier:
            trainer.restore(plan.earlier.state)
            logger.info(f"Resuming after epoch {len(history)}")
        logger.info(trainer.describe())

        recorder = Recorder(plan, trainer, output)
        completed = examples if (has_gaps or plan.old_types) and not plan.earlier else []
        group.from_leader(lambda: recorder.open(held, stamp, overwrite, completed))
        while len(history) < trainer.schedule.epochs and not plan.judge.has_stalled(history):
            with_dev = plan.judge.learns_dev(history, trainer.schedule.epochs)
            loss = trainer.run_epoch(len(history), with_dev)
            trainer.check_finite(loss, len(history), output.model)
            history = group.from_leader(partial(recorder.close_epoch, history, loss, with_dev))
        if len(history) < trainer.schedule.epochs:
            logger.info(f"Stopping early: dev has not improved for {plan.judge.patience} epochs")

        metrics = group.from_leader(partial(recorder.final_scores, history, group.device))
        metrics["seconds"] = group.from_leader(lambda: round(time.perf_counter() - began, 1))
        group.from_leader(partial(write_json, output.metrics, metrics))
    if has_lost_base(asked, config) and not plan.earlier:  # The first warning has scrolled away.
        logger.warning(f"This run started from random weights. {WITHOUT_BASE}")
    return metrics


def _inputs(config: Config) -> dict[Any, str]:
    return {
        config.train.start_from: "model that it starts from",
        config.train.base_folder: "base",
        **{path: "train data" for path in config.data.train if not path.is_dir()},
        **dict.fromkeys(config.distill.teachers, "teacher"),
    }
