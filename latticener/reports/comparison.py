"""Runs and other taggers side by side, each set against the first."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import mean, stdev
from typing import Any

import numpy as np

from latticener.config.data import ReadOptions
from latticener.data import read_documents
from latticener.data.scoring.pairing import paired
from latticener.data.scoring.significance import (
    CONFIDENCE,
    SAMPLES,
    bootstrap,
    interval,
    p_value,
    tally,
)
from latticener.data.scoring.spans import aligned, score
from latticener.document import Document
from latticener.errors import InputError
from latticener.reports.runs import Run, read_predictions


@dataclass(frozen=True)
class Difference:
    """A run's F1 less the first run's."""

    f1: float
    interval: tuple[float, float]
    p_value: float


@dataclass(frozen=True)
class Row:
    """A run's means over its seeds. `std` and `interval` are those of F1."""

    run: str
    seeds: int
    precision: float
    recall: float
    f1: float
    std: float | None
    interval: tuple[float, float]
    difference: Difference | None


@dataclass(frozen=True)
class Comparison:
    split: str
    texts: int
    runs: list[Row]

    def to_json(self) -> dict[str, Any]:
        return {"confidence": CONFIDENCE, "samples": SAMPLES, **asdict(self)}

    def table(self) -> str:
        bounds = f"{CONFIDENCE:.0%} interval"
        header = ["run", "seeds", "precision", "recall", "F1", bounds, "difference", bounds, "p"]
        rows = [header, *map(_cells, self.runs)]
        notes = [f"Scored on {self.split}, {self.texts:,} texts. Intervals resample the texts."]
        if any(row.std is not None for row in self.runs):
            notes.append("With several seeds, scores are means, and ± is the standard deviation.")
        if len(self.runs) > 1:
            notes.append("p is from a paired permutation test against the first run, two-sided.")
        else:
            rows = [row[:-3] for row in rows]
        return "\n".join([*map(str.rstrip, aligned(rows).split("\n")), "", *notes])


def compare(
    names: Sequence[str], split: str | None, gold: str | None, options: ReadOptions
) -> Comparison:
    """Compare runs, and files of predictions for the same texts.

    Args:
        split: of the runs. By default it is test if all have it, and otherwise dev.
        gold: the file with the right entities, which is needed if there is no run.
    """
    runs = {name: Run.find(name) for name in names if not Path(name).is_file()}
    split = split or ("test" if all(run.has("test") for run in runs.values()) else "dev")
    for run in runs.values():
        if not run.has(split):
            remedy = f"Choose another --split, or train with data.{split} set"
            raise InputError(f"the run was not scored on {split}", remedy, path=run.name)
    if gold:
        reference = read_documents(gold, options)
    elif runs:
        reference, _ = read_predictions(next(iter(runs.values())).folders[0], split)
    else:
        raise InputError("files of predictions do not say what is right", "Give --gold FILE")

    def predictions(name: str) -> Iterator[list[Document]]:
        for folder in runs[name].folders if name in runs else ():
            own_gold, predicted = read_predictions(folder, split)
            if not gold:
                _check_same_data(own_gold, reference, split)
            yield predicted
        if name not in runs:
            yield read_documents(name, options)

    pairs = [[paired(reference, own) for own in predictions(name)] for name in names]
    scores = [[score(*pair) for pair in seeds] for seeds in pairs]
    tallies = [np.stack([tally(*pair) for pair in seeds]) for seeds in pairs]
    resampled = bootstrap(tallies)

    rows: list[Row] = []
    for name, seeds, own_tallies, samples in zip(names, scores, tallies, resampled, strict=True):
        f1, difference = mean(seed.f1 for seed in seeds), None
        if rows:
            gaps = interval(samples - resampled[0])
            difference = Difference(f1 - rows[0].f1, gaps, p_value(tallies[0], own_tallies))
        rows.append(
            Row(
                run=name,
                seeds=len(seeds),
                precision=mean(seed.precision for seed in seeds),
                recall=mean(seed.recall for seed in seeds),
                f1=f1,
                std=stdev(seed.f1 for seed in seeds) if len(seeds) > 1 else None,
                interval=interval(samples),
                difference=difference,
            )
        )
    return Comparison(gold or split, len(pairs[0][0][0]), rows)


def _check_same_data(gold: list[Document], reference: list[Document], split: str) -> None:
    def refusal(detail: str, line: int | None = None) -> InputError:
        remedy = f"Train every run with the same data.{split}"
        if split == "dev":
            remedy += "; left out, it is a share of train that changes with the seed"
        cause = f"the runs were scored on different data: {detail} in {reference[0].path}"
        return InputError(cause, remedy, path=gold[0].path, line=line)

    if len(gold) != len(reference):
        raise refusal(f"there are {len(gold):,} texts here and {len(reference):,}")
    for own, other in zip(gold, reference, strict=True):
        if own.text != other.text:
            raise refusal("this text is not the one", own.line)
        if set(own.entities) != set(other.entities):
            raise refusal("these gold entities are not the ones", own.line)


def _cells(row: Row) -> list[str]:
    f1 = f"{100 * row.f1:.2f}" + ("" if row.std is None else f" ± {100 * row.std:.2f}")
    cells = [row.run, str(row.seeds), f"{100 * row.precision:.2f}", f"{100 * row.recall:.2f}", f1]
    cells.append("[{:.2f}, {:.2f}]".format(*(100 * bound for bound in row.interval)))
    if not (gap := row.difference):
        return [*cells, "", "", ""]
    bounds = "[{:+.2f}, {:+.2f}]".format(*(100 * bound for bound in gap.interval))
    return [*cells, f"{100 * gap.f1:+.2f}", bounds, f"{gap.p_value:.4f}"]
