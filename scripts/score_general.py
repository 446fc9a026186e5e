"""Print the figures of the general model's card, beside those of Baidu's LAC.

It needs the `bench` extra, the corpora under $LATTICENER_DATA and the files of open_data.py.
"""

import argparse
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from added_words import measure
from contenders import Predict, lac
from general_data import read
from opencc import OpenCC
from pages import table

import latticener
from latticener.data import read_documents
from latticener.data.datasets import read_dataset
from latticener.data.scoring import score
from latticener.document import Document, Entity


def f1(predict: Predict, gold: Sequence[Document], only: str = "") -> str:
    """Over the entities whose text matches the pattern `only`."""

    def kept(text: str, entities: Sequence[Entity]) -> Document:
        return Document(text, tuple(e for e in entities if re.search(only, e.text)))

    texts = [document.text for document in gold]
    predicted = list(map(kept, texts, predict(texts)))
    return f"{100 * score([kept(d.text, d.entities) for d in gold], predicted).f1:.2f}"


def converted(gold: Sequence[Document], conversion: str) -> list[Document]:
    convert = OpenCC(conversion).convert
    return [replace(document, text=convert(document.text)) for document in gold]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="general")
    parser.add_argument("--data", type=Path, default=Path("runs/open-data"))
    arguments = parser.parse_args()
    tagger, msra = latticener.load(arguments.model), read_dataset("msra")
    sets = {
        "MSRA test": (msra["test"], ""),
        "`uner` dev": (read("uner/dev.jsonl.gz"), ""),
        "`cmner` test": (read("cmner/test.jsonl.gz"), ""),
        "MSRA test in Traditional characters": (converted(msra["test"], "s2t"), ""),
        "The same, as Taiwan writes them": (converted(msra["test"], "s2tw"), ""),
        "Names with Latin letters in `cmner` test": (read("cmner/test.jsonl.gz"), "[A-Za-z]"),
        "Unseen Latin names, put into dev": (
            read_documents(arguments.data / "latin-dev.jsonl"),
            "[A-Za-z]",
        ),
    }
    contenders: dict[str, Predict] = {"general": tagger.predict, "LAC": lac("", threads=1)}
    rows = [[name, *(f1(own, *data) for own in contenders.values())] for name, data in sets.items()]
    print(table(["F1", *contenders], rows))

    for name in "MSRA test", "`uner` dev", "`cmner` test":
        figures = measure(tagger, sets[name][0], seed=1)
        before, after = (figures[f"recall, added names, {when}"] for when in ("before", "after"))
        print(f"Recall of added names on {name}: {before:.1f} before, and {after:.1f} after")


if __name__ == "__main__":
    main()
