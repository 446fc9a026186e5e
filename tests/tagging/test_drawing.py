import random
from itertools import combinations
from xml.etree import ElementTree

import pytest

from latticener.document import Entity
from latticener.tagging.explanation import Explanation, Influence, WordWeight, layout
from latticener.tagging.explanation.drawing import COLUMNS, draw_lattice

MARKUP = "<script>\"&'</script>"


def parsed(explanation):
    return ElementTree.fromstring(explanation.to_svg().encode("utf-8"))


def texts_in(picture, name):
    return [text.text for text in picture.iterfind(f".//*[@class='{name}']//{{*}}text")]


def word(text, start, end, *changes, **more):
    influence = tuple(Influence(0, change) for change in changes)
    return WordWeight(start, end, text[start:end], 0.5, 0.5, influence, **more)


def test_the_picture_has_the_text_the_entities_and_the_added_names(tagger):
    tagger.add_words({"昨天": None, "乌鲁木齐": "LOC"})
    explanation = tagger.explain("张伟昨天在乌鲁木齐工作")
    picture = parsed(explanation)

    assert texts_in(picture, "characters") == list(explanation.text)
    assert texts_in(picture, "entity") == [entity.label for entity in explanation.entities]
    assert [caption.split()[0] for caption in texts_in(picture, "added")] == ["added", "LOC"]
    assert explanation.to_svg() in explanation._repr_html_()


def test_more_influence_draws_a_heavier_arc_whose_colour_is_its_sign():
    text = "南京市长江大桥旁"
    words = [word(text, 2 * n, 2 * n + 2, change) for n, change in enumerate([0.1, -0.7, 0, 0.4])]
    picture = parsed(Explanation(text, [Entity(0, 3, "LOC", text[:3], 0.9)], words))
    arcs = picture.findall(".//*[@class='arcs']/{*}path")
    widths, colours = ([arc.get(name) for arc in arcs] for name in ("stroke-width", "stroke"))

    assert sorted(range(4), key=widths.__getitem__) == [2, 0, 3, 1]
    assert list(map(colours.index, colours)) == [0, 1, 2, 0]
    assert texts_in(picture, "captions") == ["+0.10", "-0.70", "+0.40"]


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
    assert len({arc.get("d") for arc in picture.iterfind(".//{*}path")}) == 99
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
    drawn = len({arc.get("d") for arc in picture.iterfind(".//{*}path")})
    assert 59 <= drawn <= 60 * layout.MAX_LEVEL
    assert f"{len(words) - drawn:,} of the longer ones" in "".join(picture.itertext())
