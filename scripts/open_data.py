"""Gathers what the shipped models learn from: raw text, and labels in one convention.

Nothing that it writes holds a sentence of a set that a model is scored on.
"""

import argparse
import math
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from latin_names import glossed_names, with_latin_names

from latticener.config.data import ReadOptions
from latticener.config.lexicon import TextConfig
from latticener.corpus import read_documents, write_jsonl
from latticener.corpus.datasets import data_folder
from latticener.distillation.leaks import HeldOut
from latticener.document import Document, Entity
from latticener.files import read_lines
from latticener.text.normalise import Normaliser
from latticener.text.split import split_document

SCORED = (
    "uner/dev.jsonl.gz",
    "cmner/test.jsonl.gz",
    "msra/test.char.bmes",
    "cluener/dev.json",
    "resume/test.char.bmes",
    "weibo/weiboNER_2nd_conll.test",
    "cmeee/test.jsonl.gz",
)
_DEV_DOCUMENTS = {"uner": 400, "aishell": 1000, "cmner": 250}

# Thousands of characters from each file of raw text. Those that are rich in names give most.
_QUOTAS = {
    **{"uhgeval": 750, "dureader": 480, "cmrc": 400, "g2pm": 380, "common-voice": 350},
    **{"kdconv": 330, "drcd": 300, "wikipedia": 300, "finre": 190, "simpleqa": 90, "ntrex": 90},
    **{"medical": 90, "csl": 70, "crosswoz": 60, "laws": 40},
}
# The longest is the configs' train.max_length, so that one pass of the teacher serves them all.
_MIN_LENGTH, _MAX_LENGTH = 8, 128
_LATIN_TRAIN, _LATIN_DEV = 9000, 600

_SCHOOL = re.compile(".+(?:大学|学院)")
_DIVISION = re.compile(".+[省市区县州镇乡村]")
_GAMES = re.compile("奥|亚(?=[运锦冠青])")


def read(name: str) -> list[Document]:
    return read_documents(data_folder() / name, ReadOptions(labels={"MISC": None}))


def harmonised(document: Document) -> Document:
    """A school is an ORG, an address is one LOC, and the 奥 of 奥运 is no place."""
    entities: list[Entity] = []
    for entity in document.entities:
        if entity.label == "LOC":
            last = entities[-1] if entities and entities[-1].end == entity.start else None
            if len(entity.text) == 1 and _GAMES.match(document.text, entity.start):
                continue
            if _SCHOOL.fullmatch(entity.text):
                entity = replace(entity, label="ORG")
            elif last and last.label == "LOC" and _is_address(last.text, entity.text):
                entity = replace(entities.pop(), end=entity.end, text=last.text + entity.text)
        entities.append(entity)
    return Document(document.text, tuple(entities))


def _is_address(first: str, second: str) -> bool:
    """As 河南省 and 南阳 are, and the list 北京 and 上海 is not."""
    return len(first) > 1 and bool(_DIVISION.fullmatch(first) or _DIVISION.fullmatch(second))


def apart_from(held_out: HeldOut, documents: Sequence[Document]) -> Iterator[Document]:
    for document in documents:
        end = 0
        for text in filter(None, held_out.cut_from([document.text])[0]):
            start = document.text.index(text, end)
            end = start + len(text)
            inside = [e for e in document.entities if start <= e.start and e.end <= end]
            moved = (replace(e, start=e.start - start, end=e.end - start) for e in inside)
            yield Document(text, tuple(moved))


def raw_lines(held_out: HeldOut) -> dict[str, list[str]]:
    sources = {name: list(read_lines(data_folder() / f"text/{name}.txt.gz")) for name in _QUOTAS}
    sources["cmner"] = [document.text for document in read("cmner/train.jsonl.gz")]
    normaliser = Normaliser.of(TextConfig())
    return {
        name: held_out.cut_from(normaliser.plain(normaliser.visible(line)) for line in lines)[0]
        for name, lines in sources.items()
    }


def sampled(sources: Mapping[str, list[str]], rng: random.Random) -> Iterator[str]:
    for name, lines in sources.items():
        pieces = (piece for line in lines for piece in split_document(Document(line), _MAX_LENGTH))
        sentences = list(dict.fromkeys(piece.text.strip() for piece in pieces))
        rng.shuffle(sentences)
        room = 1000 * _QUOTAS.get(name, math.inf)
        for sentence in sentences:
            if room > 0 and len(sentence) >= _MIN_LENGTH:
                room -= len(sentence)
                yield sentence


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, nargs="?", default=Path("runs/open-data"))
    output, rng = parser.parse_args().output, random.Random(1)
    train, dev = list[Document](), list[Document]()
    for corpus, count in _DEV_DOCUMENTS.items():
        own = read(f"{corpus}/train.jsonl.gz")
        spare = own if corpus == "uner" else read(f"{corpus}/dev.jsonl.gz")  # uner's is scored.
        dev += rng.sample(spare, count)
        train += own
    scored = [document.text for name in SCORED for document in read(name)]
    held_out = HeldOut([*scored, *(document.text for document in dev)])
    dev = list(map(harmonised, apart_from(HeldOut(scored), dev)))
    train = list(map(harmonised, apart_from(held_out, train)))
    sources = raw_lines(held_out)

    names = glossed_names(chain(*sources.values()))
    unseen = {label: own[::8] for label, own in names.items()}
    seen = {label: sorted(set(own) - set(unseen[label])) for label, own in names.items()}
    files = {
        "train": train,
        "dev": dev,
        "latin": with_latin_names(train, seen, _LATIN_TRAIN, seed=1),
        "latin-dev": with_latin_names(dev, unseen, _LATIN_DEV, seed=1),
    }
    output.mkdir(parents=True, exist_ok=True)
    for name, documents in files.items():
        with (output / f"{name}.jsonl").open("w", encoding="utf-8") as file:
            for document in documents:
                write_jsonl(document, file)
    raw = "".join(f"{sentence}\n" for sentence in sampled(sources, rng))
    (output / "raw.txt").write_text(raw, encoding="utf-8")


if __name__ == "__main__":
    main()
