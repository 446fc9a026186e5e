import logging
from collections import Counter

import pytest

from latticener.lexicon import Lexicon
from latticener.lexicon.coverage import log_lexicon_coverage, log_vector_coverage

TEXTS = ["这个学会来自东门", "国际车队开会"]
WORDS = ["这个", "学会", "东门", "国际", "车队", "开会"]
TRADITIONAL = ["這個", "學會", "東門", "國際", "車隊", "開會"]


def test_overlaps_count_once_and_words_stop_at_a_sentences_end(caplog):
    with caplog.at_level(logging.INFO):
        share = log_lexicon_coverage(
            Lexicon(["南京", "南京市", "长", "长江"]), ["南京市长", "", "江"]
        )
    assert share == 3 / 5
    assert [record.levelname for record in caplog.records] == ["INFO"]
    assert "60.0%" in caplog.text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (TRADITIONAL, "traditional characters, and the text is in simplified"),
        ([word.encode().decode("gb18030", "replace") for word in WORDS], "`encoding`"),
        (["apple", "pear"], "Hardly any of its words are Chinese"),
        (list("这个学会"), "single characters"),
        (["来会", "自学"], "add jieba"),
    ],
)
def test_a_lexicon_that_covers_little_gets_a_cause(caplog, words, cause):
    assert log_lexicon_coverage(Lexicon(words), TEXTS) == 0
    assert cause in caplog.text


def test_nothing_to_cover_is_no_fault(caplog):
    assert log_lexicon_coverage(Lexicon([]), TEXTS) == 0
    assert log_lexicon_coverage(Lexicon(WORDS), []) == 0
    assert log_vector_coverage("words", WORDS, Counter()) == 0
    assert not caplog.records


def test_vector_coverage_weighs_tokens_by_their_counts(caplog):
    assert log_vector_coverage("chars", ["杭"], Counter({"杭": 9, "州": 1})) == 0.9
    assert not caplog.records


@pytest.mark.parametrize(
    ("kind", "words", "tokens", "cause"),
    [
        ("chars", list("abc"), "".join(TEXTS), "Hardly any of its words are Chinese"),
        ("words", list("".join(TEXTS)), WORDS, "belong in vectors.chars"),
        ("words", TRADITIONAL, WORDS, "traditional"),
        ("words", [], WORDS, "`encoding` is right"),
    ],
)
def test_vectors_that_cover_little_get_a_cause(caplog, kind, words, tokens, cause):
    assert log_vector_coverage(kind, words, Counter(tokens)) == 0
    assert cause in caplog.text
