import logging

import pytest

from latticener.config.lexicon import LexiconConfig, TextConfig
from latticener.errors import InputError
from latticener.lexicon import build_lexicons
from latticener.text.normalise import Normaliser


@pytest.fixture(autouse=True)
def in_a_folder_with_lists(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {
        "typed.txt": "杭州\t5\tloc\n青禾云\t\tＯＲＧ\nＡ４纸\t2\tn\n龙井\t\tTEA\n",
        "plain.txt": "a5纸\n杭州\n西湖\n",
        "words.vec": "2 3\n西湖 0.1 0.2 0.3\n钱塘江 1 2 3\n",
    }.items():
        (tmp_path / name).write_text(text, encoding="utf-8")


def build(sources):
    return build_lexicons(LexiconConfig(sources=sources), Normaliser.of(TextConfig()))[0]


def words_and_names(sources, entity_types=("LOC", "ORG")):
    words, names = build_lexicons(
        LexiconConfig(sources=sources), Normaliser.of(TextConfig()), entity_types
    )
    tags = (words.tag_names[tag] for tag in words.tags)
    types = (names.label_names[label] for label in names.labels)
    described = zip(words, zip(words.frequencies, tags, strict=True), strict=True)
    return dict(described), dict(zip(names, types, strict=True))


def test_sources_merge_and_each_is_accounted_for(caplog):
    with caplog.at_level(logging.INFO):
        words, names = words_and_names(["typed.txt", "plain.txt", "words.vec"])
    assert set(words) == {"杭州", "青禾云", "a0纸", "龙井", "西湖", "钱塘江"}
    assert (words["杭州"], words["a0纸"], words["龙井"]) == ((5, ""), (2, "n"), (0, "TEA"))
    assert names == {"杭州": "LOC", "青禾云": "ORG"}
    for line in ["typed.txt: 4", "plain.txt: 3", "words.vec: 2", "6 words, after merging 3"]:
        assert line in caplog.text
    assert "2 entries have an entity type" in caplog.text
    assert "TEA will serve as plain tags" in caplog.text


def test_a_sources_label_types_the_words_that_name_none():
    words, names = words_and_names([{"path": "typed.txt", "label": "org"}])
    assert names == {"杭州": "LOC", "青禾云": "ORG", "a4纸": "ORG", "龙井": "ORG"}
    assert set(words) == {"杭州", "青禾云", "龙井"}
    assert len(build([{"path": "plain.txt", "label": "X"}])) == 3
    with pytest.raises(InputError, match=r"plain.txt: its label, PLACE.*LOC, ORG"):
        words_and_names([{"path": "plain.txt", "label": "PLACE"}])


def test_jiebas_tags_are_never_entity_types():
    words, names = build_lexicons(LexiconConfig(), Normaliser.of(TextConfig()), {"NR", "NS", "NT"})
    assert len(words) > 340_000
    assert words.tag_names[words.tags[words.ids(["杭州"])[0]]] == "ns"
    assert not names
    assert [match.word for match in words.match("长江大桥")] == ["长江", "长江大桥", "大桥"]


def test_a_limit_keeps_jiebas_most_frequent_words():
    lexicon = build([{"path": "jieba", "limit": 100}])
    assert len(lexicon) == 100
    assert "中国" in lexicon


def test_no_sources_give_an_empty_lexicon():
    assert build([]).match("杭州") == []


def test_a_missing_file_is_named():
    with pytest.raises(InputError, match=r"my/words.txt: there is no such file"):
        build(["my/words.txt"])
