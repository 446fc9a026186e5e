"""Puts names in Latin letters into labelled sentences, since the corpora have few of them.

The names come from glosses in the raw text, such as 约翰·列侬（John Lennon）.
"""

import random
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from latticener.document import Document

_WORD = r"[A-Z][A-Za-z.&'-]*"
_GLOSS = (
    rf"[（(](?:.{{1,3}}[语文]：)?({_WORD}(?:(?: of| de| van| and| &)? {_WORD}){{0,4}})[）)，,；]"
)
# How the Chinese name before a gloss ends, for each type.
_ENDINGS = {
    "PER": r"[·•][^\W\d_]{2,6}",
    "ORG": "公司|集团|大学|学院|协会|组织|银行|委员会|研究所|联盟|基金会|航空|乐队|俱乐部|电视台"
    "|[局社报]",
    "LOC": "[市州岛县镇河湖山省]",
}
# Places are seldom left untranslated, and the corpora already have Latin names of companies.
_SHARES = {"PER": 1, "ORG": 0.4, "LOC": 0.1}
_TITLES = "CEO", "CTO", "CFO", "COO"
_SPACED, _TITLED, _MAX_LENGTH = 0.3, 0.1, 50


def glossed_names(lines: Iterable[str]) -> dict[str, list[str]]:
    text = "\n".join(lines)
    return {
        label: sorted(set(re.findall(f"(?:{ending}){_GLOSS}", text)))
        for label, ending in _ENDINGS.items()
    }


def with_latin_names(
    documents: Sequence[Document], names: Mapping[str, Sequence[str]], count: int, seed: int
) -> Iterator[Document]:
    """Copies of `count` sentences, each with one of its entities swapped."""
    rng = random.Random(seed)
    places = [
        (document, entity)
        for document in documents
        for entity in document.entities
        if len(document.text) <= _MAX_LENGTH and len(entity.text) > 1
        if rng.random() < _SHARES[entity.label]
    ]
    for document, old in rng.choices(places, k=count):
        left = right = " " * (rng.random() < _SPACED)
        name = rng.choice(names[old.label])
        if old.label == "PER":
            given, surname = rng.choice(names["PER"]).split()[0], name.split()[-1]
            (name,) = rng.choices([f"{given} {surname}", name, surname], weights=[7, 1, 2])
            left += f"{rng.choice(_TITLES)} " * (rng.random() < _TITLED)
        start, shift = old.start + len(left), len(left + name + right) - len(old.text)
        entities = (
            *(e for e in document.entities if e.end <= old.start),
            replace(old, start=start, end=start + len(name), text=name),
            *(
                replace(e, start=e.start + shift, end=e.end + shift)
                for e in document.entities
                if e.start >= old.end
            ),
        )
        before, after = document.text[: old.start], document.text[old.end :]
        yield Document(f"{before}{left}{name}{right}{after}", entities)
