"""The lattice as SVG.

The text is laid out as one long strip, and each row is a window on it, so an arc that a break
cuts simply goes on in the next row. There are no ids, style sheets or scripts, and the picture
brings its own background: any number of them can go into any page.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple, Self
from xml.etree.ElementTree import Element, SubElement, tostring

from latticener.document import Entity
from latticener.tagging.explanation import layout
from latticener.tagging.explanation.colours import Colour, colours_of
from latticener.tagging.explanation.glyphs import printable, shortened, stand_in, width_of

if TYPE_CHECKING:
    from latticener.tagging.explanation import Explanation, WordWeight

COLUMNS, MIN_COLUMNS = 21, 6
_LEAST_CHANGE, _MOST_TOLD = 0.005, 5

# In pixels. The row of characters runs from y = 0 down to y = _BAND.
_CELL, _BAND, _LEVEL, _MARGIN, _LEGEND, _GOLD = 44, 50, 25, 16, 18, 22
_BASE = -3
_LABEL_LETTER = 6.4
_INK, _FAINT, _PAPER, _EDGE = "#1c2330", "#5f6b7c", "#ffffff", "#d9dee6"
_FOR, _AGAINST, _IDLE = "#1d5fd1", "#b8490b", "#9aa5b4"
_FONTS = "system-ui, 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"


class _Arc(NamedTuple):
    """A word, how high it goes, its strongest change to a score, and a tooltip with them all."""

    word: "WordWeight"
    level: int
    change: float
    title: str

    @classmethod
    def of(cls, word: "WordWeight", level: int, entities: list[Entity], focus: int | None) -> Self:
        told = [
            f"{own.change:+.3f} for {shortened(entities[own.entity].text, 40)}"
            for own in word.influence[:_MOST_TOLD]
        ]
        change = next((own.change for own in word.influence if focus in (None, own.entity)), 0)
        return cls(word, level, change, f"{word.word}: {', '.join(told) or 'no influence'}")

    @property
    def counts(self) -> bool:
        return abs(self.change) >= _LEAST_CHANGE

    @property
    def colour(self) -> str:
        return _IDLE if not self.counts else _FOR if self.change > 0 else _AGAINST


def draw_lattice(
    explanation: "Explanation",
    labels: Iterable[str] = (),
    columns: int = COLUMNS,
    gold: Entity | None = None,
    focus: int | None = None,
) -> str:
    """Draw it. Pictures that are given the same `labels` give each type the same colour.

    Args:
        gold: gets a bracket, and no box if it is among the entities.
        focus: the index of the one entity whose influences are drawn.
    """
    text, entities, words = explanation.text, explanation.entities, explanation.words
    own_labels = {entity.label for entity in entities} | {w.label for w in words if w.label}
    colours = colours_of([*labels, *sorted(own_labels)])
    word_spans = [(word.start, word.end) for word in words]
    # An added word's caption is wide, so it stands above its neighbours.
    levels = layout.levels([(word.start - word.added, word.end + word.added) for word in words])
    focus = focus if focus in range(len(entities)) else None
    subject = None if focus is None else entities[focus]
    arcs = [_Arc.of(w, n, entities, focus) for w, n in zip(words, levels, strict=True) if n]
    entities = [entity for entity in entities if not (gold and entity.span == gold.span)]
    rows = list(layout.rows(text, word_spans + [(e.start, e.end) for e in entities], columns))
    longest = _CELL * max((end - start for start, end in rows), default=0)
    width = max(longest, _CELL * MIN_COLUMNS) + 2 * _MARGIN
    left = (width - longest) // 2 - _MARGIN

    picture = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img")
    _set(picture, font_family=_FONTS, text_anchor="middle", fill=_INK)
    _set(picture, aria_label=f"The lattice of: {shortened(text, 120)}")
    paper = _add(picture, "rect", x=0.5, y=0.5, rx=10, fill=_PAPER, stroke=_EDGE)
    top = _MARGIN
    for start, end in rows:
        own_arcs = [arc for arc in arcs if arc.word.start < end and arc.word.end > start]
        own_entities = [entity for entity in entities if entity.start < end and entity.end > start]
        reach = max((_rise(arc.level) + 22 for arc in own_arcs), default=4)
        has_gold = gold and gold.start < end and gold.end > start
        row_width = _CELL * (end - start) + 2 * _MARGIN
        row_height = reach + _BAND + (_GOLD if has_gold else 4)
        row = _add(picture, "svg", x=left, y=top, width=row_width, height=row_height)
        _set(row, viewBox=f"{_CELL * start - _MARGIN} {-reach} {row_width} {row_height}")
        _draw_row(row, text, range(start, end), own_entities, own_arcs, colours)
        if gold and has_gold:
            _draw_gold(row, gold, range(start, end))
        top += row_height + 8
    legend = _add(picture, "g", text_anchor="start", font_size=11)
    for line, colour in _legend(explanation, subject, hidden=len(words) - len(arcs)):
        _add(legend, "text", line, x=_MARGIN, y=(top := top + _LEGEND) - 4, fill=colour)
    height = top + _MARGIN // 2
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
    # The captions come after every arc, so that none is drawn through.
    lines = _add(row, "g", class_="arcs", fill="none")
    captions = _add(row, "g", class_="captions", font_size=11)
    for arc in arcs:
        _draw_arc(lines, arc)
        if 2 * places.start < arc.word.start + arc.word.end <= 2 * places.stop:
            _draw_caption(captions, arc, colours)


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


def _draw_gold(row: Element, gold: Entity, places: range) -> None:
    start, end = _CELL * max(gold.start, places.start), _CELL * min(gold.end, places.stop)
    group = _add(row, "g", class_="gold-span", font_size=10, font_weight=600)
    bracket = f"M{start + 2} {_BAND + 2}v5H{end - 2}v-5"
    _add(group, "path", d=bracket, fill="none", stroke=_INK, stroke_width=1.5)
    label = shortened(gold.label, max(int((end - start) / _LABEL_LETTER) - 5, 6))
    _add(group, "text", f"gold: {label}", x=(start + end) // 2, y=_BAND + 19)


def _draw_arc(parent: Element, arc: _Arc) -> None:
    # Each end stands a little inside its character, clear of the next word's.
    first, last = _middle(arc.word.start) + 5, _middle(arc.word.end - 1) - 5
    # Upright legs keep a tall arc clear of the captions under it.
    rise = _rise(arc.level)
    across, up = min((last - first) // 2, 30), min(rise - 6, 20)
    bend = f"a{across} {up} 0 0 1 {across}"
    curve = f"M{first} {_BASE}v{up - rise}{bend} {-up}H{last - across}{bend} {up}V{_BASE}"
    width = 1 + arc.counts * 5 * abs(arc.change) ** 0.5
    _add(_add(parent, "path", d=curve, stroke=arc.colour, stroke_width=width), "title", arc.title)


def _draw_caption(parent: Element, arc: _Arc, colours: Mapping[str, Colour]) -> None:
    """Its change, if that counts. An added word also has a frame, and its type."""
    word = arc.word
    name = [shortened(word.label or "added", 8)] * word.added
    if not (caption := " ".join(name + [f"{arc.change:+.2f}"] * arc.counts)):
        return
    x, y = _CELL * (word.start + word.end) // 2, _BASE - _rise(arc.level) - 10
    width = _LABEL_LETTER * width_of(caption) + 16 * word.added
    group = _add(parent, "g", fill=arc.colour)
    _add(group, "title", arc.title)
    box = _add(group, "rect", x=x - width / 2, y=y - 7, width=width, height=14, rx=4, fill=_PAPER)
    if word.added:
        ink, tint = colours[word.label] if word.label else (_INK, _PAPER)
        _set(group, class_="added", fill=ink, font_weight=600)
        _set(box, fill=tint, stroke=ink)
    _add(group, "text", caption, x=x, y=y + 4)


def _legend(
    explanation: "Explanation", subject: Entity | None, hidden: int
) -> Iterator[tuple[str, str]]:
    """Lines that fit the narrowest picture, each with its colour."""
    if not explanation.words:
        yield "No words in the lattice." if explanation.text else "The text is empty.", _FAINT
        return
    if subject:
        yield f"Influence on {shortened(subject.text, 18)} as {shortened(subject.label, 10)}:", _INK
    yield f"+ The word raises {'its' if subject else 'an entity’s'} score this much.", _FOR
    yield "− The word lowers it.", _AGAINST
    yield f"Grey: by under {_LEAST_CHANGE}, or not measured.", _FAINT
    if any(word.added for word in explanation.words):
        yield "Framed: added, or repeated in the text.", _FAINT
    if hidden:
        yield f"Too dense: {hidden:,} of the longer ones are left out.", _FAINT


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
