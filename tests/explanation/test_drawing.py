import random
from itertools import combinations
from xml.etree import ElementTree

import pytest

from latticener.document import Entity
from latticener.explanation import Explanation, WordWeight, layout
from latticener.explanation.drawing import COLUMNS, draw_lattice

MARKUP = "<script>\"&'</script>"


def parsed(explanation):
    return ElementTree.fromstring(explanation.to_svg().encode("utf-8"))


def texts_in(picture, name):
    return [text.text for text in picture.iterfind(f".//*[@class='{name}']//{{*}}text")]


def word(text, start, end, forward=0.5, backward=0.5):
    return WordWeight(start, end, text[start:end], forward, backward)


def test_the_numbers_are_the_models_gates(tagger):
    explanation = tagger.explain("张伟昨天在乌鲁木齐工作")
    picture = parsed(explanation)

    assert len(explanation.words) >= 3
    assert texts_in(picture, "characters") == list(explanation.text)
    assert texts_in(picture, "entity") == [entity.label for entity in explanation.entities]
    assert texts_in(picture, "forward") == [f"{w.forward:.2f}" for w in explanation.words]
    assert texts_in(picture, "backward") == [f"{w.backward:.2f}" for w in explanation.words]
    assert explanation.to_svg() in explanation._repr_html_()


def test_a_larger_gate_draws_a_heavier_arc():
    text = "南京市长"
    words = [word(text, 0, 2, 0.1, 0.7), word(text, 2, 4, 0.4, 0.2)]
    arcs = parsed(Explanation(text, [], words)).iterfind(".//{*}path[@stroke-width]")

    widths = [float(arc.get("stroke-width")) for arc in arcs]

    assert sorted(range(4), key=widths.__getitem__) == [0, 3, 1, 2]


@pytest.mark.parametrize(
    "text",
    ["", " ", "a b\tc\r\n\n", "👨‍👩‍👧❤️", "\0\x1b\x7f\x85\u202e\uffff", "杭\ud800州", MARKUP],
    ids=ascii,
)
def test_any_text_gives_valid_xml_with_a_glyph_for_each_character(text):
    entities = [Entity(0, len(text), text, text, 0.5)] if text else []
    words = [word(text, 0, len(text))] if len(text) > 1 else []

    picture = parsed(Explanation(text, entities, words))

    glyphs = texts_in(picture, "characters")
    assert len(glyphs) == len(text)
    assert all(glyph.strip() and glyph.isprintable() for glyph in glyphs)
    assert picture.find(".//{*}script") is None


def test_a_text_with_no_words_says_so():
    assert "No words in the lattice" in Explanation("杭州", [], []).to_svg()


def test_long_text_wraps_even_where_every_gap_is_inside_a_word():
    text = "哈" * 100
    picture = parsed(Explanation(text, [], [word(text, n, n + 2) for n in range(99)]))

    assert len(picture.findall("{*}svg")) == -(-100 // COLUMNS)
    assert len(texts_in(picture, "forward")) == 99
    assert texts_in(picture, "characters") == list(text)


def test_rows_break_at_lines_and_between_words():
    rows = layout.rows("一二三四五六七\n八", [(3, 6)], columns=4)
    assert list(rows) == [(0, 3), (3, 7), (7, 8), (8, 9)]


def test_arcs_never_share_a_level_where_they_meet():
    rng = random.Random(0)
    spans = list({(start, start + rng.randint(2, 6)) for start in rng.choices(range(30), k=60)})

    for (a, a_level), (b, b_level) in combinations(
        sorted(zip(spans, layout.levels(spans), strict=True)), 2
    ):
        if b[0] < a[1] - 1:
            assert a_level != b_level
        if b[1] <= a[1]:
            assert b_level < a_level


def test_a_type_keeps_its_colour_from_one_picture_to_the_next():
    def fills(*labels):
        entities = [Entity(n, n + 1, label, "字") for n, label in enumerate(labels)]
        svg = draw_lattice(Explanation("字字", entities, []), ["LOC", "PER"])
        boxes = ElementTree.fromstring(svg).iterfind(".//*[@class='entity']/{*}rect")
        return [box.get("fill") for box in boxes]

    assert fills("LOC", "PER") == fills("LOC") + fills("PER")
    assert fills("LOC") != fills("PER")


def test_a_heap_of_overlapping_words_is_drawn_in_part_and_says_so():
    text = "哈" * 60
    words = [word(text, start, end) for start in range(60) for end in range(start + 2, 61)]
    picture = parsed(Explanation(text, [], words))
    drawn = len(texts_in(picture, "forward"))
    assert 59 <= drawn <= 60 * layout.MAX_LEVEL
    assert f"{len(words) - drawn:,} of the longer ones" in "".join(picture.itertext())
