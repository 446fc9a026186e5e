"""Forms, users' patterns, ignored words and values, as a tagger gives them."""

import json
import re
from argparse import Namespace
from datetime import date, datetime
from itertools import pairwise

import pytest

import latticener
from latticener import Document, Entity, InputError
from latticener.cli import main
from latticener.cli.word_lists import read_strings
from latticener.data.example import Example
from latticener.tagging import patterns
from latticener.training.new_model import _unclaimed

TEXT = "张伟在杭州工作，订单DD2024030501已发。"
LETTER = "王小明昨天付了3.5万元，电话138 0013 8000，车牌京A12345，邮箱wang@baidu.com。"


@pytest.fixture
def general(loaded):
    return loaded.only(None)


@pytest.fixture(scope="module")
def loaded():
    return latticener.load()


def names(entities):
    return [(entity.text, entity.label) for entity in entities]


def test_the_general_model_gives_forms_and_values_beside_its_own_types(general):
    found = general.predict(LETTER, today=datetime(2024, 3, 5, 9))
    assert [(entity.label, entity.value) for entity in found] == [
        ("PER", None),
        ("DATE", "2024-03-04"),
        ("MONEY", "35000 CNY"),
        ("PHONE", "+8613800138000"),
        ("PLATE", None),
        ("EMAIL", None),
    ]
    assert general.predict(LETTER, types=["date", "phone"]) == [
        Entity(3, 5, "DATE", "昨天", found[1].score),
        found[3],
    ]
    assert general.n_best(LETTER, today=date(2024, 3, 5))[0].entities == found
    assert general.explain(LETTER, today=date(2024, 3, 5)).entities == found


def test_a_value_heeds_what_the_span_has_left_out(general):
    assert [entity.value for entity in general.predict("增长率为负5%。")] == ["-5%"]


def test_a_form_counts_in_a_score_only_if_the_gold_has_its_type(general):
    text, person = "王小明的电话是13800138000。", Entity(0, 3, "PER", "王小明")
    assert general.evaluate([Document(text, (person,))])["precision"] == 1
    phone = Entity(7, 18, "PHONE", "13800138000")
    assert general.evaluate([Document(text, (person, phone))])["recall"] == 1


def test_a_forced_name_goes_before_a_form_and_a_pattern_does_too(general):
    general.add_words("baidu.com", "ORG", force=True)
    general.add_pattern(r"138[ \d]+", "MEMBER")
    assert names(general.predict(LETTER))[3:] == [
        ("138 0013 8000", "MEMBER"),
        ("京A12345", "PLATE"),
        ("baidu.com", "ORG"),
    ]


def test_training_keeps_the_forms_that_the_data_has_no_type_of_its_own_for():
    example = Example("电话13800138000，wang@baidu.com", (((2, 13, "联系方式"),),))
    assert _unclaimed(["PHONE", "EMAIL", "URL"], [example]) == ("EMAIL", "URL")


def test_patterns_and_ignored_words_are_saved(tagger, tmp_path):
    tagger.add_pattern(re.compile(r"dd\d{10}", re.IGNORECASE), label="ORDER")
    tagger.ignore_words(["杭州"])
    tagger.save(tmp_path / "saved")
    for own in tagger, latticener.load(tmp_path / "saved"):
        assert names(own.predict(TEXT)) == [("张伟", "PER"), ("DD2024030501", "ORDER")]
        assert own.labels[-1] == "ORDER"


def test_the_model_tags_around_a_match_in_every_window(tagger):
    tagger.add_pattern("伟在杭|x*", "per")
    found = tagger.predict("<b>张伟在杭州</b>工作" * 400)
    assert names(found).count(("伟在杭", "PER")) == 400
    assert all(left.end <= right.start for left, right in pairwise(found))


def test_an_ignored_word_silences_its_parts_but_not_a_longer_name(general):
    text = "小爱同学说，北京大学在北京，电话13800138000。"
    assert {"北京", "13800138000"} < {entity.text for entity in general.predict(text)}
    general.ignore_words(["小爱同学", "北京", "１３８００１３８０００"])
    assert names(general.predict(text)) == [("北京大学", "ORG")]
    assert general.explain(text).entities == general.predict(text)


@pytest.mark.parametrize("pattern", ["(", "a{2,1}", "((a{999}){999}){999}", "(" * 999, ""])
def test_a_bad_pattern_is_refused(tagger, pattern):
    with pytest.raises(InputError, match="pattern"):
        tagger.add_pattern(pattern, "X")
    assert "X" not in tagger.labels


def test_a_slow_pattern_stops(tagger, monkeypatch):
    monkeypatch.setattr(patterns, "_PATIENCE", 0.02)
    tagger.add_pattern("(a|aa)+$", "X")
    with pytest.raises(InputError, match=r"\(a\|aa\)\+\$ took over"):
        tagger.predict("a" * 90 + "!")


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("a.txt", "Model 3\n小米 14\n138 0013 8000\n"),
        ("a.txt", "Model 3\tPRODUCT\n小米 14 PRODUCT\n138 0013 8000\tPHONE\n"),
        ("a.csv", "Model 3\n小米 14\n138 0013 8000\n"),
        ("a.csv", "name,count\nModel 3,2\n小米 14,1\n138 0013 8000,1\n"),
    ],
)
def test_a_number_is_a_part_of_an_ignored_string(name, lines, tmp_path):
    (tmp_path / name).write_text(lines, encoding="utf-8")
    flags = Namespace(words_columns=None, words_encoding=None)
    strings = read_strings(str(tmp_path / name), flags, ["PRODUCT", "PHONE"])
    assert strings == ["Model 3", "小米 14", "138 0013 8000"]


def test_the_flags(toy_model, tmp_path, capsys):
    rules, words = tmp_path / "patterns.txt", tmp_path / "ignored.txt"
    words.write_text("杭州\n13800138000\nNew York\n", encoding="utf-8")
    flags = "--patterns", str(rules), "--ignore-words", str(words)
    command = ["predict", str(toy_model), "--text", TEXT, *flags]
    rules.write_bytes("\ufeff# Ours\r\n\r\n订单\tDD\\d{10} \r\n".encode())
    assert main(command) == 0
    assert [own["label"] for own in json.loads(capsys.readouterr().out)["entities"]] == [
        "PER",
        "订单",
    ]
    for line in "X\t(", "DD\\d+\tX", "X", 'X\t"a{1,2}"':
        rules.write_text(f"A\ta\n{line}\n", encoding="utf-8")
        assert main(command) == 2
        assert "patterns.txt, line 2" in capsys.readouterr().err


def test_the_labelling_config_has_the_types_of_patterns(toy_model, tmp_path, capsys):
    (rules := tmp_path / "patterns.txt").write_text("类型\t正则\nORDER\tDD\\d+\n", encoding="utf-8")
    assert main(["label-config", str(toy_model), "--patterns", str(rules)]) == 0
    config = capsys.readouterr().out
    assert '<Label value="ORDER"' in config
    assert "类型" not in config
