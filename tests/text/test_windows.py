import random

import pytest

from latticener.document import Entity
from latticener.example import Example
from latticener.text.windows import Window, Windowing, merge_window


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


def test_nothing_is_cut_at_a_mark_that_entities_hold():
    document = Example("甲。\n乙", (((0, 4, "TITLE"),),))
    assert pieces(Windowing.learned_from([document], 2), document.text) == [document.text]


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
