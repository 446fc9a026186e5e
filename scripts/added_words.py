"""Measures what `add_words` gains."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import mean

from latticener import Document, Tagger


def recall_of_added(tagger: Tagger, gold: Sequence[Document]) -> tuple[float, float]:
    """In percent, before and after half of the names that training never had are added."""
    types: dict[str, Counter[str]] = defaultdict(Counter)
    for entity in (entity for document in gold for entity in document.entities):
        types[entity.text][entity.label] += 1
    seen = tagger.model.has_seen(list(types))
    unseen = [name for name, was_seen in zip(types, seen, strict=True) if not was_seen]
    chosen = random.Random(1).sample(unseen, len(unseen) // 2)
    names = {name: types[name].most_common(1)[0][0] for name in chosen}

    def recall(own: Tagger) -> float:
        found = own.predict([document.text for document in gold])
        return 100 * mean(
            entity.span in {guess.span for guess in guesses}
            for document, guesses in zip(gold, found, strict=True)
            for entity in document.entities
            if entity.text in names
        )

    (edited := tagger.only(None)).add_words(names)
    return recall(tagger), recall(edited)
