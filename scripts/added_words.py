"""Measures what `add_words` gains, against pasting the same list over the model's output."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import mean

from latticener import Entity, Lexicon, Tagger
from latticener.data.scoring import score
from latticener.document import Document
from latticener.tagging.decoding import tag_documents
from latticener.text.split import without_overlaps

Words = Mapping[str, str]


def measure(tagger: Tagger, gold: Sequence[Document], seed: int) -> dict[str, float]:
    """Add half of the names that training never had, and give every figure in percent."""
    rng, types = random.Random(seed), usual_types(gold, tagger.labels)
    seen = tagger.model.has_seen(list(types))
    unseen = [name for name, was_seen in zip(types, seen, strict=True) if not was_seen]
    clean = {name: types[name] for name in rng.sample(unseen, len(unseen) // 2)}
    lexicon = tagger.model.featuriser.lexicon
    others = sorted({m.word for d in gold for m in lexicon.match(d.text)} - types.keys())
    wrong = {word: rng.choice(tagger.labels) for word in rng.sample(others, len(clean) // 2)}
    lists = {"clean": clean, "a third wrong": wrong | clean, "ambiguous": ambiguous(gold, types)}

    before = tag_documents(tagger.model, gold)
    figures = {"F1, no list": score(gold, before).f1}
    for kind, words in lists.items():
        edited = tagger.only(None)
        edited.add_words(words)
        after = tag_documents(edited.model, gold)
        figures[f"F1, {kind}, in the lattice"] = score(gold, after).f1
        figures[f"F1, {kind}, pasted"] = score(gold, pasted(before, words)).f1
        if kind == "clean":
            for when, predicted in ("before", before), ("after", after):
                added, rest = recalls(gold, predicted, words)
                figures[f"recall, added names, {when}"] = added
                figures[f"recall, the rest, {when}"] = rest
    return {name: 100 * value for name, value in figures.items()}


def usual_types(gold: Sequence[Document], labels: Sequence[str]) -> dict[str, str]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for entity in (e for document in gold for e in document.entities if e.label in labels):
        counts[entity.text][entity.label] += 1
    return {name: own.most_common(1)[0][0] for name, own in counts.items()}


def ambiguous(gold: Sequence[Document], types: Words) -> Words:
    """The names that somewhere in the text are not names."""
    lexicon, found = Lexicon(types), {}
    for document in gold:
        spans = {(entity.start, entity.end) for entity in document.entities}
        for start, end, word in lexicon.match(document.text):
            if (start, end) not in spans:
                found[word] = types[word]
    return found


def pasted(predicted: Sequence[Document], words: Words) -> list[Document]:
    """The longest matches, and the predictions that they leave room for."""
    lexicon, documents = Lexicon(words), []
    for document in predicted:
        matches = [(i, i + 1, char) for i, char in enumerate(document.text) if char in words]
        matches += lexicon.match(document.text)
        listed = without_overlaps(
            [Entity(a, b, words[word], word) for a, b, word in sorted(matches)]
        )
        kept = [
            entity
            for entity in document.entities
            if all(entity.end <= match.start or match.end <= entity.start for match in listed)
        ]
        documents.append(replace(document, entities=(*listed, *kept)))
    return documents


def recalls(gold: Sequence[Document], predicted: Sequence[Document], words: Words) -> list[float]:
    """Of the gold entities that are in `words`, and of the others."""
    hits = defaultdict(list)
    for truth, guess in zip(gold, predicted, strict=True):
        found = {entity.span for entity in guess.entities}
        for entity in truth.entities:
            hits[entity.text in words].append(entity.span in found)
    return [mean(hits[True]), mean(hits[False])]
