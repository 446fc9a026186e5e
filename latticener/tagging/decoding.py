"""From texts to entities, or to their likeliest taggings, with offsets into the user's strings."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from latticener.document import Document, Entity, Span, Tagging
from latticener.model.array_network import Loaded
from latticener.tagging.passage import read_passages
from latticener.tagging.pieces import Decoded, decode
from latticener.text.windows import merge_window


def find_entities(
    model: Loaded, texts: Sequence[str], today: date | None = None
) -> list[list[Entity]]:
    passages = read_passages(model, texts)
    return [passage.finished(passage.found(), today) for passage in passages]


def tag_documents(model: Loaded, documents: Sequence[Document]) -> list[Document]:
    """With predicted entities in place of their own, of the types for which each is complete.

    Few corpora label what a rule finds, so such a type counts only if some document has it.
    """
    from latticener.data.labels import within_scope

    labelled = {entity.label for document in documents for entity in document.entities}
    unlabelled = set(model.rules.labels).difference(labelled, model.labels)
    model = replace(model, hidden=model.hidden | unlabelled)
    found = find_entities(model, [document.text for document in documents])
    pairs = zip(documents, found, strict=True)
    return [within_scope(replace(gold, entities=tuple(own)), gold) for gold, own in pairs]


def best_taggings(model: Loaded, text: str, count: int, today: date | None) -> list[Tagging]:
    """Windows are independent, so the best taggings of a text combine the best of each window."""

    def ranked(decoded: Decoded) -> list[tuple[list[list[Entity]], np.ndarray]]:
        answers, log_probabilities = decoded.decoder.ranked(count)
        return [([decoded.entities(answer)[0] for answer in answers], log_probabilities)]

    best: dict[tuple[Entity, ...], float] = {(): 0.0}
    (passage,) = read_passages(model, [text])
    pieces = (piece for piece, _ in passage.windows.values())
    for piece, (options, logs) in decode(model, pieces, ranked, alone=True):
        totals = np.add.outer(list(best.values()), logs)
        earlier, best, seen = list(best), {}, set()
        for pair in zip(*np.unravel_index((-totals).argsort(axis=None), totals.shape), strict=True):
            merge_window(kept := list(earlier[pair[0]]), piece.window, options[pair[1]])
            if (spans := tuple(entity.span for entity in kept)) not in seen:
                seen.add(spans)
                best[tuple(kept)] = totals[pair]
            if len(best) == count:
                break

    # Taggings that differ only in what is hidden or ignored are one.
    shares, shown = Counter[tuple[Span, ...]](), dict[tuple[Span, ...], list[Entity]]()
    for found, log in best.items():
        wanted = passage.finished(list(found), today)
        shown.setdefault(spans := tuple(entity.span for entity in wanted), wanted)
        shares[spans] += np.exp(log)
    return [
        Tagging(shown[spans], float(f"{min(share, 1):.6g}"))
        for spans, share in shares.most_common()
    ]
