import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from latticener.config.lexicon import TextConfig
from latticener.errors import InputError
from latticener.files.storage import write_arrays
from latticener.lexicon import SEPARATOR, Entry, Lexicon
from latticener.lexicon.entries import MAX_WORD_LENGTH
from latticener.text.normalise import Normaliser

ALPHABET = "南京\0a\ud800\U0010ffff"


def random_string(rng, longest):
    return "".join(rng.choices(ALPHABET[: rng.randint(1, 6)], k=rng.randint(0, longest)))


@pytest.mark.parametrize("seed", range(40))
def test_the_trie_agrees_with_brute_force(seed):
    rng = random.Random(seed)
    given = [random_string(rng, 6) for _ in range(rng.choice([0, 1, 5, 80]))]
    words, lexicon = set(given) - {""}, Lexicon(given)
    assert list(lexicon) == sorted(words, key=lambda word: (len(word), word))

    probes = [random_string(rng, 7) for _ in range(30)] + given
    for probe, word_id in zip(probes, lexicon.ids(probes), strict=True):
        assert (probe in lexicon) == (word_id >= 0) == (probe in words)
        assert word_id == -1 or lexicon.word(word_id) == probe

    codes, expected = [], []
    for sentence in (random_string(rng, 25) for _ in range(4)):
        spans = [(i, j) for i in range(len(sentence)) for j in range(i + 1, len(sentence) + 1)]
        found = [(i, j, sentence[i:j]) for i, j in spans if sentence[i:j] in words]
        assert lexicon.match(sentence) == [match for match in found if len(match[2]) > 1]
        expected += [(len(codes) + i, len(codes) + j, word) for i, j, word in found]
        codes += [*map(ord, sentence), SEPARATOR]
    starts, ends, ids = lexicon.find(np.array(codes[:-1]))
    expected.sort(key=lambda match: (match[1] - match[0], match[0]))
    assert list(zip(starts, ends, map(lexicon.word, ids), strict=True)) == expected


def test_matches_point_into_the_text_as_written():
    assert Lexicon(["Model 3"]).match("ＭＯＤＥＬ 7") == []
    lexicon = Lexicon(["Model 3"], normaliser=Normaliser.of(TextConfig()))
    (match,) = lexicon.match("买ＭＯＤＥＬ 7")
    assert (match.start, match.end, match.word) == (1, 8, "ＭＯＤＥＬ 7")
    assert "MODEL 9" in lexicon
    assert list(lexicon) == ["model 0"]


def test_repeats_keep_the_highest_frequency_and_the_last_tag_and_type():
    entries = [Entry("杭州", 9, "n"), Entry("杭州", 0, "org"), Entry("杭州", 2, "ns")]
    lexicon = Lexicon(
        [*entries, Entry("杭州", 0, "Loc"), "杭州", "西"], entity_types={"ORG", "LOC"}
    )
    assert list(lexicon) == ["西", "杭州"]
    assert lexicon.frequencies.tolist() == [0, 9]
    assert [lexicon.tag_names[tag] for tag in lexicon.tags] == ["", "ns"]
    assert lexicon.label_names == ("", "LOC", "ORG")
    assert lexicon.labels.tolist() == [0, 1]
    with pytest.raises(ValueError, match="read-only"):
        lexicon.labels[0] = 1


@pytest.mark.parametrize("words", [[], [Entry("A4纸", 3, "n"), Entry("杭州", 0, "LOC")]])
def test_a_saved_lexicon_reopens_the_same(tmp_path, words):
    saved = Lexicon(words, normaliser=Normaliser.of(TextConfig(case=False)), entity_types=["LOC"])
    saved.save(tmp_path / "lexicon")
    opened = Lexicon.open(str(tmp_path / "lexicon"))
    assert opened.match("杭州Ａ５纸a5纸") == saved.match("杭州Ａ５纸a5纸")
    assert len(opened.match("杭州Ａ５纸a5纸")) == len(words)
    assert opened.to_arrays()[1] == saved.to_arrays()[1]
    for name, array in saved.to_arrays()[0].items():
        assert np.array_equal(opened.to_arrays()[0][name], array)


@pytest.mark.parametrize(
    ("details", "message"), [(None, "not a saved lexicon"), ({"lexicon_format": 99}, "newer")]
)
def test_other_files_do_not_open(tmp_path, details, message):
    write_arrays(tmp_path / "other", {"keys": np.zeros(1)}, details)
    with pytest.raises(InputError, match=message):
        Lexicon.open(tmp_path / "other")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("南京", "list of words"),
        (pd.DataFrame({"name": ["南京"]}), "not a table"),
        ([3], "not a word"),
        (["长" * (MAX_WORD_LENGTH + 1)], "limit"),
    ],
)
def test_misuse_is_explained(words, message):
    with pytest.raises(InputError, match=message):
        Lexicon(words)


@pytest.mark.parametrize("budget", [1, 5, 6, 9, 10, 30])
def test_the_shortest_words_at_each_start_are_taken_within_the_budget(budget):
    lengths = [1, 2, 3, 4, 9, 11]
    lexicon = Lexicon(["哈" * length for length in lengths])
    starts, ends, _ = lexicon.find(lexicon.codes("哈" * 20), budget)
    assert ends[starts == 0].tolist() == list(np.compress(np.cumsum(lengths) <= budget, lengths))


def test_match_has_no_budget():
    words = ["哈" * length for length in range(2, 60)]
    assert [match.word for match in Lexicon(words).match(words[-1]) if match.start == 0] == words


def test_a_lexicon_of_format_1_opens():
    lexicon = Lexicon.open(Path(__file__).parents[1] / "fixtures/lexicon-format-1.safetensors")
    assert list(lexicon) == ["南京", "市长", "南京市"]
    assert lexicon.frequencies.tolist() == [900, 0, 12]
    assert [lexicon.tag_names[tag] for tag in lexicon.tags] == ["ns", "", "ns"]


def test_a_lexicon_of_format_2_opens_with_its_own_variants():
    lexicon = Lexicon.open(Path(__file__).parents[1] / "fixtures/lexicon-format-2.safetensors")
    assert [match.word for match in lexicon.match("台北臺北檯北ＭＯＤＥＬ 7")] == [
        "台北",
        "臺北",
        "ＭＯＤＥＬ 7",
    ]
