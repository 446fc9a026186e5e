"""Where the errors lie: scores for any grouping of entities, and each error with its kind."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import accumulate
from typing import NamedTuple, TypeVar

from latticener.data.scoring.spans import Counts
from latticener.document import Document, Entity

Group = TypeVar("Group", bound=Hashable)


class Kind(StrEnum):
    MISSED = "missed"
    SPURIOUS = "spurious"
    WRONG_BOUNDARY = "wrong boundary"
    WRONG_TYPE = "wrong type"


class Mistake(NamedTuple):
    """A gold entity, a prediction, or one of each that overlap, in the document of this number."""

    document: int
    gold: Entity | None
    predicted: Entity | None

    @property
    def kind(self) -> Kind:
        if self.predicted is None:
            return Kind.MISSED
        if self.gold is None:
            return Kind.SPURIOUS
        same_place = (self.gold.start, self.gold.end) == (self.predicted.start, self.predicted.end)
        return Kind.WRONG_TYPE if same_place else Kind.WRONG_BOUNDARY

    @property
    def sides(self) -> list[Entity]:
        return [entity for entity in (self.gold, self.predicted) if entity]

    @property
    def extent(self) -> tuple[int, int]:
        """The start and end of the text that either side covers."""
        return min(side.start for side in self.sides), max(side.end for side in self.sides)


def score_by(
    group_of: Callable[[Entity], Group], gold: Sequence[Document], predicted: Sequence[Document]
) -> dict[Group, Counts]:
    """Score each group apart. A gold entity and a prediction each count in their own group."""
    in_gold, in_predicted, in_both = Counter[Group](), Counter[Group](), Counter[Group]()
    for truth, guess in zip(gold, predicted, strict=True):
        wanted = {entity.span: group_of(entity) for entity in truth.entities}
        found = {entity.span: group_of(entity) for entity in guess.entities}
        in_gold.update(wanted.values())
        in_predicted.update(found.values())
        in_both.update(group for span, group in wanted.items() if span in found)
    return {
        group: Counts(in_gold[group], in_predicted[group], in_both[group])
        for group in in_gold | in_predicted
    }


def find_mistakes(gold: Sequence[Document], predicted: Sequence[Document]) -> list[Mistake]:
    """The errors in text order. Every entity that is not correct is in exactly one of them."""
    mistakes = []
    for number, (truth, guess) in enumerate(zip(gold, predicted, strict=True)):
        pairs = _paired(_lacking(truth, guess), _lacking(guess, truth))
        own = (Mistake(number, *pair) for pair in pairs)
        mistakes += sorted(own, key=lambda mistake: mistake.extent)
    return mistakes


def _lacking(document: Document, other: Document) -> list[Entity]:
    """The entities of `document` that `other` does not have, in order and each once."""
    own = {entity.span: entity for entity in document.entities}
    return [own[span] for span in sorted(own.keys() - {entity.span for entity in other.entities})]


def _paired(
    wanted: list[Entity], found: list[Entity]
) -> Iterator[tuple[Entity | None, Entity | None]]:
    """Pair entities that overlap, the most alike first, and leave the rest single."""
    single_wanted, single_found = dict.fromkeys(wanted), dict.fromkeys(found)
    for truth, guess in sorted(_overlapping(wanted, found), key=_likeness, reverse=True):
        if truth in single_wanted and guess in single_found:
            del single_wanted[truth], single_found[guess]
            yield truth, guess
    yield from ((truth, None) for truth in single_wanted)
    yield from ((None, guess) for guess in single_found)


def _overlapping(wanted: Iterable[Entity], found: list[Entity]) -> Iterator[tuple[Entity, Entity]]:
    # A document may be a whole book, so not every pair is tried.
    starts = [guess.start for guess in found]
    furthest_ends = list(accumulate((guess.end for guess in found), max))
    for truth in wanted:
        near = found[bisect_right(furthest_ends, truth.start) : bisect_left(starts, truth.end)]
        yield from ((truth, guess) for guess in near if guess.end > truth.start)


def _likeness(pair: tuple[Entity, Entity]) -> tuple[bool, bool, int]:
    truth, guess = pair
    same_place = (truth.start, truth.end) == (guess.start, guess.end)
    shared = min(truth.end, guess.end) - max(truth.start, guess.start)
    return same_place, truth.label == guess.label, shared
