"""Simulate labelling with `suggest` and at random, and draw the curves of docs/loop.md.

    python scripts/labelling_loop.py [--seeds 1 2 3] [--dev] [CORPUS ...]

Needs `cluener` and `cmeee` under $LATTICENER_DATA. A run that has finished is not repeated.
"""

import argparse
import json
import statistics
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, product, takewhile
from pathlib import Path

from matplotlib.figure import Figure
from tables import IMAGES, table
from weak_labels import Trial

import latticener
from latticener import Document
from latticener.cli import main as command_line

START, FULL = 200, 2000
# Percentages of the characters in `FULL` random sentences. The first stands for the `START`.
SHARES = {"suggest": (10, 30, 50, 70), "random": (10, 30, 70, 100)}
Curves = dict[tuple[str, str], list[list[float]]]


class Loop:
    """One seed on one corpus. Both ways of choosing start from the same sentences."""

    def __init__(self, corpus: str, trial: Trial) -> None:
        self.corpus, self.trial = corpus, trial
        self.splits = trial.corpus(corpus)
        self.pool = trial.rng.sample(self.splits.train, len(self.splits.train))
        self.characters = sum(len(document.text) for document in self.pool[:FULL])

    def curve(self, way: str) -> Iterator[float]:
        labelled, run = self.pool[:START], self.trial.folder / "start"
        yield self._f1(labelled, run)
        for share in SHARES[way][1:]:
            if way == "random":
                labelled = self._affordable(self.pool, share)
            else:
                labelled = self._affordable([*labelled, *self._suggested(run, labelled)], share)
            yield self._f1(labelled, run := self.trial.folder / f"{way}-{share}")

    def _suggested(self, run: Path, labelled: list[Document]) -> list[Document]:
        """The pool's own labels stand in for a person's."""
        raw = (Document(own.text, meta={"id": n}) for n, own in enumerate(self.pool))
        files = self.trial.saved("raw", raw), "--labelled", self.trial.saved("labelled", labelled)
        chosen = str(self.trial.folder / "chosen.jsonl")
        command_line(["suggest", str(run / "run"), *files, "--count=1000", "--output", chosen])
        return [self.pool[own.meta["id"]] for own in latticener.read(chosen)]

    def _affordable(self, documents: list[Document], share: int) -> list[Document]:
        totals = accumulate(len(document.text) for document in documents)
        fitting = takewhile(lambda total: 100 * total <= share * self.characters, totals)
        return documents[: len(list(fitting))]

    def _f1(self, labelled: list[Document], folder: Path) -> float:
        if not (metrics := folder / "run/metrics.json").exists():
            trial = Trial(folder, self.trial.seed, self.trial.on_dev)
            trial.on(replace(self.splits, train=labelled), f"model.nested={self.corpus == 'cmeee'}")
        return 100 * json.loads(metrics.read_bytes())["test"]["f1"]


def means(runs: Iterable[list[float]]) -> list[float]:
    return list(map(statistics.mean, zip(*runs, strict=True)))


def plot(curves: Curves, corpora: list[str], path: Path) -> None:
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    for axes, corpus in zip(
        figure.subplots(1, len(corpora), squeeze=False)[0], corpora, strict=True
    ):
        for way, shares in SHARES.items():
            (line,) = axes.plot(shares, means(curves[corpus, way]), marker="o", label=way)
            for run in curves[corpus, way]:
                axes.plot(shares, run, color=line.get_color(), alpha=0.25, linewidth=0.8)
        axes.axhline(means(curves[corpus, "random"])[-1], color="grey", linestyle=":")
        axes.set(title=corpus, xlabel=f"% of the characters of {FULL:,} sentences", ylabel="F1")
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].legend(frameon=False, loc="lower right")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["cluener", "cmeee"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--dev", action="store_true", help="score dev in place of test")
    parser.add_argument("--output", type=Path, default=Path("runs/labelling-loop"))
    parser.add_argument("--plot", type=Path, default=IMAGES / "loop.png")
    arguments, rows = parser.parse_args(), []
    curves: Curves = {}
    for corpus, seed in product(arguments.corpora, arguments.seeds):
        folder = arguments.output / f"{corpus}{'-dev' * arguments.dev}" / f"seed-{seed}"
        loop = Loop(corpus, Trial(folder, seed, arguments.dev))
        for way in SHARES:
            curves.setdefault((corpus, way), []).append(list(loop.curve(way)))
    for (corpus, way), runs in curves.items():
        for share, values in zip(SHARES[way], zip(*runs, strict=True), strict=True):
            each = ", ".join(f"{value:.2f}" for value in values)
            rows.append([corpus, way, f"{share}%", each, f"{statistics.mean(values):.2f}"])
    print(table(["Corpus", "Chosen by", "Characters", "Runs", "Mean F1"], rows))
    plot(curves, arguments.corpora, arguments.plot)


if __name__ == "__main__":
    main()
