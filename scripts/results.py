"""Write docs/results.md, first training whichever of its runs are not yet in runs/.

From nothing that takes about two hours of one core. It needs all four datasets and the `vectors`
extra. Stop it at any time: it goes on where it left off.
"""

import json
import logging
from collections.abc import Sequence
from statistics import mean, stdev

import torch
from added_words import measure
from experiments import ABLATION_STARTS, ABLATIONS, BASELINES, SHIPPED, Ablation, Experiment
from timing import DOCS, hardware, table

import latticener
from latticener import Entity
from latticener.corpus import read_documents
from latticener.document import Document
from latticener.tagging.calibration import calibration_error, outcomes

TITLES = {"resume": "Resume", "weibo": "Weibo", "msra": "MSRA", "cluener": "CLUENER dev"}
PUBLISHED = [
    ["Lattice LSTM, as published", "94.46", "58.79", "93.18", ""],
    ["The paper's character baseline", "93.48", "52.77", "88.81", ""],
]


def percents(experiment: Experiment, split: str) -> list[float]:
    return [100 * metrics[split]["f1"] for metrics in experiment.metrics()]


def spread(values: Sequence[float], digits: int = 2) -> str:
    deviation = f" ± {stdev(values):.{digits}f}" if len(values) > 1 else ""
    return f"{mean(values):.{digits}f}{deviation}"


def headline() -> str:
    rows = [["**latticener**", *(f"**{spread(percents(e, 'test'))}**" for e in SHIPPED.values())]]
    for baseline, runs in BASELINES.items():
        scores = [spread(percents(runs[name], "test")) if name in runs else "" for name in SHIPPED]
        rows.append([f"`baseline-{baseline}`, seed 1", *scores])
    return table(["Test F1", *TITLES.values()], rows + PUBLISHED)


def calibration(experiment: Experiment, seed: int) -> float:
    folder = experiment.folder(seed) / "predictions"
    records = map(json.loads, (folder / "test.jsonl").read_bytes().splitlines())
    predicted = [Document(r["text"], tuple(Entity(**e) for e in r["entities"])) for r in records]
    return calibration_error(*outcomes(read_documents(folder / "test.gold.jsonl"), predicted))


def every_seed() -> str:
    rows = [
        [
            f"`latticener train {name} seed={seed}`",
            *(f"{100 * metrics[split]['f1']:.2f}" for split in ("dev", "test")),
            metrics["best_epoch"],
            f"{metrics['seconds'] / 60:.1f}",
            f"{calibration(experiment, seed):.3f}",
        ]
        for name, experiment in SHIPPED.items()
        for seed, metrics in zip(experiment.seeds, experiment.metrics(), strict=True)
    ]
    return table(["Command", "Dev", "Test", "Best epoch", "Minutes", "Calibration error"], rows)


def ablation() -> str:
    def dev(ablation: Ablation, corpus: str) -> str:
        f1, whole = (percents(each.on(corpus), "dev")[0] for each in (ablation, ABLATIONS[0]))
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
    for name, title in ("weibo", "Weibo test"), ("cluener", "CLUENER dev"):
        folders = {seed: SHIPPED[name].folder(seed) for seed in SHIPPED[name].seeds}
        runs = [
            measure(latticener.load(own), read_documents(own / "predictions/test.gold.jsonl"), seed)
            for seed, own in folders.items()
        ]
        columns[title] = {figure: spread([run[figure] for run in runs], 1) for figure in runs[0]}
    rows = [[figure, *(column[figure] for column in columns.values())] for figure in runs[0]]
    return table(["", *columns], rows)


def main() -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    template = (DOCS.parent / "scripts" / "results.template.md").read_text(encoding="utf-8")
    page = template.format(
        hardware=hardware(torch.device("cpu")),
        headline=headline(),
        every_seed=every_seed(),
        ablation_commands="\n".join(
            f"latticener train {corpus} {' '.join(start)}"
            for corpus, start in ABLATION_STARTS.items()
        ),
        ablation=ablation(),
        added_words=added_words(),
    )
    (DOCS / "results.md").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
