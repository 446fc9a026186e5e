"""Print what the second reading of a text's repeated names gains and costs.

It needs the corpora under $LATTICENER_DATA. Run it on a quiet machine.
"""

import argparse
import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from contenders import THREE_TYPES
from tables import table

import latticener
from latticener import Document, Entity, Tagger
from latticener.data.datasets import data_folder, read_dataset
from latticener.data.labels import of_types
from latticener.data.scoring import score
from latticener.files import read_lines

_SENTENCES, _PARAGRAPHS, _TEXTS = 25, 25, 150
_LIKELY = 0.5


def joined(documents: Sequence[Document], size: int) -> Iterator[Document]:
    for first in range(0, len(documents), size):
        text, entities = "", list[Entity]()
        for own in documents[first : first + size]:
            shift, text = len(text), f"{text}{own.text}\n"
            entities += [replace(e, start=e.start + shift, end=e.end + shift) for e in own.entities]
        yield Document(text, tuple(entities))


def raw(name: str, lines_together: int) -> list[Document]:
    lines = read_lines(data_folder() / f"text/{name}.txt.gz")
    texts = list(joined(list(map(Document, lines)), lines_together))
    return random.Random(0).sample(texts, _TEXTS)


def tagged(tagger: Tagger, documents: Sequence[Document]) -> tuple[list[Document], float]:
    """And the least time of three."""
    times = []
    for _ in range(3):
        began = time.process_time()
        found = tagger.predict([document.text for document in documents])
        times.append(time.process_time() - began)
    return [Document(d.text, tuple(own)) for d, own in zip(documents, found, strict=True)], min(
        times
    )


def missed(first: Document, gold: Document) -> Iterator[tuple[int, int, str]]:
    """The mentions of names that the first reading found elsewhere, but for those in a longer one.

    With no gold, each place where such a name stands is taken for a mention.
    """
    found, right = {e.span for e in first.entities}, {e.span for e in gold.entities}
    by_score = sorted(first.entities, key=lambda entity: entity.score or 0)
    likely = (e for e in by_score if (e.score or 0) >= _LIKELY and e.label in THREE_TYPES)
    names = {entity.text: entity.label for entity in likely if len(entity.text) > 1}
    for name, label in names.items():
        starts = [at for at in range(len(first.text)) if first.text.startswith(name, at)]
        spans = {(start, start + len(name), label) for start in starts}
        for start, end, label in (spans & right if right else spans) - found:
            if not any(a <= start and end <= b and b - a > len(name) for a, b, _ in found):
                yield start, end, label


def shown(text: str, start: int, end: int, label: str) -> str:
    return repr(
        f"{text[max(0, start - 10) : start]}[{text[start:end]} {label}]{text[end : end + 8]}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", type=int, default=0, help="print this many new entities of each")
    show, twice = parser.parse_args().show, latticener.load()
    once = Tagger(replace(twice.model, rules=replace(twice.model.rules, repeats=False)))
    sets = {"MSRA test": list(joined(read_dataset("msra")["test"], _SENTENCES))}
    sets |= {"News articles": raw("news", 1), "Novels": raw("novels", _PARAGRAPHS)}
    rows = []
    for name, gold in sets.items():
        (before, quick), (after, slow) = tagged(once, gold), tagged(twice, gold)
        recovered, new = list[bool](), list[str]()
        for truth, first, second in zip(gold, before, after, strict=True):
            old, spans = ({entity.span for entity in own.entities} for own in (first, second))
            recovered += [span in spans for span in missed(first, truth)]
            new += [shown(truth.text, *span) for span in sorted(spans - old)]
        scores = [score(gold, of_types(own, THREE_TYPES)) for own in (before, after)]
        precision, f1 = (
            " to ".join(f"{100 * getattr(own, key):.2f}" for own in scores if own.gold)
            for key in ("precision", "f1")
        )
        found = f"{sum(recovered)} of {len(recovered)}"
        rows.append([name, found, precision, f1, f"{slow / quick:.2f}×"])
        print(*random.Random(0).sample(new, min(show, len(new))), sep="\n")
    print(table(["", "Missed repeats found", "Precision", "F1", "Time"], rows))


if __name__ == "__main__":
    main()
