"""A user's text on its way to entities: the rules, then the network, then its repeated names."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from datetime import date
from itertools import chain
from operator import itemgetter

from latticener.document import Entity
from latticener.model.array_network import Loaded
from latticener.model.features.gazetteer import reach_of
from latticener.tagging.patterns import beside, found_by_rule
from latticener.tagging.pieces import Decoded, Piece, decode
from latticener.tagging.repeats import missed_repeats
from latticener.text.windows import Window, merge_window

_VALUED = frozenset({"DATE", "TIME", "MONEY", "PERCENT", "PHONE"})
_START, _END = itemgetter(0), itemgetter(1)

Finder = Callable[[Decoded], Iterable[list[Entity]]]


class Passage:
    """The network's entities have offsets into `reading.text` until they are `finished`.

    Attributes:
        windows: each window's piece and entities, from the last time that it was read.
    """

    def __init__(self, model: Loaded, number: int, text: str) -> None:
        self._model, self._number = model, number
        self.reading = model.featuriser.read(text)
        self.windows: dict[Window, tuple[Piece, list[Entity]]] = {}
        ignored, span = model.rules.ignored, self.reading.span
        self._ignored = reach_of(ignored, self.reading.text) if ignored.shelves else None
        matches = found_by_rule(model.rules, text)
        self._by_rule = [e for e in matches if not self._is_ignored(*span(e.start, e.end))]
        self._repeats: list[Entity] = []

    def pieces(self) -> Iterator[Piece]:
        """For the first reading, which tags around what the rules have found."""
        text, taken = self.reading.text, [self.reading.span(e.start, e.end) for e in self._by_rule]
        for window in self._model.windowing(text):
            first = bisect_right(taken, window.start, key=_END)
            own = taken[first : bisect_left(taken, window.end, key=_START)]
            yield Piece(self._number, text, window, own)

    def pieces_with_repeats(self) -> Iterator[Piece]:
        """For the second reading: those in which the first has missed one of the text's names."""
        model = self._model
        self._repeats = missed_repeats(self.reading.text, self.found(), model.featuriser.lexicon)
        if not self._repeats:
            return
        starts = [entity.start for entity in self._repeats]
        for window, (piece, _) in self.windows.items():
            first, stop = bisect_left(starts, window.start), bisect_left(starts, window.end)
            inside = (entity for entity in self._repeats[first:stop] if entity.end <= window.end)
            if own := [(e.start, e.end, model.labels.index(e.label)) for e in inside]:
                yield piece._replace(repeats=own)

    def reaches(self, piece: Piece, stretch: range) -> bool:
        """`stretch` is of the user's own text."""
        start, end = self.reading.original_span(piece.window.start, piece.window.end)
        return start < stretch.stop and end > stretch.start

    def found(self) -> list[Entity]:
        entities: list[Entity] = []
        for window, (_, own) in self.windows.items():
            merge_window(entities, window, own)
        return entities

    def finished(self, found: list[Entity], today: date | None) -> list[Entity]:
        """What the user gets, if the network finds these."""
        if self._ignored:
            found = [entity for entity in found if not self._is_ignored(entity.start, entity.end)]
        # A name that was found through another mention is no surer than that one.
        if limits := {entity.span: entity.score or 0 for entity in self._repeats}:
            found = [_no_surer(e, limits[e.span]) if e.span in limits else e for e in found]
        hidden = self._model.hidden
        with_values = _VALUED - hidden
        valued = _valued(self.reading.text, found, with_values, today)
        matches = _valued(self.reading.original, self._by_rule, with_values, today)
        # Only a forced name can have taken the place of a match.
        entities = beside(self.reading.original_entities(valued), matches)
        return [entity for entity in entities if entity.label not in hidden]

    def _is_ignored(self, start: int, end: int) -> bool:
        return bool(self._ignored and start < end <= self._ignored[start])


def read_passages(
    model: Loaded,
    texts: Sequence[str],
    find: Finder = lambda decoded: decoded.entities(decoded.decoder.best()),
    near: range | None = None,
) -> list[Passage]:
    """Each text's passage, once the network has read it.

    Args:
        find: gives the entities of each piece of a batch.
        near: read only the windows that reach into this stretch.
    """
    passages = [Passage(model, number, text) for number, text in enumerate(texts)]
    for to_read in [Passage.pieces, Passage.pieces_with_repeats][: 1 + model.rules.repeats]:
        pieces: Iterator[Piece] = chain.from_iterable(map(to_read, passages))
        if near is not None:
            pieces = (own for own in pieces if passages[own.number].reaches(own, near))
        for piece, found in decode(model, pieces, find):
            passages[piece.number].windows[piece.window] = piece, found
    return passages


def _no_surer(entity: Entity, limit: float) -> Entity:
    is_forced = entity.score == 1
    return entity if is_forced else replace(entity, score=min(entity.score or 0, limit))


def _valued(text: str, found: list[Entity], labels: Set[str], today: date | None) -> list[Entity]:
    if labels.isdisjoint([entity.label for entity in found]):
        return found
    from latticener.tagging.values.context import value_in  # Many texts never need it.

    return [
        Entity(*e.span, e.text, e.score, value_in(text, e, today)) if e.label in labels else e
        for e in found
    ]
