"""Write docs/choosing.md and its plot, first training whichever of its runs are not yet in runs/.

It needs Resume, Weibo and CLUENER, the `bench`, `transformers` and `vectors` extras, and hours on a
CPU. Stop it at any time: it goes on where it left off. It ends by timing, on a quiet machine.
"""

import logging
from collections.abc import Mapping
from functools import partial

import torch
from experiments import FEW, WEIBO_STUDENT, WITH_BERT, WITH_FEW_LABELS, Experiment
from matplotlib.figure import Figure
from pages import DOCS, fill, hardware, spread, table
from timing import Speed, Work, race

import latticener
from latticener.data import read_documents

CPU = torch.device("cpu")
ROUNDS = 3
# Every model reads the same text. BERT gets a tenth of it, which is still whole batches.
BERT_STRIDE = 10


def with_bert() -> str:
    def cells(experiment: Experiment | None) -> list[str]:
        return [spread(experiment.percents(s)) if experiment else "" for s in ("dev", "test")]

    rows = [
        [title, *cells(runs.get("weibo-bert")), *cells(runs.get("resume-bert"))]
        for title, runs in WITH_BERT.items()
    ]
    return table(["BERT", "Weibo dev", "Weibo test", "Resume dev", "Resume test"], rows)


def every_seed() -> str:
    return "\n".join(
        f"- `{name}`: {', '.join(f'{f1:.2f}' for f1 in experiment.percents('test'))}"
        for name, experiment in WITH_BERT["Frozen, under the lattice"].items()
    )


def weibo_student() -> str:
    assert WEIBO_STUDENT.teacher is not None
    runs = {"Student": WEIBO_STUDENT, "Its teacher": WEIBO_STUDENT.teacher}
    rows = [
        [title, *(f"{run.percents(split)[0]:.2f}" for split in ("dev", "test"))]
        for title, run in runs.items()
    ]
    return table(["Seed 1", "Dev F1", "Test F1"], rows)


def speeds() -> dict[str, Speed]:
    works = {}
    for name, experiment in WITH_FEW_LABELS.items():
        folder = experiment.folder(1)
        texts = [d.text for d in read_documents(folder / "predictions" / "test.gold.jsonl")]
        texts = texts[::BERT_STRIDE] if name == "BERT" else texts
        tagger = latticener.load(folder, CPU)
        works[name] = Work(partial(tagger.predict, texts), sum(map(len, texts)))
    return race(works, ROUNDS, CPU)


def plot(scores: Mapping[str, float], speeds: Mapping[str, Speed]) -> None:
    figure = Figure(figsize=(6.5, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, f1 in scores.items():
        place = speeds[name].median, f1
        axes.scatter(*place, s=60)
        axes.annotate(name, place, xytext=(0, 8), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="characters a second", ylabel="test F1")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(0.15)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "images" / "choosing.png", dpi=110)


def main() -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    tables = {"with_bert": with_bert(), "every_seed": every_seed(), "weibo": weibo_student()}
    scores = {name: run.percents("test")[0] for name, run in WITH_FEW_LABELS.items()}
    timed = speeds()
    plot(scores, timed)
    rows = [
        [name, f"{f1:.2f}", timed[name], f"{timed[name].against(timed['BERT']):.0f}×"]
        for name, f1 in scores.items()
    ]
    closed = (scores["Student"] - scores["Lattice"]) / (scores["BERT"] - scores["Lattice"])
    fill(
        "choosing",
        hardware=hardware(CPU),
        trade_off=table(["", "Test F1", "Characters/s", "Against BERT"], rows),
        closed=f"{closed:.0%}",
        few=FEW,
        rounds=ROUNDS,
        **tables,
    )


if __name__ == "__main__":
    main()
