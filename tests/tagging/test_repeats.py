"""A name that is found once is looked for throughout its text."""

from dataclasses import replace

import pytest

import latticener
from latticener import Entity, Lexicon, Tagger
from latticener.lexicon import Entry
from latticener.tagging.repeats import missed_repeats

STORY = (
    "记者昨天采访了村支书石满仓先生。\n天黑了，满院子都是人，石满仓里外忙个不停。\n问石满仓才知道。"
)


@pytest.fixture(scope="module")
def general():
    return latticener.load()


def once(tagger):
    return Tagger(replace(tagger.model, rules=replace(tagger.model.rules, repeats=False)))


def people(entities):
    return [entity for entity in entities if entity.label == "PER"]


def missed(text, *found):
    entities = [Entity(a, b, label, text[a:b], score) for a, b, label, score in found]
    lexicon = Lexicon([Entry("苹果", tag="n"), Entry("北京", tag="ns")])
    return [entity.span for entity in missed_repeats(text, entities, lexicon)]


@pytest.mark.parametrize(
    ("text", "found", "expected"),
    [
        ("北京，北京", [(0, 2, "LOC", 0.9)], [(3, 5, "LOC")]),
        ("北京，北\x1f京", [(0, 2, "LOC", 0.9)], [(3, 6, "LOC")]),
        ("北京，北京", [(0, 2, "LOC", 0.9), (3, 5, "PER", 0.4)], [(3, 5, "LOC")]),
        ("北京，北京", [(0, 2, "LOC", 0.9), (3, 5, "LOC", 0.4)], []),
        ("北京，北京", [(0, 2, "LOC", 0.4)], []),
        ("北京，北京大学", [(0, 2, "LOC", 0.9), (3, 7, "ORG", 0.9)], []),
        ("苹果，苹果", [(0, 2, "ORG", 0.9)], []),
        ("苹果" * 6, [(at, at + 2, "ORG", 0.9) for at in range(0, 10, 2)], [(10, 12, "ORG")]),
        ("三年，三年", [(0, 2, "DATE", 0.9)], []),
        ("王，王", [(0, 1, "PER", 0.9)], []),
        ("Ann, Anna, Ann", [(0, 3, "PER", 0.9)], [(11, 14, "PER")]),
    ],
)
def test_which_mentions_are_read_again(text, found, expected):
    assert missed(text, *found) == expected


def test_a_person_is_found_throughout_and_no_surer_than_at_first(general):
    before, after = people(once(general).predict(STORY)), people(general.predict(STORY))
    assert [entity.text for entity in after] == ["石满仓"] * 3
    assert [entity.text for entity in before] != ["石满仓"] * 3
    assert max(entity.score for entity in after) == max(entity.score for entity in before)


def test_every_way_to_ask_gives_the_same_entities(general):
    spans = [entity.span for entity in general.predict(STORY)]
    assert [entity.span for entity in general.n_best(STORY)[0].entities] == spans
    assert [entity.span for entity in general.explain(STORY).entities] == spans


def test_a_record_learns_nothing_from_its_batch(general):
    lines = STORY.split("\n")
    together = [[entity.span for entity in own] for own in general.predict(lines)]
    assert together == [[entity.span for entity in once(general).predict(own)] for own in lines]


@pytest.mark.parametrize(
    "text",
    [
        "歌手黎明昨天抵达香港。\n黎明前的黑暗最难熬。",
        "苹果公司发布了新手机，苹果的股价大涨。\n我每天吃一个苹果。",
    ],
)
def test_the_context_still_decides(general, text):
    found = general.predict(text, types=["PER", "ORG"])
    assert found
    assert all(entity.end <= text.index("\n") for entity in found)
