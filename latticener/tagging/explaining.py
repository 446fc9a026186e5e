"""From a text to its `Explanation`, read window by window as `predict` reads it."""

from collections.abc import Iterator
from dataclasses import replace

from latticener.document import Entity
from latticener.explanation import Explanation, Influence, WordWeight
from latticener.features.batch import NAMED, TYPED, UNMARKED
from latticener.tagging.decoding import entities_of
from latticener.tagging.inference import Loaded
from latticener.tagging.influence import scores_without
from latticener.tagging.pieces import Piece
from latticener.text.invisible import Original
from latticener.text.windows import merge_window

_DECIMALS = 4


def explain(model: Loaded, text: str, stretch: range) -> Explanation:
    """It has the words that start in `stretch`, and the entities of the windows around it."""
    shown = model.featuriser.normaliser.visible(text)
    original, entities, words = Original(text, shown), list[Entity](), list[WordWeight]()
    for window in model.windowing(shown):
        start, end = original.span(window.start, window.end)
        if start >= stretch.stop:
            break
        if end > stretch.start:
            words += _words(model, Piece(0, shown, window), entities, original, stretch)
    spelt = (replace(word, word=text[word.start : word.end]) for word in words)
    in_order = sorted(spelt, key=lambda word: (word.start, word.end))
    return Explanation(text, original.entities(entities), in_order)


def _words(
    model: Loaded, piece: Piece, entities: list[Entity], original: Original, stretch: range
) -> Iterator[WordWeight]:
    """One window's own words, not yet spelt. Its entities are added to `entities`."""
    window, batch = piece.window, model.collate([piece.content])
    answer = model.network.decoder(batch).best()
    [found], earlier = entities_of(model, [piece], batch.lattice.offsets, answer), len(entities)
    merge_window(entities, window, found)
    places = {entity: place for place, entity in enumerate(entities[earlier:], earlier)}

    lattice, words = batch.lattice, {}
    marks = batch.marks[len(batch.marks) - lattice.num_words :, NAMED]
    columns = lattice.first, lattice.last + 1, marks, model.network.word_shares(batch)
    for start, end, mark, (forward, backward) in zip(*(c.tolist() for c in columns), strict=False):
        span = original.span(window.start + start, window.start + end)
        if window.own_start <= window.start + start < window.own_end and span[0] in stretch:
            label = model.labels[mark - TYPED] if mark >= TYPED else None
            words[start, end] = WordWeight(
                *span, "", forward, backward, (), mark != UNMARKED, label
            )

    spans = sorted(words, key=lambda span: not words[span].added)
    for span, scores in zip(
        spans, scores_without(model, piece.content, answer.spans, spans), strict=True
    ):
        changes = {found[n]: round((found[n].score or 0) - s, _DECIMALS) for n, s in scores.items()}
        own = (
            Influence(places[e], change) for e, change in changes.items() if change and e in places
        )
        yield replace(words[span], influence=tuple(sorted(own, key=lambda one: -abs(one.change))))
