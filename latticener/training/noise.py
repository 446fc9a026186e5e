"""Lays an example out as real documents do. Few corpora show enough lists, tables and wraps."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from latticener.data.example import Example
from latticener.text.layout import SEAM, SPACE, WALL

_PUNCTUATION = frozenset("，、：；。,;")
_LINE_LENGTHS = 8, 45
_LEAST_IN_A_ROW = 2


def with_lists_run_on(example: Example) -> Example:
    """Take the 、 out of lists of names, as in a roll call."""
    commas = [
        end
        for (_, end, label), (start, _, next_label) in pairwise(example.spans)
        if label == next_label and example.text[end:start] == "、"
    ]
    return _edited(example, dict.fromkeys(commas, ""), {}) if len(commas) > 1 else example


def with_layout(example: Example, rng: np.random.Generator) -> Example:
    """With blanks in one of the ways in which people and programs put them in."""
    ways = _wrapped, _wrapped, _wrapped, _parted, _parted, _set_off, _padded, _as_row
    return ways[rng.integers(len(ways))](example, rng)


def _wrapped(example: Example, rng: np.random.Generator) -> Example:
    """Lines end anywhere, and one of them in a name or beside it."""
    width = int(rng.integers(*_LINE_LENGTHS))
    ends = [*range(width, len(example.text), width)]
    if example.spans:
        start, end, _ = example.spans[rng.integers(len(example.spans))]
        ends.append(int(rng.integers(start, end + 1)))
    return _edited(example, {}, dict.fromkeys(ends, SEAM))


def _parted(example: Example, rng: np.random.Generator) -> Example:
    """Blanks stand for punctuation, as in a chat, a form or a list."""
    inside = {row for draw in example.draws for a, b, _ in draw for row in range(a, b)}
    marks = [row for row, char in enumerate(example.text) if char in _PUNCTUATION]
    chosen = (row for row in marks if row not in inside and rng.random() < 0.8)
    return _edited(example, dict.fromkeys(chosen, _any_blank(rng)), {})


def _set_off(example: Example, rng: np.random.Generator) -> Example:
    """Names stand between blanks, tags or emoji, and other words sometimes do too."""
    edges = [edge for span in example.spans for edge in span[:2] if rng.random() < 0.6]
    inside = {row for start, end, _ in example.spans for row in range(start + 1, end)}
    places = [*edges, *rng.integers(len(example.text), size=2).tolist()]
    return _edited(example, {}, dict.fromkeys(set(places) - inside, _any_blank(rng)))


def _padded(example: Example, rng: np.random.Generator) -> Example:
    """A name of two characters is widened to three, and OCR strews other spaces about."""
    middles = [a + 1 for a, b, _ in example.spans if b - a == 2 and rng.random() < 0.5]
    strays = rng.integers(len(example.text), size=2).tolist()
    return _edited(example, {}, dict.fromkeys([*middles, *strays], SPACE))


def _as_row(example: Example, rng: np.random.Generator) -> Example:
    """The names alone, as in a table or a roster."""
    spans = [span for span in example.spans if span[1] - span[0] > 1]
    if len(spans) < _LEAST_IN_A_ROW or any(a[1] > b[0] for a, b in pairwise(example.spans)):
        return example
    names = [example.text[start:end] for start, end, _ in spans]
    starts = accumulate((len(name) + 1 for name in names), initial=0)
    row = ((at, at + b - a, label) for at, (a, b, label) in zip(starts, spans, strict=False))
    return replace(example, text=_any_blank(rng).join(names), draws=(tuple(row),))


def _any_blank(rng: np.random.Generator) -> str:
    return (SPACE, SPACE, SEAM, WALL)[rng.integers(4)]


def _edited(example: Example, instead: Mapping[int, str], before: Mapping[int, str]) -> Example:
    """With other text `instead` of some characters, and blanks `before` those that have none."""
    text, parts = example.text, [""] * 2 * len(example.text)
    parts[1::2] = text
    for row, other in instead.items():
        parts[2 * row + 1] = other
    for row, blank in before.items():
        if 0 < row < len(text) and not (text[row].isspace() or text[row - 1].isspace()):
            parts[2 * row] = blank
    places = list(accumulate(map(len, parts)))
    starts, ends = places[::2], [0, *places[1::2]]
    draws = tuple(
        tuple((starts[a], ends[b], label) for a, b, label in draw if starts[a] < ends[b])
        for draw in example.draws
    )
    return replace(example, text="".join(parts), draws=draws)
