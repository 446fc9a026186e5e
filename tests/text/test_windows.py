import random

import pytest

from latticener.data.example import training_examples
from latticener.document import Document, Entity
from latticener.text.windows import Window, Windowing, merge_window
from latticener.training.distillation.leaks import HeldOut


def pieces(windowing, text):
    return [text[window.start : window.end] for window in windowing(text)]


def test_only_long_lines_are_cut_into_sentences():
    text = " 甲。乙。\r\n\r\n丙说：“好。”丁笑了。。 戊"
    assert pieces(Windowing(8, True, "。"), text) == [
        "甲。乙。",
        "丙说：“好。”",
        "丁笑了。。",
        "戊",
    ]


def learned(*names):
    return Windowing.learned_from(names, 2)


@pytest.mark.parametrize("mark", "。！？!?\n")
def test_a_mark_is_spared_only_if_entities_of_some_type_often_hold_it(mark):
    text, plain = f"甲{mark}乙", [("甲乙", "ORG")] * 400
    for slips in learned((text, "TITLE"), *plain[:9]), learned(*[(text, "ORG")] * 5, *plain):
        assert pieces(slips, text) == [f"甲{mark}".strip(), "乙"]
    assert pieces(learned(*[(text, "TITLE")] * 3, *plain), text) == [text]
    assert len(pieces(learned(*[(f"甲{mark}", "TITLE")] * 3), text)) == 2


def test_training_tagging_and_the_leak_check_agree_on_where_sentences_end():
    sentences = ["甲说：“好！”", "乙问丙为何？", "丁答：不知。"]
    text = "".join(sentences)
    assert [example.text for example in training_examples([Document(text)], 10)] == sentences
    assert pieces(learned(), text) == sentences
    assert HeldOut(sentences[1:2]).cut_from([text]) == (sentences[::2], 1)


@pytest.mark.parametrize("seed", range(10))
def test_each_visible_character_has_one_owner(seed):
    rng = random.Random(seed)
    text = "".join(rng.choices("字 。\n", [3000, 100, seed, 1], k=6000))
    owners = [0] * len(text)
    for start, end, own_start, own_end in Windowing(250, True, "。")(text):
        assert start <= own_start < own_end <= end <= start + 1024
        owners[own_start:own_end] = [count + 1 for count in owners[own_start:own_end]]
    assert all(count == 1 for count, char in zip(owners, text, strict=True) if not char.isspace())


@pytest.mark.parametrize(
    ("left", "right"), [((9, 12), (9, 12)), ((10, 12), (9, 12)), ((8, 11), (10, 12))]
)
def test_windows_that_disagree_at_a_cut_keep_exactly_one_entity(left, right):
    kept = []
    merge_window(kept, Window(0, 15, 0, 10), [Entity(*left, "X", "")])
    merge_window(kept, Window(5, 20, 10, 20), [Entity(*right, "X", "")])
    assert len(kept) == 1
