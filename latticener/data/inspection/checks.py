"""The checks that make up a report."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import median_low

from latticener.data.inspection.advice import next_steps
from latticener.data.inspection.report import (
    Conflict,
    Coverage,
    FileSummary,
    Place,
    Problem,
    Report,
    SharedSentences,
)
from latticener.data.inspection.soundness import suspicions
from latticener.data.source import Source
from latticener.document import Document
from latticener.files.flaws import Flaws
from latticener.text.split import without_overlaps


def inspect(splits: Mapping[str, Sequence[Source]], lexicon: Container[str]) -> Report:
    sources = [source for files in splits.values() for source in files]
    documents = [document for source in sources for document in source.documents]
    files = [_summary(source, split) for split in splits for source in splits[split]]
    report = Report(
        files=files,
        problems=list(_problems(sources, documents, lexicon)),
        missing_from_train=_missing_from_train(files),
        shared=list(_shared(sources)),
        conflicts=_conflicts(documents),
        lexicon=_coverage(documents, lexicon),
    )
    return replace(report, next_steps=list(next_steps(report, sources[0].options)))


def _summary(source: Source, split: str) -> FileSummary:
    lengths = [len(document.text) for document in source.documents] or [0]
    labels = Counter(entity.label for document in source.documents for entity in document.entities)
    return FileSummary(
        path=source.path,
        split=split,
        format=source.format,
        scheme=source.scheme,
        sentences=len(source.documents),
        characters=sum(lengths),
        lengths={"min": min(lengths), "median": median_low(lengths), "max": max(lengths)},
        entities=labels.total(),
        labels=dict(labels.most_common()),
    )


def _problems(
    sources: Sequence[Source], documents: Sequence[Document], lexicon: Container[str]
) -> Iterator[Problem]:
    found = Flaws(flaw for source in sources for flaw in source.flaws)
    found += suspicions(sources, lexicon)
    for message, flaws in found.by_message().items():
        yield Problem(message, [Place(flaw.path, flaw.line) for flaw in flaws])
    for message, is_affected in _DOCUMENT_CHECKS.items():
        if places := [_place(document) for document in documents if is_affected(document)]:
            yield Problem(message, places)


def _has_overlap(document: Document) -> bool:
    return len(without_overlaps(document.entities)) < len(document.entities)


def _has_padded_entity(document: Document) -> bool:
    return any(entity.text != entity.text.strip() for entity in document.entities)


_DOCUMENT_CHECKS = {
    "entities overlap: training keeps the longest, and with model.nested those in it": _has_overlap,
    "an entity starts or ends with a space": _has_padded_entity,
}


def _missing_from_train(files: Sequence[FileSummary]) -> list[str]:
    learned = {label for file in files if file.split == "train" for label in file.labels}
    return sorted({label for file in files for label in file.labels} - learned) if learned else []


def _shared(sources: Iterable[Source]) -> Iterator[SharedSentences]:
    first_seen: dict[str, str] = {}
    for source in sources:
        repeats = defaultdict(list)
        for document in source.documents:
            if document.text and first_seen.setdefault(document.text, source.path) != source.path:
                repeats[first_seen[document.text]].append(_place(document))
        for earlier, places in repeats.items():
            yield SharedSentences(source.path, earlier, len(places), places)


def _conflicts(documents: Iterable[Document]) -> list[Conflict]:
    """Those whose minority types are used most come first."""
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    first_use: dict[tuple[str, str], Document] = {}
    for document in documents:
        for entity in document.entities:
            uses[entity.text][entity.label] += 1
            first_use.setdefault((entity.text, entity.label), document)
    disputed = [text for text, labels in uses.items() if len(labels) > 1]
    disputed.sort(key=lambda text: max(uses[text].values()) - uses[text].total())
    return [
        Conflict(
            text,
            dict(uses[text].most_common()),
            {label: _place(first_use[text, label]) for label in uses[text]},
        )
        for text in disputed
    ]


def _coverage(documents: Iterable[Document], lexicon: Container[str]) -> Coverage:
    entities = [entity for document in documents for entity in document.entities]
    known = {text for text in {entity.text for entity in entities} if text in lexicon}
    total = Counter(entity.label for entity in entities)
    held = Counter(entity.label for entity in entities if entity.text in known)
    shares = {label: held[label] / count for label, count in total.most_common()}
    return Coverage(len(entities), held.total(), held.total() / max(1, len(entities)), shares)


def _place(document: Document) -> Place:
    return Place(document.path, document.line)
