"""From texts to entities: windows, batches, the network, and back to the user's offsets."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from latticener.document import Document, Entity, Span, Tagging
from latticener.head.decoder import Scored
from latticener.tagging.inference import Loaded
from latticener.tagging.pieces import Piece, read_pieces
from latticener.text.reading import Reading
from latticener.text.windows import merge_window


def find_entities(model: Loaded, texts: Sequence[str]) -> list[list[Entity]]:
    readings = list(map(model.featuriser.read, texts))
    entities: list[list[Entity]] = [[] for _ in texts]
    for piece, found in read_pieces(model, (r.text for r in readings), partial(_decode, model)):
        merge_window(entities[piece.number], piece.window, found)
    return list(map(Reading.original_entities, readings, entities))


def tag_documents(model: Loaded, documents: Sequence[Document]) -> list[Document]:
    """The same documents with predicted entities in place of their own."""
    found = find_entities(model, [document.text for document in documents])
    return [replace(d, entities=tuple(own)) for d, own in zip(documents, found, strict=True)]


def best_taggings(model: Loaded, text: str, count: int) -> list[Tagging]:
    """Windows are independent, so the best taggings of a text combine the best of each window."""
    best: dict[tuple[Entity, ...], float] = {(): 0.0}
    reading = model.featuriser.read(text)
    for window in model.windowing(reading.text):
        piece = Piece(0, reading.text, window)
        decoder = model.network.decoder(model.collate([piece.content]))
        answers, log_probabilities = decoder.ranked(count)
        options = [entities_of(model, [piece], decoder.offsets, answer)[0] for answer in answers]
        totals = np.add.outer(list(best.values()), log_probabilities)
        earlier, best, seen = list(best), {}, set()
        for pair in zip(*np.unravel_index((-totals).argsort(axis=None), totals.shape), strict=True):
            merge_window(kept := list(earlier[pair[0]]), window, options[pair[1]])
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


def _decode(model: Loaded, pieces: Sequence[Piece]) -> Iterable[list[Entity]]:
    decoder = model.network.decoder(model.collate([piece.content for piece in pieces]))
    return entities_of(model, pieces, decoder.offsets, decoder.best().of_types(model.wanted))


def entities_of(
    model: Loaded, pieces: Sequence[Piece], offsets: np.ndarray, answer: Scored
) -> list[list[Entity]]:
    """Each piece's entities, with offsets into its whole text."""
    spans, scores = answer.spans, model.calibration(answer.log_odds)
    owners = offsets.searchsorted(spans.starts, side="right") - 1
    shifts = (np.array([piece.window.start for piece in pieces]) - offsets[:-1])[owners]
    columns = owners, spans.starts + shifts, spans.ends + shifts, spans.labels, scores
    labels = model.labels
    entities = [
        Entity(start, end, labels[label], pieces[owner].text[start:end], score)
        for owner, start, end, label, score in zip(*(c.tolist() for c in columns), strict=True)
    ]
    return [entities[a:b] for a, b in pairwise(spans.starts.searchsorted(offsets).tolist())]
