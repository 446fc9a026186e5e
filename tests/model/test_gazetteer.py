import pytest

import latticener
from tests import toy

NAMES = {"360": "ORG", "AI": "ORG", "301医院": "ORG", "火星城": "LOC"}
TEXT = "123，3600，said，304医院，３６０和AI在火星城的301医院"


def listing(folder, names):
    config = toy.config(folder)
    lines = "".join(f"{name}\t{label}\n" for name, label in names.items())
    (folder / "names.txt").write_text(lines, encoding="utf-8")
    config["lexicon"]["sources"].append(str(folder / "names.txt"))
    return config, latticener.train(config)


@pytest.fixture(scope="module")
def listed(tmp_path_factory):
    config, _ = listing(tmp_path_factory.mktemp("listed"), NAMES)
    return latticener.load(config["output"])


def test_a_listed_name_matches_where_an_added_one_does(listed, tagger):
    tagger.add_words(NAMES)
    for own in listed, tagger:
        assert [word.word for word in own.explain(TEXT).words] == [
            "３６０",
            "AI",
            "火星城",
            "301医院",
        ]
    assert [*map(list, listed.model.collate([TEXT]).names)] == [
        *map(list, tagger.model.collate([TEXT]).names)
    ]


def test_a_listed_name_that_training_never_saw_is_found(listed, tagger):
    text = "今天天气很好，我们去火星城散步。"
    assert [entity.span for entity in listed.predict(text)] == [(10, 13, "LOC")]
    assert [entity.span for entity in tagger.predict(text)] != [(10, 13, "LOC")]


def test_training_learns_to_distrust_a_list_that_misleads(tmp_path):
    wrong = dict.fromkeys(["天气", "公园", "昨天", "工作", *toy.PLACES], "ORG")
    assert listing(tmp_path, wrong)[1]["test"]["f1"] > 0.95
