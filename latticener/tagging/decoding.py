"""From texts to entities, or to their likeliest taggings, with offsets into the user's strings."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from latticener.data.labels import within_scope
from latticener.document import Document, Entity, Span, Tagging
from latticener.model.array_network import Loaded
from latticener.tagging.pieces import Decoded, decode, pieces_of
from latticener.text.reading import Reading
from latticener.text.windows import merge_window


def find_entities(model: Loaded, texts: Sequence[str]) -> list[list[Entity]]:
    readings = list(map(model.featuriser.read, texts))
    entities: list[list[Entity]] = [[] for _ in texts]
    for piece, found in decode(model, pieces_of(model, readings), lambda d: d.entities(d.best())):
        merge_window(entities[piece.number], piece.window, found)
    return list(map(Reading.original_entities, readings, entities))


def tag_documents(model: Loaded, documents: Sequence[Document]) -> list[Document]:
    """With predicted entities in place of their own, of the types for which each is complete."""
    found = find_entities(model, [document.text for document in documents])
    pairs = zip(documents, found, strict=True)
    return [within_scope(replace(gold, entities=tuple(own)), gold) for gold, own in pairs]


def best_taggings(model: Loaded, text: str, count: int) -> list[Tagging]:
    """Windows are independent, so the best taggings of a text combine the best of each window."""

    def ranked(decoded: Decoded) -> list[tuple[list[list[Entity]], np.ndarray]]:
        answers, log_probabilities = decoded.decoder.ranked(count)
        return [([decoded.entities(answer)[0] for answer in answers], log_probabilities)]

    best: dict[tuple[Entity, ...], float] = {(): 0.0}
    reading = model.featuriser.read(text)
    for piece, (options, logs) in decode(model, pieces_of(model, [reading]), ranked, alone=True):
        totals = np.add.outer(list(best.values()), logs)
        earlier, best, seen = list(best), {}, set()
        for pair in zip(*np.unravel_index((-totals).argsort(axis=None), totals.shape), strict=True):
            merge_window(kept := list(earlier[pair[0]]), piece.window, options[pair[1]])
            if (spans := tuple(entity.span for entity in kept)) not in seen:
                seen.add(spans)
                best[tuple(kept)] = totals[pair]
            if len(best) == count:
                break

    # Taggings that differ only in hidden types are one.
    shares, shown = Counter[tuple[Span, ...]](), dict[tuple[Span, ...], list[Entity]]()
    for found, log in best.items():
        wanted = [entity for entity in found if entity.label not in model.hidden]
        shown.setdefault(spans := tuple(entity.span for entity in wanted), wanted)
        shares[spans] += np.exp(log)
    return [
        Tagging(reading.original_entities(shown[spans]), float(f"{min(share, 1):.6g}"))
        for spans, share in shares.most_common()
    ]
