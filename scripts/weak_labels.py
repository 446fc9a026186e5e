"""Train from the kinds of labels that users have, and print the table of docs/labels.md.

    python scripts/weak_labels.py [--seeds 1 2 3] [--dev] [EXPERIMENT ...]

Needs `cluener`, `cmeee` and `uner` under $LATTICENER_DATA. A run that has finished is not repeated.
"""

import argparse
import json
import random
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from timeit import timeit
from typing import Any

from tables import table

import latticener
from latticener import Document
from latticener.cli import main as command_line
from latticener.config.loading import load_config
from latticener.data import Splits, load_splits, write_jsonl
from latticener.data.datasets import data_folder
from latticener.data.labels import of_types, relabelled
from latticener.data.scoring import score
from latticener.tagging.decoding import tag_documents
from latticener.text.split import without_overlaps

Figures = dict[str, float]

NEW_TYPES = "game", "book", "movie"


class Trial:
    """One seed of one experiment. With `on_dev`, dev stands in for test, which is never read."""

    def __init__(self, folder: Path, seed: int, on_dev: bool) -> None:
        self.folder, self.seed, self.on_dev, self.rng = folder, seed, on_dev, random.Random(seed)
        folder.mkdir(parents=True, exist_ok=True)

    def cluener(self) -> Splits:
        splits = load_splits(load_config("cluener").data, self.seed)
        return replace(splits, test=splits.dev) if self.on_dev else splits

    def saved(self, name: str, documents: Iterable[Document]) -> str:
        path = self.folder / f"{name}.jsonl"
        with path.open("w", encoding="utf-8") as file:
            for document in documents:
                write_jsonl(document, file)
        return str(path)

    def train(self, data: dict[str, Any], *overrides: str) -> dict[str, Any]:
        config = {"data": data, "seed": self.seed, "output": self.folder / "run"}
        return latticener.train(config, overrides, resume=True)

    def on(self, splits: Splits, *overrides: str) -> dict[str, Any]:
        parts = {"train": splits.train, "dev": splits.dev, "test": splits.test}
        return self.train({k: self.saved(k, own) for k, own in parts.items() if own}, *overrides)

    def half_of_the_names(self, documents: list[Document]) -> set[str]:
        names = sorted({entity.text for document in documents for entity in document.entities})
        return set(self.rng.sample(names, len(names) // 2))


def dropped(trial: Trial, by_name: bool, is_partial: bool) -> Figures:
    splits = trial.cluener()
    names = trial.half_of_the_names(splits.train)
    train = []
    for document in splits.train:
        kept = (
            e
            for e in document.entities
            if (e.text in names if by_name else trial.rng.random() < 0.5)
        )
        train.append(replace(document, entities=tuple(kept), partial=is_partial))
    return {"F1": trial.on(replace(splits, train=train))["test"]["f1"]}


def dictionary(trial: Trial) -> Figures:
    """Each name has its commonest type. There is no dev set."""
    splits, types = trial.cluener(), defaultdict[str, Counter[str]](Counter)
    for entity in (entity for document in splits.train for entity in document.entities):
        types[entity.text][entity.label] += 1
    words, names = trial.folder / "words.tsv", sorted(trial.half_of_the_names(splits.train))
    rows = (f"{name}\t{types[name].most_common(1)[0][0]}\n" for name in names)
    words.write_text("word\ttype\n" + "".join(rows), encoding="utf-8")
    matched = {name: str(trial.folder / f"{name}.matched.jsonl") for name in ("train", "test")}
    for name, documents in ("train", splits.train), ("test", splits.test):
        raw = trial.saved(f"{name}.raw", (Document(document.text) for document in documents))
        command_line(["match", str(words), raw, "--output", matched[name]])
    metrics = trial.train({"train": matched["train"], "test": trial.saved("test", splits.test)})
    alone = score(splits.test, latticener.read(matched["test"]))
    return {"F1": metrics["test"]["f1"], "F1 of the list alone": alone.f1}


def new_types(trial: Trial, *overrides: str) -> Figures:
    splits = trial.cluener()
    others = {e.label: None for d in splits.train for e in d.entities if e.label not in NEW_TYPES}
    train, dev, test = (relabelled(own, others) for own in (splits.train, splits.dev, splits.test))
    metrics = trial.on(Splits(train, dev, test), "train.start_from=general", *overrides)
    gold = latticener.read(data_folder() / "uner/dev.jsonl.gz")
    found = tag_documents(latticener.load(trial.folder / "run").model, gold)
    return {
        "F1 of the new types": metrics["test"]["f1"],
        "`uner` dev, old types": score(gold, of_types(found, ["PER", "LOC", "ORG"])).f1,
    }


def hundred(trial: Trial, *overrides: str) -> Figures:
    splits = trial.cluener()
    metrics = trial.on(Splits(trial.rng.sample(splits.train, 100), [], splits.test), *overrides)
    return {"F1": metrics["test"]["f1"], "dev F1": metrics["dev"]["f1"]}


def cmeee(trial: Trial, nested: bool) -> Figures:
    data = {name: data_folder() / f"cmeee/{name}.jsonl.gz" for name in ("train", "dev", "test")}
    data["test"] = data["dev" if trial.on_dev else "test"]
    metrics = trial.train(data, f"model.nested={nested}")
    inner = [
        replace(own, entities=tuple(set(own.entities) - set(without_overlaps(own.entities))))
        for own in latticener.read(data["test"])
    ]
    found = latticener.read(trial.folder / "run/predictions/test.jsonl")
    return {"F1": metrics["test"]["f1"], "recall of inner entities": score(inner, found).recall}


def nested_time(trial: Trial) -> Figures:
    """Turn about, on a quiet machine, with the models of the two experiments above."""
    texts = [own.text for own in latticener.read(data_folder() / "cmeee/test.jsonl.gz")]
    runs = (
        trial.folder.parents[1] / f"cmeee-{kind}" / trial.folder.name / "run"
        for kind in ("flat", "nested")
    )
    works = [partial(latticener.load(run).predict, texts) for run in runs]
    rounds = [[timeit(work, number=1) for work in works] for _ in range(12)]
    return {"tagging time, % of flat": statistics.median(b / a for a, b in rounds[1:])}


EXPERIMENTS: dict[str, Callable[[Trial], Figures]] = {
    "mentions-partial": partial(dropped, by_name=False, is_partial=True),
    "names-partial": partial(dropped, by_name=True, is_partial=True),
    "names-as-complete": partial(dropped, by_name=True, is_partial=False),
    "dictionary": dictionary,
    "new-types": new_types,
    "hundred": hundred,
    "hundred-trusting-dev": lambda trial: hundred(trial, "train.least_dev=0"),
    "cmeee-flat": partial(cmeee, nested=False),
    "cmeee-nested": partial(cmeee, nested=True),
    "cmeee-time": nested_time,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiments", nargs="*", default=list(EXPERIMENTS))
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--dev", action="store_true", help="score dev in place of test")
    parser.add_argument("--output", type=Path, default=Path("runs/weak-labels"))
    arguments, rows = parser.parse_args(), []
    for name in arguments.experiments:
        results = []
        for seed in arguments.seeds:
            folder = arguments.output / f"{name}{'-dev' * arguments.dev}" / f"seed-{seed}"
            if not (figures := folder / "figures.json").exists():
                figures.write_text(
                    json.dumps(EXPERIMENTS[name](Trial(folder, seed, arguments.dev)))
                )
            results.append(json.loads(figures.read_text()))
        for measure in results[0]:
            values = [100 * result[measure] for result in results]
            runs = ", ".join(f"{value:.2f}" for value in values)
            rows.append([f"`{name}`", measure, runs, f"{statistics.mean(values):.2f}"])
    print(table(["Experiment", "Measure", "Runs", "Mean"], rows))


if __name__ == "__main__":
    main()
