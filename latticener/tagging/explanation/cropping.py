"""A stretch of an explanation, as an explanation of its own."""

from collections.abc import Iterable
from dataclasses import replace

from latticener.document import Entity
from latticener.tagging.explanation import Explanation, Influence, WordWeight


def cropped(whole: Explanation, stretch: range, entities: Iterable[Entity]) -> Explanation:
    """It shows those of `entities` that reach into it, and the words that lie in it."""
    kept = [e for e in entities if e.start < stretch.stop and e.end > stretch.start]
    places = {entity.span: place for place, entity in enumerate(kept)}

    def moved(word: WordWeight) -> WordWeight:
        spans = ((whole.entities[own.entity].span, own.change) for own in word.influence)
        influence = tuple(
            Influence(places[span], change) for span, change in spans if span in places
        )
        start, end = word.start - stretch.start, word.end - stretch.start
        return replace(word, start=start, end=end, influence=influence)

    return Explanation(
        whole.text[stretch.start : stretch.stop],
        [clipped(entity, stretch) for entity in kept],
        [moved(word) for word in whole.words if word.start in stretch and word.end - 1 in stretch],
    )


def clipped(entity: Entity, stretch: range) -> Entity:
    """With offsets into the stretch. It keeps its whole text."""
    start, end = max(entity.start, stretch.start), min(entity.end, stretch.stop)
    return replace(entity, start=start - stretch.start, end=end - stretch.start)
