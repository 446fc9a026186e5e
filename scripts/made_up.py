"""Makes up sentences of the kinds that the general corpus has few of. They are model-labelled.

Some are the corpus's own, with other names in them. The rest are built from made_up.yaml.
"""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import yaml
from general_data import FOLDER, SCARCE_SOURCES, pieces, scored_texts, write

from latticener.data import read_documents
from latticener.data.datasets import data_folder
from latticener.document import Document, Entity
from latticener.files import read_lines
from latticener.lexicon.packaged import jieba_entries

_SENTENCES = {"addresses": 2200, "parties": 1200, "people": 2000, "shops": 600, "english": 1000}
_RENAMED_COPIES, _WITH_LATIN_NAMES, _WITH_ENGLISH_WORDS = 2, 2500, 1500
# The type of each entity that the parts can make, where it is not the part's own name.
_TYPES = {"MASKED": "PER", "SHOP": "ORG", "LATIN": "PER"}
_WITH_LATIN_PEOPLE = 5000
_SLOT = re.compile(r"\{(\w+)\}")
_SHORT = 50

# A name in Latin letters, as glossed in 约翰·列侬（John Lennon）.
_WORD = r"[A-Z][A-Za-z.&'-]*"
_GLOSS = (
    rf"[（(](?:.{{1,3}}[语文]：)?({_WORD}(?:(?: of| de| van| and| &)? {_WORD}){{0,4}})[）)，,；]"
)
_GLOSSED = {
    "latin_person": r"[·•][^\W\d_]{2,6}",
    "latin_body": "公司|集团|大学|学院|协会|组织|银行|委员会|研究所|联盟|基金会|航空|俱乐部|[局社]",
}


class Maker:
    def __init__(self, corpus: Sequence[Document], text: str, seed: int) -> None:
        written = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
        self.rng = random.Random(seed)
        self._parts = {name: own.split() for name, own in written["words"].items()}
        self._parts |= {f"{k} text": own.splitlines() for k, own in written["sentences"].items()}
        self._parts |= _names(corpus) | _places() | _latin(text)
        for name, limit in ("digit", 10), ("small", 33), ("number", 1000):
            self._parts[name] = list(map(str, range(1, limit)))
        self._everyday = set(self._parts["everyday"])
        self._parts["English"] = [word.capitalize() for word in self._parts["english"]]

    def word(self, part: str) -> str:
        return self._filled(self.rng.choice(self._parts.get(part) or self._parts[part.lower()]))

    def sentence(self, kind: str) -> Document:
        text, entities = "", []
        for number, piece in enumerate(_SLOT.split(self.rng.choice(self._parts[f"{kind} text"]))):
            if number % 2 and piece.isupper():
                name = self.word("latin_name" if piece == "LATIN" else piece)
                label = _TYPES.get(piece, piece)
                entities.append(Entity(len(text), len(text) + len(name), label, name))
                text += name
            else:
                text += self.word(piece) if number % 2 else self._filled(piece)
        return Document(text, tuple(entities))

    def renamed(self, document: Document) -> Document:
        """With other people, addresses and companies of the same kinds."""
        for entity in reversed(document.entities):
            if (part := _part_like(entity)) and self.rng.random() < 0.7:
                document = _swapped(document, entity.start, entity.end, self.word(part))
        return document

    def with_latin_name(self, document: Document) -> Document:
        named = [e for e in document.entities if e.label in ("PER", "ORG") and len(e.text) > 1]
        old = self.rng.choice([e for e in named if e.label == "PER"] or named)
        name = self.word("latin_name" if old.label == "PER" else "latin_body")
        return _swapped(document, old.start, old.end, name, " " * (self.rng.random() < 0.3))

    def with_english_words(self, document: Document) -> Document:
        """In the place of everyday words, as in an office's chat."""
        blank, taken = " " * (self.rng.random() < 0.6), document.entities
        for start in sorted(self.rng.sample(range(0, len(document.text) - 2, 4), 2), reverse=True):
            is_free = not any(e.start - 3 < start < e.end + 1 for e in taken)
            if is_free and document.text[start : start + 2] in self._everyday:
                document = _swapped(document, start, start + 2, self.word("latin"), blank)
        return document

    def _filled(self, pattern: str) -> str:
        """An underscore stands for a space."""
        pieces = enumerate(_SLOT.split(pattern))
        return "".join(self.word(own) if n % 2 else own.replace("_", " ") for n, own in pieces)


def _part_like(entity: Entity) -> str | None:
    if entity.label == "PER" and re.fullmatch(r"[一-鿿]{3}|.[某*×].?", entity.text):
        return "masked" if re.search("[某*×]", entity.text) else "PER"
    if entity.label == "LOC" and re.search("[0-9].*[号室栋楼组]|号[0-9]", entity.text):
        return "LOC"
    return "company" if entity.label == "ORG" and entity.text.endswith("有限公司") else None


def _swapped(document: Document, start: int, end: int, new: str, around: str = "") -> Document:
    """Any entity that was there keeps its type."""
    shift = len(new) + 2 * len(around) - (end - start)

    def moved(e: Entity) -> Entity:
        if e.start == start:
            return Entity(start + len(around), start + len(around) + len(new), e.label, new)
        return replace(e, start=e.start + shift, end=e.end + shift) if e.start >= end else e

    text = document.text[:start] + around + new + around + document.text[end:]
    return Document(text, tuple(map(moved, document.entities)))


def _names(corpus: Sequence[Document]) -> dict[str, list[str]]:
    entities = {(entity.label, entity.text) for own in corpus for entity in own.entities}
    people = sorted(n for label, n in entities if label == "PER" and re.fullmatch("[一-鿿]{3}", n))
    # Foreign names open with these, and are no surnames.
    surnames = Counter(
        name[0] for name in people if name[0] not in "阿小老大卡巴布克斯拉奥德特格维"
    )
    common = {surname: count for surname, count in surnames.items() if count >= 8}
    given = [name[1:] for name in people if common.get(name[0], 0) >= 40 and "某" not in name]
    return {
        "surname": [own for own, count in common.items() for _ in range(round(count**0.7))],
        "given": given + [name[1] for name in given[::3]],
        "given_end": [name[1] for name in given],
        "trade_name": given,
    }


def _places() -> dict[str, list[str]]:
    entries = list(jieba_entries())
    places = [entry.word for entry in entries if entry.tag == "ns"]

    def ending(pattern: str, least: int) -> list[str]:
        often = (e.word for e in entries if e.tag == "ns" and (e.frequency or 0) >= least)
        return [word for word in often if re.fullmatch(pattern, word)]

    provinces, cities = ending("..省|...?自治区", 300), ending("..市", 20)
    return {
        "province": provinces,
        "bare_province": [province[:2] for province in provinces],
        "city": cities,
        "bare_city": [city[:2] for city in cities],
        "district": ending(".[^地市山]区", 3),
        "county": ending("..县", 3),
        "place": [word for word in places if re.fullmatch(".[^省市县区国镇村]", word)],
        "everyday": [e.word for e in entries if e.tag in ("n", "v", "vn") and e.frequency > 300],
    }


def _latin(text: str) -> dict[str, list[str]]:
    parts = {k: sorted(set(re.findall(f"(?:{own}){_GLOSS}", text))) for k, own in _GLOSSED.items()}
    whole = [name for name in parts["latin_person"] if " " in name]
    words = Counter(re.findall(r"(?<= )[a-z]{3,12}(?= )", text))
    return parts | {
        "first": [name.split()[0] for name in whole],
        "last": [name.split()[-1] for name in whole],
        "latin_name": ["{first}_{last}"] * 7 + ["{latin_person}", "{last}", "{first}"],
        "lower_word": sorted(word for word, count in words.items() if count > 1),
    }


def made_up(maker: Maker, corpus: Sequence[Document]) -> Iterator[Document]:
    for kind, count in _SENTENCES.items():
        yield from (maker.sentence(kind) for _ in range(count))
    scarce = [own for own in corpus if own.meta["source"].startswith(SCARCE_SOURCES)]
    yield from map(maker.renamed, scarce * _RENAMED_COPIES)
    short = [own for own in corpus if 12 <= len(own.text) <= _SHORT]
    named = [d for d in short if any(e.label in ("PER", "ORG") and e.text[1:] for e in d.entities)]
    yield from map(maker.with_latin_name, maker.rng.sample(named, _WITH_LATIN_NAMES))
    changed = (new for old in short if (new := maker.with_english_words(old)) is not old)
    yield from maker.rng.sample(list(changed), _WITH_ENGLISH_WORDS)


def latin_people(maker: Maker, corpus: Sequence[Document]) -> Iterator[Document]:
    """English words teach that Latin letters name nothing, so a last pass evens that out."""
    short = [own for own in corpus if len(own.text) <= _SHORT]
    named = [d for d in short if any(e.label == "PER" and e.text[1:] for e in d.entities)]
    yield from map(maker.with_latin_name, maker.rng.sample(named, _WITH_LATIN_PEOPLE))


def lines_of(sources: Iterable[str]) -> Iterator[str]:
    for source in sources:
        yield from read_lines(data_folder() / f"text/{source}.txt.gz")


def main() -> None:
    corpus, held_out = read_documents(FOLDER / "train.jsonl"), scored_texts()
    lines = lines_of(["wikipedia", "cmrc", "drcd", "g2pm", "kdconv", "taiwan", "dureader", "news"])
    latin = held_out.cut_from(line for line in lines if re.search("[a-z]{3}", line))[0]
    maker = Maker(corpus, "\n".join(latin), seed=1)
    write(pieces(made_up(maker, corpus), held_out), FOLDER / "made-up.jsonl")
    write(pieces(latin_people(maker, corpus), held_out), FOLDER / "latin.jsonl")


if __name__ == "__main__":
    main()
