"""Print the figures of the general model's card, beside those of Baidu's LAC and of a teacher.

It needs the `bench` extra, and the corpora under $LATTICENER_DATA.
"""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import replace

from added_words import recall_of_added
from contenders import THREE_TYPES, Predict, lac
from general_data import REAL_TEXT, read
from opencc import OpenCC
from tables import table

import latticener
from latticener.data.datasets import read_dataset
from latticener.data.scoring import Scores, score
from latticener.document import Document
from latticener.tagging.tagger import Tagger

TEACHER = "Its teacher"
_FOR_TEACHER = "MSRA test", "`uner` dev"  # It is slow.


def scored(predict: Predict, gold: Sequence[Document]) -> Scores:
    found = zip(gold, predict([document.text for document in gold]), strict=True)
    return score(gold, [replace(document, entities=tuple(own)) for document, own in found])


def wholly_right(predict: Predict, gold: Sequence[Document]) -> str:
    found = zip(gold, predict([document.text for document in gold]), strict=True)
    right = sum([e.span for e in d.entities] == [e.span for e in own] for d, own in found)
    return f"{right} of {len(gold)}"


def by_type(taggers: Mapping[str, Tagger]) -> str:
    corpus = read("general/test.jsonl.gz")
    scores = [
        scored(tagger.only(tagger.model.labels).predict, corpus) for tagger in taggers.values()
    ]
    rows = [["All", f"{scores[0].gold:,}", *(f"{100 * own.f1:.2f}" for own in scores)]]
    for label, counts in sorted(scores[0].labels.items(), key=lambda item: -item[1].gold):
        own = (f"{100 * each.labels[label].f1:.1f}" for each in scores)
        rows.append([f"`{label}`", f"{counts.gold:,}", *own])
    return table(["F1 on the general corpus's test set", "Entities", *taggers], rows)


def outside(taggers: Mapping[str, Tagger], sets: Mapping[str, list[Document]]) -> str:
    field: dict[str, Predict] = {
        name: tagger.only(THREE_TYPES).predict for name, tagger in taggers.items()
    }
    field["LAC"] = lac("", threads=1)

    def f1(contender: str, name: str) -> str:
        if contender == TEACHER and name not in _FOR_TEACHER:
            return ""
        return f"{100 * scored(field[contender], sets[name]).f1:.2f}"

    rows = [[name, *(f1(contender, name) for contender in field)] for name in sets]
    hard = (wholly_right(field[own], read(REAL_TEXT)) if own != TEACHER else "" for own in field)
    return table(["F1", *field], [*rows, ["Hard texts", *hard]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teacher", metavar="MODEL", help="score this too")
    general, teacher = latticener.load(), parser.parse_args().teacher
    taggers = {"This model": general}
    if teacher:
        taggers[TEACHER] = latticener.load(teacher)
        taggers[TEACHER].model.network.trunk.transformer.quantise()  # As it learned and taught.
    msra, traditional = read_dataset("msra")["test"], OpenCC("s2tw").convert
    sets = {"MSRA test": msra, "`uner` dev": read("uner/dev.jsonl.gz")}
    sets["`cmner` test"] = read("cmner/test.jsonl.gz")
    converted = [replace(document, text=traditional(document.text)) for document in msra]
    rows = [[n, *(f"{r:.1f}" for r in recall_of_added(general, own))] for n, own in sets.items()]
    print(table(["Recall of those names", "Before", "Once added"], rows), end="\n\n", flush=True)
    print(by_type(taggers), end="\n\n", flush=True)
    print(outside(taggers, sets | {"MSRA test, as Taiwan writes it": converted}))


if __name__ == "__main__":
    main()
