import sys
from itertools import product

import numpy as np
import pytest

from latticener.config.lexicon import TextConfig
from latticener.text.normalise import Normaliser

SAMPLE = "Ａb３4\u3000杭，İ￥"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "ab00 杭,i¥"),
        ({"digits": False}, "ab34 杭,i¥"),
        ({"width": False}, "ａb00\u3000杭，i￥"),
        ({"case": False}, "Ab00 杭,İ¥"),
        ({"digits": False, "width": False, "case": False}, SAMPLE),
    ],
)
def test_each_folding_can_be_switched_off(options, expected):
    assert Normaliser.of(TextConfig(**options))(SAMPLE) == expected


@pytest.mark.parametrize(("digits", "width", "case"), list(product([True, False], repeat=3)))
def test_characters_map_one_to_one_and_settle_at_once(digits, width, case):
    normalise = Normaliser.of(TextConfig(digits=digits, width=width, case=case))
    text = "".join(map(chr, [*range(0x3100), *range(0xFF00, 0x10000), sys.maxunicode]))
    once = normalise(text)
    assert len(once) == len(text)
    assert normalise(once) == once


@pytest.mark.parametrize("text", ["", "\0", "\ud83d", "\ud83d\ude00", "\ufeff😀𠮷", "一〇七"])
def test_other_characters_pass_unchanged(text):
    normalise = Normaliser.of(TextConfig())
    assert normalise(text) == text
    assert np.array_equal(normalise.codes(text), [ord(char) for char in text])


def test_many_words_at_once():
    assert Normaliser.of(TextConfig()).each(["A1", "", "😀Ｂ"]) == ["a0", "", "😀b"]
