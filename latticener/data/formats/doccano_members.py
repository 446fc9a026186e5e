"""Joining the answers of a team. doccano exports every text once for each member."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from latticener.data.source import Source
from latticener.document import Document, Entity


def merge_files(sources: Sequence[Source]) -> None:
    """Records of several files that share an id and a text become one, in the first such file."""
    copies: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
    for number, source in enumerate(sources if sources[1:] else ()):
        for index, document in enumerate(source.documents):
            if source.format == "doccano" or (source.format == "jsonl" and "id" in document.meta):
                copies[str(document.meta.get("id")), document.text].setdefault(number, index)
    repeats = set()
    for (number, index), *others in map(dict.items, copies.values()):
        if others:
            answers = [sources[n].documents[i] for n, i in [(number, index), *others]]
            sources[number].documents[index] = agreed(answers, sources[number])
            if not any(answer.entities for answer in answers):
                sources[number].warn(
                    answers[0].line, "no member labelled a text, so it has no entities"
                )
            repeats.update(others)
    for number, source in enumerate(sources):
        kept = [own for index, own in enumerate(source.documents) if (number, index) not in repeats]
        if merged := len(source.documents) - len(kept):
            source.warn(None, f"{merged:,} texts are in an earlier file too, and were merged there")
        source.documents = kept


def agreed(answers: Sequence[Document], source: Source) -> Document:
    """The commonest answer, and what the others add beside it. An empty one is no answer."""
    votes = Counter(answer.entities for answer in answers if answer.entities)
    if len(votes) > 1:
        message = (
            "members disagree, so the commonest answer was read, with what others add beside it"
        )
        source.warn(answers[0].line, message)
    kept: list[Entity] = []
    for entities, _ in votes.most_common():
        kept += [e for e in entities if all(e.end <= k.start or k.end <= e.start for k in kept)]
    return replace(answers[0], entities=tuple(sorted(kept, key=lambda entity: entity.span)))
