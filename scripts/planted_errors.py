"""Spoil 5% of a corpus's train entities, and count how many `audit` puts at the top of its list.

    python scripts/planted_errors.py [CORPUS ...] [--characters 60000] [--seeds 1]

Prints the table of docs/loop.md. The corpora lie under $LATTICENER_DATA.
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, cycle, product
from pathlib import Path

from tables import table
from weak_labels import Trial

import latticener
from latticener import Document, Entity
from latticener.cli import main as command_line
from latticener.data.datasets import data_folder, read_dataset

KINDS, SHARE = ("missed", "wrong type", "wrong boundary"), 0.05


def spoiled(document: Document, entity: Entity, kind: str, labels: list[str]) -> list[Document]:
    """Every way to make this kind of error. An edge moves by one, and into no other entity."""
    others = [own for own in document.entities if own != entity]

    def stand_ins() -> Iterator[list[Entity]]:
        if kind == "missed":
            yield []
        elif kind == "wrong type":
            yield from ([replace(entity, label=label)] for label in labels if label != entity.label)
        else:
            for left, right in (-1, 0), (1, 0), (0, -1), (0, 1):
                start, end = entity.start + left, entity.end + right
                is_free = all(own.end <= start or end <= own.start for own in others)
                if is_free and 0 <= start < end <= len(document.text):
                    yield [Entity(start, end, entity.label, document.text[start:end])]

    choices = (sorted(others + own, key=lambda one: one.span) for own in stand_ins())
    return [replace(document, entities=tuple(entities)) for entities in choices]


def planted(documents: list[Document], rng: random.Random) -> dict[tuple[int, Entity], str]:
    """Spoil the documents in place. Returns the kind of each, by its line and the true entity."""
    places = [(n, entity) for n, own in enumerate(documents) for entity in own.entities]
    labels, errors = sorted({entity.label for _, entity in places}), {}
    chosen = rng.sample(places, round(SHARE * len(places)))
    for (number, entity), kind in zip(chosen, cycle(KINDS)):
        if ways := spoiled(documents[number], entity, kind, labels):
            documents[number], errors[number + 1, entity] = rng.choice(ways), kind
    return errors


def sample(corpus: str, characters: int, rng: random.Random) -> list[Document]:
    file = data_folder() / corpus / "train.jsonl.gz"
    documents = latticener.read(file) if file.exists() else read_dataset(corpus)["train"]
    rng.shuffle(documents)
    totals = accumulate(len(own.text) for own in documents)
    return [own for own, total in zip(documents, totals, strict=True) if total <= characters]


def measure(corpus: str, characters: int, trial: Trial) -> list[object]:
    documents = sample(corpus, characters, trial.rng)
    errors, findings = planted(documents, trial.rng), trial.folder / "findings.jsonl"
    config, page = trial.folder / "config.yaml", trial.folder / "audit.html"
    data = {"train": trial.saved("train", documents)}
    config.write_text(json.dumps({"data": data, "seed": trial.seed, "output": "unused"}))
    command_line(["audit", str(config), f"--output={findings}", f"--report={page}"])
    top = list(map(json.loads, findings.read_bytes().splitlines()[: len(errors)]))
    # A finding counts only if it suggests the very entity that was spoiled.
    pairs = ((own["line"], pair) for own in top for pair in (own, *own.get("also", ())))
    mended = ((line, Entity(**pair["suggested"])) for line, pair in pairs if pair["suggested"])
    found, all_of = (
        Counter(errors[own] for own in mended if own in errors),
        Counter(errors.values()),
    )
    by_kind = (f"{found[kind] / all_of[kind]:.1%}" for kind in KINDS)
    return [corpus, trial.seed, len(errors), f"{found.total() / len(errors):.1%}", *by_kind]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["resume", "cluener", "general"])
    parser.add_argument("--characters", type=int, default=60_000, help="taken from each, at random")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--output", type=Path, default=Path("runs/planted-errors"))
    arguments, rows = parser.parse_args(), []
    for corpus, seed in product(arguments.corpora, arguments.seeds):
        trial = Trial(arguments.output / corpus / f"seed-{seed}", seed, False)
        rows.append(measure(corpus, arguments.characters, trial))
    print(table(["Corpus", "Seed", "Spoiled", "Found", *KINDS], rows))


if __name__ == "__main__":
    main()
