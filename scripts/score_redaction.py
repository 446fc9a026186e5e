"""Print how much `redact` leaves, and how much it hides needlessly, on the general corpus.

Each paragraph is a file of its own. The corpus must be under $LATTICENER_DATA.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Sequence

from general_data import read
from tables import table

import latticener
from latticener.document import Document
from latticener.tagging import suspects
from latticener.tagging.forms import find_forms
from latticener.tagging.redaction import redacting
from latticener.tagging.tagger import Tagger

_SHOWN = "PER", "LOC", "ORG"


def shares(documents: Sequence[Document], hidden_in: Callable[[str], set[int]]) -> list[str]:
    """The corpus does not label what is found by form, so that counts as an entity."""
    counts = Counter[str]()
    for document in documents:
        hidden = hidden_in(document.text)
        needless = set(hidden)
        for entity in [*document.entities, *find_forms(document.text)]:
            places = set(range(entity.start, entity.end))
            counts.update({entity.label: len(places), f"{entity.label} left": len(places - hidden)})
            needless -= places
        counts.update(hidden=len(hidden), needless=len(needless))
    pairs = [*((f"{label} left", label) for label in _SHOWN), ("needless", "hidden")]
    return [f"{counts[part] / counts[whole]:.2%}" for part, whole in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", choices=["dev", "test"])
    parser.add_argument("--odds", nargs=2, type=float, action="append", metavar=("PERSON", "PLACE"))
    arguments, tagger = parser.parse_args(), latticener.load()
    documents, best = (
        read(f"general/{arguments.split}.jsonl.gz"),
        Tagger(redacting(tagger.model, False)),
    )

    def tagged(text: str) -> set[int]:
        return {at for entity in best.predict(text) for at in range(entity.start, entity.end)}

    def masked(text: str) -> set[int]:
        return {at for at, char in enumerate(tagger.redact(text, style="mask")) if char != text[at]}

    rows = [["The best tagging alone", *shares(documents, tagged)]]
    for odds in arguments.odds or [[suspects.PERSON_ODDS, suspects.PLACE_ODDS]]:
        suspects.PERSON_ODDS, suspects.PLACE_ODDS = odds
        rows.append([f"`redact`, with the odds {odds}", *shares(documents, masked)])
    headings = [f"`{label}` left" for label in _SHOWN]
    print(table(["Characters", *headings, "Hidden, in no entity"], rows))


if __name__ == "__main__":
    main()
