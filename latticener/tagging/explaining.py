"""From a text to its `Explanation`, read window by window as `predict` reads it."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from latticener.document import Entity
from latticener.model.array_network import Loaded
from latticener.model.features.batch import NAMED, TYPED, UNMARKED
from latticener.model.head.decoder import Scored
from latticener.ops.packing import Spans
from latticener.tagging.explanation import Explanation, Influence, WordWeight
from latticener.tagging.influence import influences
from latticener.tagging.passage import Passage, read_passages
from latticener.tagging.pieces import Decoded, decode
from latticener.text.reading import Reading
from latticener.text.windows import merge_window

_DECIMALS = 4
# Names that the text repeats are looked for this far on either side of a stretch.
_SIGHT = 5000


def explain(model: Loaded, text: str, stretch: range, today: date | None = None) -> Explanation:
    near = range(stretch.start - _SIGHT, stretch.stop + _SIGHT)
    return explain_passage(model, read_passages(model, [text], near=near)[0], stretch, today=today)


def explain_passage(
    model: Loaded,
    passage: Passage,
    stretch: range,
    missed: Entity | None = None,
    today: date | None = None,
) -> Explanation:
    """It has the words that start in `stretch`, and the entities of the windows around it.

    Args:
        missed: an entity that the model does not find, to be listed and explained as if it did.
    """
    reading, text, wanted = passage.reading, passage.reading.original, None
    if missed and missed.label in model.labels:
        start, end = reading.span(missed.start, missed.end)
        wanted = replace(missed, start=start, end=end)
    entities, words = list[Entity](), list[WordWeight]()
    pieces = (piece for piece, _ in passage.windows.values() if passage.reaches(piece, stretch))
    for piece, decoded in decode(model, pieces, lambda decoded: [decoded], alone=True):
        study, window = _Study(decoded, reading, stretch), piece.window
        study.add_found(entities)
        if wanted and window.start <= wanted.start < wanted.end <= window.end:
            study.add_missed(entities, wanted)
        words += study.words()
    finished = passage.finished(entities, today)
    places = {entity.span: place for place, entity in enumerate(finished)}
    moved = [places.get(entity.span) for entity in reading.original_entities(entities)]

    def shown(word: WordWeight) -> WordWeight:
        kept = (
            Influence(to, own.change)
            for own in word.influence
            if (to := moved[own.entity]) is not None
        )
        return replace(word, word=text[word.start : word.end], influence=tuple(kept))

    return Explanation(text, finished, sorted(map(shown, words), key=lambda w: (w.start, w.end)))


class _Study:
    """One window. Its own words gather their influence as its entities join a text's."""

    def __init__(self, decoded: Decoded, reading: Reading, stretch: range) -> None:
        self._decoded, (self._model, (self._piece,), batch, self._decoder) = decoded, decoded
        model, window, lattice, words = self._model, self._piece.window, batch.lattice, {}
        marks = batch.marks[len(batch.marks) - lattice.num_words :, NAMED]
        columns = lattice.first, lattice.last + 1, marks, model.network.word_shares(batch)
        for start, end, mark, shares in zip(*(own.tolist() for own in columns), strict=False):
            span = reading.original_span(window.start + start, window.start + end)
            if window.own_start <= window.start + start < window.own_end and span[0] in stretch:
                label = model.labels[mark - TYPED] if mark >= TYPED else None
                word = WordWeight(*span, "", *shares)
                words[start, end] = replace(word, added=mark != UNMARKED, label=label)
        # Where there are too many to try, the added ones matter most.
        self._words = dict(sorted(words.items(), key=lambda item: not item[1].added))
        self._influence: list[list[Influence]] = [[] for _ in words]

    def add_found(self, entities: list[Entity]) -> None:
        answer, earlier = self._decoder.best(), len(entities)
        merge_window(entities, self._piece.window, found := self._entities(answer))
        self._weigh(answer.spans, found, {e: n for n, e in enumerate(entities[earlier:], earlier)})

    def add_missed(self, entities: list[Entity], missed: Entity) -> None:
        first, label = self._piece.window.start, self._model.labels.index(missed.label)
        spans = Spans.of([(missed.start - first, missed.end - first, label)])
        entities += (found := self._entities(Scored(spans, self._decoder.log_odds(spans))))
        self._weigh(spans, found, {found[0]: len(entities) - 1})

    def words(self) -> Iterator[WordWeight]:
        """They are not yet spelt."""
        for word, own in zip(self._words.values(), self._influence, strict=True):
            yield replace(word, influence=tuple(sorted(own, key=lambda one: -abs(one.change))))

    def _entities(self, answer: Scored) -> list[Entity]:
        return self._decoded.entities(answer)[0]

    def _weigh(self, spans: Spans, found: list[Entity], places: dict[Entity, int]) -> None:
        """`places` has the index in the text's list of each of `found` that joined it."""
        every = influences(self._model, self._piece, spans, list(self._words))
        for influence, changes in zip(self._influence, every, strict=True):
            for number, exact in changes.items():
                if found[number] in places and (change := round(exact, _DECIMALS)):
                    influence.append(Influence(places[found[number]], change))
