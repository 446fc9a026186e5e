"""The table of who is in some documents."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from latticener.document import Document, Entity
from latticener.tagging.arguments import strings
from latticener.tagging.names.joining import Name, full_names, mentions_of
from latticener.tagging.names.short_forms import is_partial

# The general model's other types. Those of a user's own model are taken for names.
NOT_NAMES = {
    *("TITLE", "NORP", "LANGUAGE", "PRODUCT", "WORK", "LAW", "EVENT"),
    *("DATE", "TIME", "MONEY", "PERCENT", "QUANTITY"),
}
_BATCH_CHARACTERS = 100_000


@dataclass(frozen=True, slots=True)
class NameRow:
    """One person, place or body.

    Attributes:
        count: its mentions, under any of its names.
        documents: how many texts mention it.
        aliases: the short forms that were counted with it, the commonest first.
    """

    name: str
    label: str
    count: int
    documents: int
    aliases: tuple[str, ...] = ()


@dataclass(slots=True)
class _Tally:
    name: str
    count: int = 0
    documents: int = 0
    aliases: Counter[str] = field(default_factory=Counter)


def types_of_names(labels: Sequence[str]) -> Sequence[str]:
    """Those of a model's types that the table has by default."""
    return [label for label in labels if label not in NOT_NAMES] or labels


def tagged(
    texts: str | Iterable[str], predict: Callable[[list[str]], list[list[Entity]]]
) -> Iterator[Document]:
    """An iterator of texts is read only a batch at a time."""
    batch, characters = list[str](), 0
    for text in texts if isinstance(texts, Iterator) else strings(texts):
        batch += strings([text])
        if (characters := characters + len(text) + 1) >= _BATCH_CHARACTERS:
            yield from map(Document, batch, map(tuple, predict(batch)))
            batch, characters = [], 0
    yield from map(Document, batch, map(tuple, predict(batch)))


def table_of_names(documents: Iterable[Document]) -> list[NameRow]:
    """The commonest first. Only one document is held at a time."""
    tallies: dict[tuple[Name, int | None], _Tally] = {}
    for number, document in enumerate(documents):
        mentions = mentions_of(document)
        fulls, seen = full_names(document.text, mentions), set[Name]()
        for name, own in mentions.items():
            full = fulls.get(name, name)
            # The 张某 of one text is not that of the next.
            key = full, number if is_partial(*full) else None
            tally = tallies.setdefault(key, _Tally(mentions[full][0].text))
            tally.count += len(own)
            tally.documents += full not in seen
            seen.add(full)
            if name.key != full.key:
                tally.aliases[own[0].text] += len(own)
    rows = (
        NameRow(
            own.name, name.label, own.count, own.documents, tuple(dict(own.aliases.most_common()))
        )
        for (name, _), own in tallies.items()
    )
    return sorted(rows, key=lambda row: (-row.count, -row.documents))
