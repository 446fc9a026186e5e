"""Gathers what the general model learns from: labelled sentences, and raw text for its teacher.

Nothing that it writes holds a sentence of a set that a model is scored on.
"""

import argparse
import random
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, takewhile
from pathlib import Path

from latticener.config.data import ReadOptions
from latticener.config.lexicon import TextConfig
from latticener.data import read_documents, write_jsonl
from latticener.data.datasets import data_folder
from latticener.document import Document, Entity
from latticener.files import read_lines
from latticener.model.array_network import Loaded
from latticener.model.folder import load_model
from latticener.text.layout import read_document
from latticener.text.normalise import Normaliser
from latticener.text.sentences import sentence
from latticener.text.split import split_document
from latticener.training.distillation.leaks import HeldOut
from latticener.training.labelling.suggestion import by_worth

FOLDER = Path("runs/general-data")
REAL_TEXT = Path(__file__).resolve().parents[1] / "tests/fixtures/faults/real-text.jsonl"
SCORED = (
    "general/dev.jsonl.gz",
    "general/test.jsonl.gz",
    "uner/dev.jsonl.gz",
    "aishell/dev.jsonl.gz",
    "cmner/test.jsonl.gz",
    "msra/test.char.bmes",
    "cluener/dev.json",
    "resume/test.char.bmes",
    "weibo/weiboNER_2nd_conll.test",
    "cmeee/test.jsonl.gz",
)
# The configs' train.max_length, so that one pass of BERT serves them all.
MAX_LENGTH = 128
_MIN_LENGTH = 8

# Each source's share of the raw text, in thousandths. Those that are rich in names give most.
_SHARES = {
    **{"news": 350, "wikipedia": 85, "dureader": 60, "uhgeval": 55, "g2pm": 55, "novels": 50},
    **{"common-voice": 50, "cmner": 45, "drcd": 40, "taiwan": 40, "kdconv": 40, "cmrc": 35},
    **{"finance": 20, "finre": 15, "luxun": 12, "government": 12, "laws": 8, "reviews": 8},
    **{"simpleqa": 6, "crosswoz": 6, "csl": 4, "medical": 4},
}
_POOL = 25_000  # characters to choose from, for each thousandth

# BERT is slow, so the teacher learns from all of what is scarce and from a third of the rest.
SCARCE_SOURCES, _SCARCE_TYPES = ("invented", "civil", "criminal"), ("PRODUCT", "LAW", "EVENT")

_SCHOOL = re.compile(".+(?:大学|学院)")
_DIVISION = re.compile(".+[省市区县州镇乡村]")
_GAMES = re.compile("奥|亚(?=[运锦冠青])")
_plain = Normaliser.of(TextConfig()).plain


def read(name: str | Path) -> list[Document]:
    return read_documents(data_folder() / name, ReadOptions(labels={"MISC": None}))


def write(documents: Iterable[Document], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for document in documents:
            write_jsonl(document, file)


def scored_texts() -> HeldOut:
    return HeldOut(document.text for name in (*SCORED, REAL_TEXT) for document in read(name))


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


def as_read(document: Document) -> Document:
    document = read_document(document, invisible=True, layout=True)
    entities = tuple(replace(entity, text=_plain(entity.text)) for entity in document.entities)
    return replace(document, text=_plain(document.text), entities=entities)


def pieces(documents: Iterable[Document], held_out: HeldOut) -> Iterator[Document]:
    """As a model reads them, in training's lengths, and without the held-out sentences."""
    for document in map(as_read, documents):
        for kept in _parts(document, held_out.cut_from([document.text])[0]):
            for piece in split_document(kept, MAX_LENGTH):
                yield from _parts(piece, [piece.text])


def _parts(document: Document, texts: Sequence[str]) -> Iterator[Document]:
    end = 0
    for text in filter(None, map(str.strip, texts)):
        start = document.text.index(text, end)
        end = start + len(text)
        inside = [e for e in document.entities if start <= e.start and e.end <= end]
        moved = (replace(e, start=e.start - start, end=e.end - start) for e in inside)
        yield Document(text, tuple(moved), meta=document.meta)


def is_for_teacher(record: Document) -> bool:
    return (
        record.meta["source"].startswith(SCARCE_SOURCES)
        or any(entity.label in _SCARCE_TYPES for entity in record.entities)
        or zlib.crc32(record.text.encode()) % 3 == 0
    )


def raw_pool(source: str, held_out: HeldOut, known: set[str]) -> list[str]:
    """A sample of the source's sentences, apart from those that are `known`."""
    if source == "cmner":
        lines = [document.text for document in read("cmner/train.jsonl.gz")]
    else:
        lines = list(read_lines(data_folder() / f"text/{source}.txt.gz"))
    random.Random(1).shuffle(lines)
    lines = _first(lines, _POOL * _SHARES[source])
    kept, _ = held_out.cut_from(as_read(Document(line)).text for line in lines)
    whole = (Document(own) for line in kept for own in _sentences(line) if own not in known)
    cut = (piece.text.strip() for own in whole for piece in split_document(own, MAX_LENGTH))
    return [text for text in dict.fromkeys(cut) if len(text) >= _MIN_LENGTH]


def raw_text(
    scout: Loaded, held_out: HeldOut, labelled: Sequence[Document], size: int
) -> list[str]:
    """The sentences of which `scout` is least sure. A smaller `size` gives the first of them."""
    known, ranked = {own for document in labelled for own in _sentences(document.text)}, []
    for source, share in _SHARES.items():
        pool = raw_pool(source, held_out, known)
        characters = 0
        for index in by_worth(scout, pool, labelled=()):
            if (characters := characters + len(pool[index])) > size * share / 1000:
                break
            ranked.append((characters / share, pool[index]))
    return list(dict.fromkeys(text for _, text in sorted(ranked)))


def _sentences(text: str) -> list[str]:
    return [found[1].strip() for found in sentence().finditer(text)]


def _first(texts: Sequence[str], characters: int) -> list[str]:
    totals = takewhile(lambda total: total <= characters, accumulate(map(len, texts)))
    return [text for _, text in zip(totals, texts, strict=False)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scout", type=Path, default="general", help="the model that chooses")
    parser.add_argument("--raw", type=int, default=3_200_000, help="characters of raw text")
    arguments, held_out = parser.parse_args(), scored_texts()
    FOLDER.mkdir(parents=True, exist_ok=True)
    corpus = read("general/train.jsonl.gz")
    write(labelled := list(pieces(corpus, held_out)), FOLDER / "train.jsonl")
    write(pieces(filter(is_for_teacher, corpus), held_out), FOLDER / "teacher.jsonl")
    write(pieces(read("general/dev.jsonl.gz"), HeldOut([])), FOLDER / "dev.jsonl")
    # Half of aishell's sentences name nothing, and teach little.
    spoken = [document for document in read("aishell/train.jsonl.gz") if document.entities]
    known = {document.text for document in labelled}
    others = pieces(map(harmonised, read("uner/train.jsonl.gz") + spoken), held_out)
    write((own for own in others if own.text not in known), FOLDER / "three-types.jsonl")
    raw = raw_text(load_model(arguments.scout), held_out, labelled, arguments.raw)
    write(map(Document, raw), FOLDER / "raw.jsonl")


if __name__ == "__main__":
    main()
