"""Runs side by side, each set against the first."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import mean, stdev
from typing import Any

import numpy as np

from latticener.data.scoring.significance import (
    CONFIDENCE,
    SAMPLES,
    bootstrap,
    interval,
    p_value,
    tally,
)
from latticener.data.scoring.spans import Scores, aligned, score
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


def compare(names: Sequence[str], split: str | None = None) -> Comparison:
    """Compare output folders on `split`: by default test if all have it, and otherwise dev."""
    runs = [Run.find(name) for name in names]
    split = split or ("test" if all(run.has("test") for run in runs) else "dev")
    for run in runs:
        if not run.has(split):
            remedy = f"Choose another --split, or train with data.{split} set"
            raise InputError(f"the run was not scored on {split}", remedy, path=run.name)
    reference, _ = read_predictions(runs[0].folders[0], split)
    scores, tallies = zip(*(_scored(run, split, reference) for run in runs), strict=True)
    resampled = bootstrap(tallies)

    rows: list[Row] = []
    for run, seeds, own_tallies, samples in zip(runs, scores, tallies, resampled, strict=True):
        f1, difference = mean(seed.f1 for seed in seeds), None
        if rows:
            gaps = interval(samples - resampled[0])
            difference = Difference(f1 - rows[0].f1, gaps, p_value(tallies[0], own_tallies))
        rows.append(
            Row(
                run=run.name,
                seeds=len(seeds),
                precision=mean(seed.precision for seed in seeds),
                recall=mean(seed.recall for seed in seeds),
                f1=f1,
                std=stdev(seed.f1 for seed in seeds) if len(seeds) > 1 else None,
                interval=interval(samples),
                difference=difference,
            )
        )
    return Comparison(split, len(reference), rows)


def _scored(run: Run, split: str, reference: list[Document]) -> tuple[list[Scores], np.ndarray]:
    """Each seed's scores and tallies."""
    scores, tallies = [], []
    for folder in run.folders:
        gold, predicted = read_predictions(folder, split)
        _check_same_data(gold, reference, split)
        scores.append(score(gold, predicted))
        tallies.append(tally(gold, predicted))
    return scores, np.stack(tallies)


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
