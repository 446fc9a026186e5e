"""One run for each of several seeds, and the scores that a run prints."""

import logging
import statistics
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from latticener.config.schema import Config
from latticener.data.scoring.spans import INTERVAL_HEADING, aligned, shown_interval
from latticener.files.storage import write_json
from latticener.training.output import Output
from latticener.training.process_group import ProcessGroup
from latticener.training.run import run_once

logger = logging.getLogger("latticener")

_SPLITS, _SCORES = ("dev", "test"), ("precision", "recall", "f1")


def run_seeds(
    config: Config, seeds: Sequence[int], group: ProcessGroup, resume: bool, overwrite: bool
) -> dict[str, Any]:
    """Train into `OUTPUT/seed-N`, and write the means to `OUTPUT/summary.json`."""
    configs = [
        config.model_copy(update={"seed": seed, "output": config.output / f"seed-{seed}"})
        for seed in seeds
    ]
    for own in configs:  # Refuse now, not after the first seeds have trained.
        group.from_leader(partial(Output(own.output).check, resume, overwrite))
    runs = []
    for own in configs:
        logger.info(f"Seed {own.seed}")
        runs.append(run_once(own, group, resume, overwrite))
    result: dict[str, Any] = {"seeds": list(seeds)}
    for split in filter(runs[0].__contains__, _SPLITS):
        result[split] = {name: _spread([run[split][name] for run in runs]) for name in _SCORES}
        bounds = zip(*(run[split]["f1_interval"] for run in runs), strict=True)
        result[split]["f1_interval"] = list(map(statistics.mean, bounds))
    group.from_leader(lambda: write_json(config.output / "summary.json", result))
    return result


def summary(metrics: dict[str, Any], output: Path) -> str:
    """A table of what `run_once` or `run_seeds` returned."""
    rows = [["", "precision", "recall", "F1", INTERVAL_HEADING]]
    for split in filter(metrics.__contains__, _SPLITS):
        percents = (_percent(metrics[split][name]) for name in _SCORES)
        rows.append([split, *percents, shown_interval(metrics[split]["f1_interval"])])
    table = aligned(rows) if rows[1:] else "There is no complete dev or test set to score."
    if "seeds" not in metrics:
        return f"{table}\nThe model of epoch {metrics['best_epoch']} is in {output / 'model'}"
    seeds = ", ".join(map(str, metrics["seeds"]))
    return f"{table}\nMean ± standard deviation over the seeds {seeds}, in {output}"


def _spread(values: list[float]) -> dict[str, Any]:
    deviation = statistics.stdev(values) if len(values) > 1 else 0.0
    return {"mean": statistics.mean(values), "std": deviation, "values": values}


def _percent(score: Any) -> str:
    if isinstance(score, dict):
        return f"{_percent(score['mean'])} ± {_percent(score['std'])}"
    return f"{100 * score:.2f}"
