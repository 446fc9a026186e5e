"""Renaming and dropping entity types."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace

from latticener.config.data import option
from latticener.data.source import Source
from latticener.document import Document
from latticener.text.schemes import fold_label


def renames(source: Source) -> dict[str, str | None]:
    """The user's map, and each rare spelling of a type, such as `per`, to its usual one."""
    labels = dict(source.options.labels)
    uses = Counter[str]()
    lines: dict[str, int | None] = {}
    for document in source.documents:
        for entity in document.entities:
            uses[entity.label] += 1
            lines.setdefault(entity.label, document.line)
    usual_spellings: dict[str, str] = {}
    for label in sorted(uses, key=lambda label: (-uses[label], label)):
        usual = usual_spellings.setdefault(fold_label(label), label)
        if label != usual and label not in labels:
            labels[label] = labels.get(usual, usual)
            remedy = f"To keep them apart, give {option('labels', f'{label}={label}')}"
            source.warn(lines[label], f"the type {label} was read as {usual}. {remedy}")
    return labels


def relabelled(documents: list[Document], labels: Mapping[str, str | None]) -> list[Document]:
    """Rename entity types, and drop those that map to None."""
    return [_relabelled(document, labels) for document in documents] if labels else documents


def of_types(documents: list[Document], types: Collection[str]) -> list[Document]:
    others = {e.label for document in documents for e in document.entities}.difference(types)
    return relabelled(documents, dict.fromkeys(others))


def within_scope(document: Document, gold: Document) -> Document:
    """With only the types that can be scored against `gold`."""
    kept = (entity for entity in document.entities if gold.is_complete_for(entity.label))
    return replace(document, entities=tuple(kept)) if gold.partial else document


def _relabelled(document: Document, labels: Mapping[str, str | None]) -> Document:
    entities = {
        (entity.start, entity.end, label): replace(entity, label=label)
        for entity in document.entities
        if (label := labels.get(entity.label, entity.label))
    }
    labelled = dict.fromkeys(new for old in document.labelled if (new := labels.get(old, old)))
    ordered = tuple(entities[span] for span in sorted(entities))
    return replace(document, entities=ordered, labelled=tuple(labelled))
