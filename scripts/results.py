"""Print the tables of docs/results.md, first training whichever of their runs are not in runs/.

It needs Resume, Weibo and CLUENER, and about 80 minutes of one core. Stop it at any time: it goes
on where it left off. The baselines end with a race, which needs a quiet machine.
"""

import argparse
import json
import logging
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch
from tables import hardware, spread, table
from timing import Work, race

import latticener
from latticener.cli.code import import_code
from latticener.model.calibration import calibration_error, outcomes

CPU, SEEDS = torch.device("cpu"), (1, 2, 3)
DEFAULTS = {
    "Resume": ("resume",),
    "Weibo": ("weibo",),
    "CLUENER": ("cluener",),
    "CLUENER, 2,000": ("cluener", "data.limit=2000"),
    "CLUENER, 500": ("cluener", "data.limit=500"),
}
BASELINES = {
    "The lattice": ("resume", "train.base=none"),
    **{f"`baseline-{own}`": (f"baseline-{own}",) for own in ("chars", "segments", "softlexicon")},
    "`baseline-bptt`": ("baseline-bptt",),
    "FLAT": ("examples/flat.yaml",),
}


class Run(NamedTuple):
    config: str
    overrides: tuple[str, ...]

    @classmethod
    def of(cls, config: str, *overrides: str) -> "Run":
        return cls(config, overrides)

    @property
    def folder(self) -> Path:
        return Path("runs/results", "-".join([Path(self.config).stem, *self.overrides]))

    def metrics(self) -> dict[str, Any]:
        if not (path := self.folder / "metrics.json").exists():
            latticener.train(self.config, [*self.overrides, f"output={self.folder}"], resume=True)
        return json.loads(path.read_bytes())

    def f1(self, split: str) -> float:
        return 100 * self.metrics()[split]["f1"]

    def test_set(self, side: str) -> list[latticener.Document]:
        return latticener.read(self.folder / f"predictions/test{side}.jsonl", offsets="code-points")


def defaults() -> str:
    rows = []
    for name, command in DEFAULTS.items():
        runs = [Run.of(*command, f"seed={seed}") for seed in SEEDS]
        dev, test = ([run.f1(split) for run in runs] for split in ("dev", "test"))
        errors = [calibration_error(*outcomes(r.test_set(".gold"), r.test_set(""))) for r in runs]
        minutes = max(run.metrics()["seconds"] for run in runs) / 60
        each = [", ".join(f"{f1:.2f}" for f1 in own) for own in (test, dev)]
        own = f"**{spread(test)}**", *each, f"{max(errors):.3f}", f"{minutes:.1f}"
        rows.append([name, f"`{' '.join(command)}`", *own])
    header = "", "`latticener train`", "Test F1", "Each seed", "Dev", "Calibration error", "Minutes"
    return table(header, rows)


def baselines() -> str:
    import_code([Path("examples/flat.py")])
    scores, works = {}, {}
    for name, command in BASELINES.items():
        resume, weibo = (Run.of(*command, f"data.name={own}") for own in ("resume", "weibo"))
        scores[name] = f"{resume.f1('test'):.2f}", f"{weibo.f1('test'):.2f}"
        texts = [document.text for document in resume.test_set(".gold")]
        predict = latticener.load(resume.folder, CPU).predict
        works[name] = Work(partial(predict, texts), sum(map(len, texts)), threads=1)
    speeds = race(works, 5, CPU)
    rows = [[name, *own, speeds[name]] for name, own in scores.items()]
    return table(["From random weights", "Resume", "Weibo", "Characters/s"], rows)


def main() -> None:
    tables = {"defaults": defaults, "baselines": baselines}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(tables), help=" or ".join(tables))
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    for name in parser.parse_args().tables:
        print(tables[name](), hardware(CPU), sep="\n\n", flush=True)


if __name__ == "__main__":
    main()
