import random

import pytest

from latticener.text.split import training_pieces
from tests.corpus.helpers import document, random_spans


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
    assert [piece.text for piece in training_pieces([document(text)], 6)] == pieces


def test_no_text_is_lost_and_no_entity_is_cut():
    rng = random.Random(0)
    for _ in range(300):
        text = "".join(rng.choices("甲乙丙。，\n ", k=rng.randint(1, 60)))
        spans, limit = random_spans(rng, len(text)), rng.randint(1, 12)
        joined, found = "", []
        for piece in training_pieces([document(text, *spans)], limit):
            assert len(piece.text) <= limit or [e.text for e in piece.entities] == [piece.text]
            assert all(piece.text[e.start : e.end] == e.text for e in piece.entities)
            found += [(e.start + len(joined), e.end + len(joined), e.label) for e in piece.entities]
            joined += piece.text
        assert (joined, found) == (text, spans)


def test_the_longest_of_overlapping_entities_is_kept(caplog):
    nested = document("南京市长江大桥", (0, 2, "A"), (0, 3, "B"), (2, 4, "C"), (3, 7, "D"))
    assert training_pieces([nested], 99) == [document(nested.text, (0, 3, "B"), (3, 7, "D"))]
    assert "left out of training: 2" in caplog.text
