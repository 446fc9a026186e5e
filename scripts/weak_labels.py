"""Train from the kinds of labels that users have, and print the table of docs/labels.md.

    python scripts/weak_labels.py [--seeds 1 2 3] [--dev] [--quick] [EXPERIMENT ...]

Needs `cluener`, `resume`, `general`, `cmeee` and `uner` under $LATTICENER_DATA. A run that has
finished is not repeated.
"""

import argparse
import json
import random
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import accumulate
from pathlib import Path
from timeit import timeit
from typing import Any

from tables import table

import latticener
from latticener import Document, Entity
from latticener.cli import main as command_line
from latticener.config.loading import load_config
from latticener.data import Splits, load_splits, write_jsonl
from latticener.data.datasets import data_folder
from latticener.data.labels import of_types
from latticener.data.scoring import score
from latticener.tagging.decoding import tag_documents
from latticener.text.split import without_overlaps

Figures = dict[str, float]

CORPORA = "cluener", "resume", "general", "clauses"
QUICK_CHARACTERS, QUICK_EPOCHS = 50_000, 4
CLAUSE, LEAST_MENTIONS = re.compile("[^，。；]{6,}"), 6


class Trial:
    """One seed of one experiment. With `on_dev`, dev stands in for test, which is never read."""

    def __init__(self, folder: Path, seed: int, on_dev: bool, is_quick: bool = False) -> None:
        self.folder, self.seed, self.on_dev, self.rng = folder, seed, on_dev, random.Random(seed)
        self.is_quick = is_quick
        folder.mkdir(parents=True, exist_ok=True)

    def corpus(self, name: str) -> Splits:
        if name in ("general", "cmeee"):
            files = (data_folder() / name / f"{own}.jsonl.gz" for own in ("train", "dev", "test"))
            train, dev, test = map(latticener.read, files)
            splits = Splits(train, dev, test)
        elif name == "clauses":
            splits = with_common_names(self.corpus("cluener"))
        else:
            splits = load_splits(load_config(name).data, self.seed)
        return replace(splits, test=splits.dev) if self.on_dev else splits

    def sampled(self, name: str) -> tuple[Splits, list[str]]:
        """A corpus and the overrides to train on it, both cut short for a quick trial."""
        splits = self.corpus(name)
        if not self.is_quick:
            return splits, []
        train = self.rng.sample(splits.train, len(splits.train))
        count = sum(end <= QUICK_CHARACTERS for end in accumulate(len(own.text) for own in train))
        return replace(splits, train=train[:count]), [f"train.epochs={QUICK_EPOCHS}"]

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


def with_common_names(splits: Splits) -> Splits:
    """Short records that name the same things over and over, as titles and queries do."""
    counts = Counter(entity.text for document in splits.train for entity in document.entities)

    def clauses(documents: list[Document]) -> list[Document]:
        kept, rng = {}, random.Random(0)
        for document in documents:
            for clause in CLAUSE.finditer(document.text):
                start, end = clause.span()
                own = [e for e in document.entities if e.start < end and e.end > start]
                are_common = all(counts[entity.text] >= LEAST_MENTIONS for entity in own)
                are_whole = all(start <= entity.start and entity.end <= end for entity in own)
                if are_common and are_whole and (own or rng.random() < 0.05):
                    moved = (Entity(e.start - start, e.end - start, e.label, e.text) for e in own)
                    kept[clause[0]] = Document(clause[0], tuple(moved))
        return list(kept.values())

    return Splits(clauses(splits.train), clauses(splits.dev), clauses(splits.test))


def full(trial: Trial, corpus: str) -> Figures:
    splits, overrides = trial.sampled(corpus)
    return {"F1": trial.on(splits, *overrides)["test"]["f1"]}


def dropped(trial: Trial, corpus: str, by_name: bool, is_partial: bool) -> Figures:
    splits, overrides = trial.sampled(corpus)
    names = trial.half_of_the_names(splits.train)
    train = []
    for document in splits.train:
        kept = (
            e
            for e in document.entities
            if (e.text in names if by_name else trial.rng.random() < 0.5)
        )
        train.append(replace(document, entities=tuple(kept), partial=is_partial))
    return {"F1": trial.on(replace(splits, train=train), *overrides)["test"]["f1"]}


def dictionary(trial: Trial, corpus: str) -> Figures:
    """Each name has its commonest type. There is no dev set."""
    (splits, overrides), types = trial.sampled(corpus), defaultdict[str, Counter[str]](Counter)
    for entity in (entity for document in splits.train for entity in document.entities):
        types[entity.text][entity.label] += 1
    words, names = trial.folder / "words.tsv", sorted(trial.half_of_the_names(splits.train))
    rows = (f"{name}\t{types[name].most_common(1)[0][0]}\n" for name in names)
    words.write_text("word\ttype\n" + "".join(rows), encoding="utf-8")
    matched = {name: str(trial.folder / f"{name}.matched.jsonl") for name in ("train", "test")}
    for name, documents in ("train", splits.train), ("test", splits.test):
        raw = trial.saved(f"{name}.raw", (Document(document.text) for document in documents))
        command_line(["match", str(words), raw, "--output", matched[name]])
    data = {"train": matched["train"], "test": trial.saved("test", splits.test)}
    metrics = trial.train(data, *overrides)
    alone = score(splits.test, latticener.read(matched["test"]))
    return {"F1": metrics["test"]["f1"], "F1 of the list alone": alone.f1}


def new_type(trial: Trial, corpus: str, label: str, has_stray: bool = False) -> Figures:
    """A hundred sentences, of which seventy hold the type. A stray one labels a person too."""
    splits = trial.corpus(corpus)
    train, test = of_types(splits.train, [label]), of_types(splits.test, [label])
    chosen = trial.rng.sample([own for own in train if own.entities], 70)
    chosen += trial.rng.sample([own for own in train if not own.entities], 30)
    if has_stray:
        chosen.append(Document("林小禾也这样说。", (Entity(0, 3, "PER", "林小禾"),)))
    overrides = ["train.start_from=general", *[f"data.labelled={label}"] * has_stray]
    figures = {"F1 of the new type": trial.on(Splits(chosen, [], test), *overrides)["test"]["f1"]}
    for name in "general", "uner":
        gold = latticener.read(data_folder() / name / "dev.jsonl.gz")
        types = {entity.label for document in gold for entity in document.entities}
        for when, folder in ("before", "general"), ("after", trial.folder / "run"):
            found = of_types(tag_documents(latticener.load(folder).model, gold), types)
            figures[f"old types on `{name}` dev, {when}"] = score(gold, found).f1
    return figures


def hundred(trial: Trial, *overrides: str) -> Figures:
    splits = trial.corpus("cluener")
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


ON_EACH_CORPUS: dict[str, Callable[..., Figures]] = {
    "full": full,
    "names-as-complete": partial(dropped, by_name=True, is_partial=False),
    "names-partial": partial(dropped, by_name=True, is_partial=True),
    "mentions-partial": partial(dropped, by_name=False, is_partial=True),
    "dictionary": dictionary,
}
EXPERIMENTS: dict[str, Callable[[Trial], Figures]] = {
    **{
        f"{corpus}-{name}": partial(experiment, corpus=corpus)
        for corpus in CORPORA
        for name, experiment in ON_EACH_CORPUS.items()
    },
    "diseases": partial(new_type, corpus="cmeee", label="dis"),
    "games": partial(new_type, corpus="cluener", label="game"),
    "games-stray": partial(new_type, corpus="cluener", label="game", has_stray=True),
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
    parser.add_argument("--quick", action="store_true", help="a sample of each corpus, briefly")
    parser.add_argument("--output", type=Path, default=Path("runs/weak-labels"))
    arguments, rows = parser.parse_args(), []
    for name in arguments.experiments:
        results = []
        for seed in arguments.seeds:
            suffix = "-dev" * arguments.dev + "-quick" * arguments.quick
            folder = arguments.output / f"{name}{suffix}" / f"seed-{seed}"
            if not (figures := folder / "figures.json").exists():
                trial = Trial(folder, seed, arguments.dev, arguments.quick)
                figures.write_text(json.dumps(EXPERIMENTS[name](trial)))
            results.append(json.loads(figures.read_text()))
        for measure in results[0]:
            values = [100 * result[measure] for result in results]
            runs = ", ".join(f"{value:.2f}" for value in values)
            rows.append([f"`{name}`", measure, runs, f"{statistics.mean(values):.2f}"])
    print(table(["Experiment", "Measure", "Runs", "Mean"], rows))


if __name__ == "__main__":
    main()
