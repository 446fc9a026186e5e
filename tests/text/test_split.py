import random

import pytest

from latticener.data.example import training_examples
from tests.data.helpers import document, random_spans


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("“好。”甲，乙丙丁", ["“好。”", "甲，乙丙丁"]),
        ("甲乙，丙丁戊己庚", ["甲乙，", "丙丁戊己庚"]),
        ("ab 3.14,5", ["ab ", "3.14,5"]),
        ("甲乙丙丁戊己庚", ["甲乙丙丁戊己", "庚"]),
    ],
)
def test_a_cut_falls_at_the_strongest_break(text, pieces):
    assert [piece.text for piece in training_examples([document(text)], 6)] == pieces


def test_no_text_is_lost_and_no_entity_is_cut():
    rng = random.Random(0)
    for _ in range(300):
        text = "".join(rng.choices("甲乙丙。，\n ", k=rng.randint(1, 60)))
        spans, limit = random_spans(rng, len(text)), rng.randint(1, 12)
        joined, found = "", []
        for piece in training_examples([document(text, *spans)], limit):
            assert len(piece.text) <= limit or piece.spans[0][:2] == (0, len(piece.text))
            found += [(a + len(joined), b + len(joined), label) for a, b, label in piece.spans]
            joined += piece.text
        assert (joined, found) == (text, spans)


def test_the_longest_of_overlapping_entities_is_kept(caplog):
    nested = document("南京市长江大桥", (0, 2, "A"), (0, 3, "B"), (2, 4, "C"), (3, 7, "D"))
    assert [e.spans for e in training_examples([nested], 99)] == [((0, 3, "B"), (3, 7, "D"))]
    assert "left out of training: 2" in caplog.text
