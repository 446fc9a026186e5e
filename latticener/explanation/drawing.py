"""The lattice as SVG.

The text is laid out as one long strip, and each row is a window on it, so an arc that a break
cuts simply goes on in the next row. There are no ids, style sheets or scripts, and the picture
brings its own background: any number of them can go into any page.
"""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from latticener.document import Entity
from latticener.explanation import layout
from latticener.explanation.colours import Colour, colours_of
from latticener.explanation.glyphs import printable, shortened, stand_in

if TYPE_CHECKING:
    from latticener.explanation import Explanation, WordWeight

COLUMNS = 21

# In pixels. The row of characters runs from y = 0 down to y = _BAND.
_CELL, _BAND, _LEVEL, _MARGIN, _LEGEND, _MIN_WIDTH = 44, 50, 25, 16, 26, 440
_LABEL_LETTER = 6.4
_INK, _FAINT, _PAPER, _EDGE = "#1c2330", "#5f6b7c", "#ffffff", "#d9dee6"
_FONTS = "system-ui, 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"


class _Direction(NamedTuple):
    field: str
    name: str
    colour: str
    base: int  # The y at which its arcs start and end.
    away: int  # The sign of y, going away from the characters.


class _Arc(NamedTuple):
    word: "WordWeight"
    level: int


_DIRECTIONS = (
    _Direction("forward", "left to right", "#1d5fd1", -3, -1),
    _Direction("backward", "right to left", "#b8490b", _BAND + 3, 1),
)


def draw_lattice(explanation: "Explanation", labels: Iterable[str] = ()) -> str:
    """Draw it. Pictures that are given the same `labels` give each type the same colour."""
    text, entities, words = explanation.text, explanation.entities, explanation.words
    colours = colours_of([*labels, *sorted(entity.label for entity in entities)])
    word_spans = [(word.start, word.end) for word in words]
    arcs = [arc for arc in map(_Arc, words, layout.levels(word_spans)) if arc.level]
    rows = list(layout.rows(text, word_spans + [(e.start, e.end) for e in entities], COLUMNS))
    longest = _CELL * max((end - start for start, end in rows), default=0)
    width = max(longest, _MIN_WIDTH) + 2 * _MARGIN
    left = max(_MIN_WIDTH - longest, 0) // 2

    picture = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img")
    _set(picture, font_family=_FONTS, text_anchor="middle", fill=_INK)
    _set(picture, aria_label=f"The lattice of: {shortened(text, 120)}")
    paper = _add(picture, "rect", x=0.5, y=0.5, rx=10, fill=_PAPER, stroke=_EDGE)
    top = _MARGIN
    for start, end in rows:
        own_arcs = [arc for arc in arcs if arc.word.start < end and arc.word.end > start]
        own_entities = [entity for entity in entities if entity.start < end and entity.end > start]
        reach = max((_rise(arc.level) + 18 for arc in own_arcs), default=4)
        row_width, row_height = _CELL * (end - start) + 2 * _MARGIN, _BAND + 2 * reach
        row = _add(picture, "svg", x=left, y=top, width=row_width, height=row_height)
        _set(row, viewBox=f"{_CELL * start - _MARGIN} {-reach} {row_width} {row_height}")
        _draw_row(row, text, range(start, end), own_entities, own_arcs, colours)
        top += row_height + 8
    if hidden := len(words) - len(arcs):
        note = f"Too many words overlap here, so {hidden:,} of the longer ones are not drawn."
        _add(picture, "text", note, x=_MARGIN, y=top + 14, text_anchor="start", font_size=11)
        top += _LEGEND
    _draw_legend(picture, top + 14, explanation)
    height = top + _LEGEND + _MARGIN // 2
    _set(paper, width=width - 1, height=height - 1)
    _set(picture, width=width, height=height, viewBox=f"0 0 {width} {height}")
    return tostring(picture, encoding="unicode")


def _draw_row(
    row: Element,
    text: str,
    places: range,
    entities: list[Entity],
    arcs: list[_Arc],
    colours: Mapping[str, Colour],
) -> None:
    width = _CELL * len(places)
    _add(row, "rect", x=_CELL * places.start, width=width, height=_BAND, rx=7, fill="#f4f6f9")
    reach = 0
    for entity in sorted(entities, key=lambda entity: (entity.start, -entity.end)):
        _draw_entity(row, entity, places, colours[entity.label], is_inner=entity.start < reach)
        reach = max(reach, entity.end)
    characters = _add(row, "g", class_="characters", font_size=22)
    for place in places:
        sign = stand_in(text[place])
        glyph = _add(characters, "text", sign or text[place], x=_middle(place), y=29)
        if sign:
            _set(glyph, fill=_FAINT, font_size=16 if len(sign) == 1 else 10)
    for direction in _DIRECTIONS:
        # The numbers come after every arc, so that none is drawn through.
        lines = _add(row, "g", fill="none", stroke=direction.colour)
        numbers = _add(row, "g", class_=direction.field, fill=direction.colour, font_size=11)
        for arc in arcs:
            _draw_arc(lines, arc, direction)
            if 2 * places.start < arc.word.start + arc.word.end <= 2 * places.stop:
                _draw_number(numbers, arc, direction)


def _draw_entity(
    row: Element, entity: Entity, places: range, colour: Colour, is_inner: bool
) -> None:
    """An inner entity's box is lower, with its type at the top, to leave the outer one's clear."""
    group = _add(row, "g", class_="entity")
    score = "" if entity.score is None else f", score {entity.score:.2f}"
    _add(group, "title", f"{shortened(entity.text, 120)}: {shortened(entity.label, 120)}{score}")
    inset, height, baseline = (4.5, _BAND - 16, 10) if is_inner else (1.5, _BAND - 1, _BAND - 6)
    box = _add(group, "rect", x=_CELL * entity.start + inset, y=0.5, height=height, rx=7)
    width = _CELL * (entity.end - entity.start) - 2 * inset
    _set(box, width=width, fill=colour.tint, stroke=colour.ink)
    start, end = max(entity.start, places.start), min(entity.end, places.stop)
    label = shortened(entity.label, int((_CELL * (end - start) - 6) / _LABEL_LETTER))
    caption = _add(group, "text", label, x=_CELL * (start + end) // 2, y=baseline)
    _set(caption, font_size=9 if is_inner else 10, font_weight=600, fill=colour.ink)


def _draw_arc(parent: Element, arc: _Arc, direction: _Direction) -> None:
    """An arch, with an arrowhead at the character whose cell the word flows into."""
    share = getattr(arc.word, direction.field)
    # Each end stands a little inside its character, clear of the next word's.
    first, last = _middle(arc.word.start) + 5, _middle(arc.word.end - 1) - 5
    base, away = direction.base, direction.away
    source, target = (first, last) if away < 0 else (last, first)
    group = _add(parent, "g", opacity=min(1.0, 0.3 + 1.2 * share))
    _add(group, "title", _tooltip(arc, direction))
    # Upright legs keep a tall arc clear of the numbers under it.
    rise = _rise(arc.level)
    across, up = min((last - first) // 2, 30), min(rise - 6, 20)
    bend, onward = f"a{across} {up} 0 0 1 {-away * across}", -away * (last - first - 2 * across)
    curve = (
        f"M{source} {base}v{away * (rise - up)}{bend} {away * up}"
        f"h{onward}{bend} {-away * up}V{base + 6 * away}"
    )
    _add(group, "path", d=curve, stroke_width=0.6 + 5 * share)
    arrowhead = f"M{target} {base}l-4.5 {7 * away}h9z"
    _add(group, "path", d=arrowhead, fill=direction.colour, stroke="none")


def _draw_number(parent: Element, arc: _Arc, direction: _Direction) -> None:
    x = _CELL * (arc.word.start + arc.word.end) // 2
    y = direction.base + direction.away * (_rise(arc.level) + 9)
    group = _add(parent, "g")
    _add(group, "title", _tooltip(arc, direction))
    _add(group, "rect", x=x - 13, y=y - 6, width=26, height=12, rx=4, fill=_PAPER)
    _add(group, "text", f"{getattr(arc.word, direction.field):.2f}", x=x, y=y + 4)


def _draw_legend(picture: Element, y: int, explanation: "Explanation") -> None:
    legend = _add(picture, "text", x=_MARGIN, y=y, text_anchor="start", font_size=11, fill=_FAINT)
    if not explanation.words:
        legend.text = "No words in the lattice." if explanation.text else "The text is empty."
        return
    legend.text = "Each word's share of the cell it flows into:"
    for direction, arrow in zip(_DIRECTIONS, "→←", strict=True):
        _add(legend, "tspan", f"{arrow} {direction.name}", dx=10, fill=direction.colour)


def _tooltip(arc: _Arc, direction: _Direction) -> str:
    return f"{arc.word.word}, {direction.name}: {getattr(arc.word, direction.field):.3f}"


def _middle(place: int) -> int:
    return _CELL * place + _CELL // 2


def _rise(level: int) -> int:
    return _LEVEL * level - 4


def _add(parent: Element, tag: str, text: str = "", **attributes: str | float) -> Element:
    element = SubElement(parent, tag)
    element.text = printable(text)
    _set(element, **attributes)
    return element


def _set(element: Element, **attributes: str | float) -> None:
    for name, value in attributes.items():
        shown = printable(value) if isinstance(value, str) else str(round(value, 2))
        element.set(name.rstrip("_").replace("_", "-"), shown)
