"""Write docs/results.md, first training whichever of its runs are not yet in runs/.

From nothing that takes about two hours of one core. It needs all four datasets and the `vectors`
extra. Stop it at any time: it goes on where it left off.
"""

import json
import logging
import shlex
from dataclasses import replace

import torch
from added_words import measure
from experiments import (
    ABLATION_STARTS,
    ABLATIONS,
    BASELINES,
    SHIPPED,
    VECTORS,
    Ablation,
    Experiment,
)
from pages import fill, hardware, spread, table

import latticener
from latticener import Entity
from latticener.data import read_documents
from latticener.document import Document
from latticener.model.calibration import calibration_error, outcomes

PUBLISHED = [
    ["Lattice LSTM, as published", "94.46", "58.79", "93.18", "", "", ""],
    ["The paper's character baseline", "93.48", "52.77", "88.81", "", "", ""],
]


def headline() -> str:
    rows = [["**latticener**", *(f"**{spread(e.percents('test'))}**" for e in SHIPPED.values())]]
    for baseline, runs in BASELINES.items():
        scores = [spread(runs[name].percents("test")) if name in runs else "" for name in SHIPPED]
        rows.append([f"`baseline-{baseline}`, seed 1", *scores])
    return table(["Test F1", *SHIPPED], rows + PUBLISHED)


def calibration(experiment: Experiment, seed: int) -> float:
    folder = experiment.folder(seed) / "predictions"
    records = map(json.loads, (folder / "test.jsonl").read_bytes().splitlines())
    predicted = [Document(r["text"], tuple(Entity(**e) for e in r["entities"])) for r in records]
    return calibration_error(*outcomes(read_documents(folder / "test.gold.jsonl"), predicted))


def every_seed() -> str:
    rows = [
        [
            f"`latticener train {' '.join([each.config, *each.overrides])} seed={seed}`",
            *(f"{100 * metrics[split]['f1']:.2f}" for split in ("dev", "test")),
            metrics["best_epoch"],
            f"{metrics['seconds'] / 60:.1f}",
            f"{calibration(each, seed):.3f}",
        ]
        for each in SHIPPED.values()
        for seed, metrics in zip(each.seeds, each.metrics(), strict=True)
    ]
    return table(["Command", "Dev", "Test", "Best epoch", "Minutes", "Calibration error"], rows)


def ablation() -> str:
    def dev(ablation: Ablation, corpus: str) -> str:
        f1, whole = (each.on(corpus).percents("dev")[0] for each in (ablation, ABLATIONS[0]))
        return f"{f1:.1f} ({f1 - whole:+.1f})" if ablation.changes else f"{f1:.1f}"

    rows = [
        [
            each.title,
            *(dev(each, corpus) for corpus in ABLATION_STARTS),
            " ".join(f"`{change}`" for change in each.changes),
        ]
        for each in ABLATIONS
    ]
    return table(["Dev F1", "Weibo", "CLUENER", "Overrides"], rows)


def added_words() -> str:
    columns = {}
    for corpus, title in ("weibo", "Weibo"), ("cluener", "CLUENER"):
        experiment = replace(ABLATIONS[0].on(corpus), seeds=(1, 2, 3))
        experiment.metrics()
        runs = [
            measure(latticener.load(own), read_documents(own / "predictions/dev.gold.jsonl"), seed)
            for seed, own in zip(
                experiment.seeds, map(experiment.folder, experiment.seeds), strict=True
            )
        ]
        columns[title] = {figure: spread([run[figure] for run in runs], 1) for figure in runs[0]}
    rows = [[figure, *(column[figure] for column in columns.values())] for figure in runs[0]]
    return table(["On dev", *columns], rows)


def main() -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    fill(
        "results",
        hardware=hardware(torch.device("cpu")),
        headline=headline(),
        every_seed=every_seed(),
        ablation_commands="\n".join(
            f"latticener train {corpus} {shlex.join([*start, *VECTORS])}"
            for corpus, start in ABLATION_STARTS.items()
        ),
        ablation=ablation(),
        added_words=added_words(),
    )


if __name__ == "__main__":
    main()
