"""What doccano imports, and its exports for a team, which hold every text once for each member.

The records themselves are read by `span_json`.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import TextIO

from latticener.data.formats import keys, partial_labels
from latticener.data.source import Source
from latticener.document import Document, Entity
from latticener.text.utf16 import Utf16

_BATCH = 1000
# doccano's own names: its columns, the parameters that it passes a row to, and its export's keys.
_RESERVED = frozenset(
    {"text", "label", "filename", "upload_name", "example_uuid", "#line_number", "cls"}
    | {"data", "entities", "relations", "Comments"}
)
# These would mean something to our readers when they come back.
_OURS = frozenset({"meta", "offsets", "answer", "annotation_id", *partial_labels.KEYS})


def write_doccano(documents: Iterable[Document], file: TextIO) -> None:
    """doccano reads each thousand records as a table, and fails on a cell that is left empty.

    So only the plain fields that all of them have stand on their own. The others go under `meta`.
    """
    documents = iter(documents)
    while batch := list(islice(documents, _BATCH)):
        shared = [
            key
            for key, value in batch[0].meta.items()
            if key not in _RESERVED | _OURS and not keys.may_hold_labels(key)
            if isinstance(value, str | int | float)
            if all(type(own.meta.get(key)) is type(value) for own in batch)
        ]
        has_others = any(len(document.meta) > len(shared) for document in batch)
        has_partial = any(document.partial for document in batch)
        is_plain = all(
            own.text.isprintable() and max(own.text, default="") < "\uffff" for own in batch
        )
        for document in batch:
            count, others = Utf16(document.text).from_code_points, dict(document.meta)
            spans = [[count(e.start), count(e.end), e.label] for e in document.entities]
            record = {key: others.pop(key) for key in shared}
            record |= {"text": document.text, "label": spans}
            record |= {"meta": others} if has_others else {}
            record |= partial_labels.fields_of(document) if has_partial else {}
            # This comes back in the export, which would not say how it counts.
            record |= {} if is_plain else {"offsets": "utf-16"}
            file.write(json.dumps(record) + "\n")  # In ASCII, since doccano guesses encodings.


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


def are_teammates(*sources: Source) -> bool:
    """Each member's file holds every text, under the same id."""
    tasks = [
        {(str(own.meta["id"]), own.text) for own in source.documents if "id" in own.meta}
        for source in sources
    ]
    return len(set.intersection(*tasks)) > 0.9 * len(set.union(*tasks))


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
