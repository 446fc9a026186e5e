"""Print the figures of the general model's card, beside those of Baidu's LAC and of a teacher.

It needs the `bench` extra, and the corpora under $LATTICENER_DATA.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from added_words import recall_of_added
from contenders import THREE_TYPES, Predict, lac
from general_data import REAL_TEXT, read
from opencc import OpenCC
from tables import table

import latticener
from latticener.data.datasets import read_dataset
from latticener.data.scoring import Scores, score
from latticener.document import Document


def scored(predict: Predict, gold: Sequence[Document]) -> Scores:
    found = zip(gold, predict([document.text for document in gold]), strict=True)
    return score(gold, [replace(document, entities=tuple(own)) for document, own in found])


def wholly_right(predict: Predict, gold: Sequence[Document]) -> str:
    found = zip(gold, predict([document.text for document in gold]), strict=True)
    right = sum([e.span for e in d.entities] == [e.span for e in own] for d, own in found)
    return f"{right} of {len(gold)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["general"], help="such as a teacher too")
    taggers = {name: latticener.load(name) for name in parser.parse_args().models}

    corpus = read("general/test.jsonl.gz")
    scores = [scored(tagger.predict, corpus) for tagger in taggers.values()]
    rows = [["All", scores[0].gold, *(f"{100 * own.f1:.2f}" for own in scores)]]
    for label, counts in sorted(scores[0].labels.items(), key=lambda item: -item[1].gold):
        rows.append([label, counts.gold, *(f"{100 * s.labels[label].f1:.1f}" for s in scores)])
    print(table(["F1, model-labelled test set", "Entities", *taggers], rows), end="\n\n")

    msra, traditional = read_dataset("msra")["test"], OpenCC("s2tw").convert
    sets = {"MSRA test": msra, "`uner` dev": read("uner/dev.jsonl.gz")}
    sets["`cmner` test"] = read("cmner/test.jsonl.gz")
    converted = [replace(document, text=traditional(document.text)) for document in msra]
    field: dict[str, Predict] = {
        name: partial(tagger.predict, types=THREE_TYPES) for name, tagger in taggers.items()
    }
    field["LAC"] = lac("", threads=1)
    rows = [
        [name, *(f"{100 * scored(predict, gold).f1:.2f}" for predict in field.values())]
        for name, gold in (sets | {"MSRA test, as Taiwan writes it": converted}).items()
    ]
    rows.append(["Hard texts", *(wholly_right(own, read(REAL_TEXT)) for own in field.values())])
    print(table(["F1, three types", *field], rows), end="\n\n")

    first = next(iter(taggers.values()))
    rows = [
        [name, *(f"{r:.1f}" for r in recall_of_added(first, own))] for name, own in sets.items()
    ]
    print(table(["Recall of new names", "Before", "Once added"], rows))


if __name__ == "__main__":
    main()
