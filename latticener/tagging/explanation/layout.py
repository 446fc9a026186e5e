"""Where the lattice's rows break, and how high each word's arc goes. Spans are half-open."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

Span = tuple[int, int]

MAX_LEVEL = 12
_NEVER_FIRST = "，。、；：！？）》”"


def rows(text: str, spans: Iterable[Span], columns: int) -> Iterator[Span]:
    """Break after each line of the text, and wherever a row is full, between spans if possible."""
    inside = {place for start, end in spans for place in range(start + 1, end)}
    inside |= {place for place, char in enumerate(text) if char in _NEVER_FIRST}
    start = 0
    while start < len(text):
        end = min(start + columns, len(text))
        if (newline := text.find("\n", start, end)) >= 0:
            end = newline + 1
        else:
            near_the_end = range(end, start + columns // 2, -1)
            end = next((place for place in near_the_end if place not in inside), end)
        yield start, end
        start = end


def levels(spans: Sequence[Span]) -> list[int]:
    """A level from 1 for each arc: above those it encloses, and apart from those it crosses.

    Where that would be over `MAX_LEVEL`, the longer arcs get 0, and are not drawn.
    """
    # An arc runs from the middle of its first character to the middle of its last, so two arcs
    # are in each other's way only if they pass over the same gap between characters.
    over_gap: defaultdict[int, list[int]] = defaultdict(list)
    level = [0] * len(spans)
    for index in sorted(range(len(spans)), key=lambda index: spans[index][1] - spans[index][0]):
        start, end = spans[index]
        met = {other for gap in range(start + 1, end) for other in over_gap[gap]}
        enclosed = (other for other in met if start <= spans[other][0] and spans[other][1] <= end)
        level[index] = 1 + max((level[other] for other in enclosed), default=0)
        taken = {level[other] for other in met}
        while level[index] in taken:
            level[index] += 1
        if level[index] > MAX_LEVEL:
            level[index] = 0
            continue
        for gap in range(start + 1, end):
            over_gap[gap].append(index)
    return level
