"""Entities with no offsets. The sentences are made up and model-labelled."""

import json
import sys

import pytest

from latticener.data.formats import names
from latticener.text import normalise
from latticener.text.variants import known_variants
from tests.data.helpers import HANGZHOU, document, jsonl

TEXT = "林禾从杭州到苏州，又回杭州"
MARKED = document(TEXT, (0, 2, "PER"), (3, 5, "LOC"), (6, 8, "LOC"), (11, 13, "LOC"))
PAIRS = [("林禾", "PER"), ("杭州", "LOC"), ("苏州", "LOC")]
BY_TYPE = {"PER": ["林禾"], "LOC": ["杭州", "苏州"], "ORG": []}


def objects(name, label, **more):
    return [{name: text, label: kind, **more} for text, kind in PAIRS]


@pytest.mark.parametrize(
    "entities",
    [
        objects("text", "label"),
        objects("name", "type", confidence=1),
        objects("entity", "entity_type"),
        objects("实体", "类型"),
        objects("text", "type", start=None, end=None),
        [{"type": label, "names": own} for label, own in BY_TYPE.items()],
        PAIRS,
        PAIRS * 2,
        [[label, name] for name, label in PAIRS],
        [[name, label, 0.9] for name, label in PAIRS],
        [{name: label} for name, label in PAIRS],
        [{label: name} for name, label in PAIRS],
        dict(PAIRS),
        {name: [label] for name, label in PAIRS},
        BY_TYPE,
        BY_TYPE | {"PER": "林禾", "ORG": None, "GPE": "无", "TIME": ["NAN"]},
        {label: [{"text": name} for name in own] for label, own in BY_TYPE.items()},
        json.dumps(PAIRS),
        f"```json\n{json.dumps({'entities': BY_TYPE}, indent=2)}\n```\n",
    ],
)
def test_every_mention_is_marked_whatever_the_shape(read, entities):
    source = read(jsonl({"text": TEXT, "entities": entities}, {"text": "好", "entities": {}}))
    assert (source.documents, source.flaws) == ([MARKED, document("好")], [])


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, **BY_TYPE},
        {"input": TEXT, "entity": objects("entity", "entity_type")},
        {"input": TEXT, "output": {"entities": BY_TYPE}},
        {"input": TEXT, "output": objects("text", "label")},
        {"instruction": "找出实体", "input": TEXT, "output": json.dumps(BY_TYPE)},
        {"tokens": list(TEXT), "entities": PAIRS},
    ],
)
def test_records_as_models_and_their_trainers_write_them(read, record):
    assert read(jsonl(record)).documents == [MARKED]


def test_a_type_may_be_called_what_a_key_is(read):
    entities = {"name": ["林禾"], "position": ["经理"], "type": []}
    assert read(jsonl({"text": "林禾经理", "entities": entities})).documents == [
        document("林禾经理", (0, 2, "name"), (2, 4, "position"))
    ]


def test_spans_may_stand_under_their_types(read):
    for span in [2, 4], {"text": "杭州", "start": 2, "end": 4, "probability": 0.9}:
        source = read(jsonl({"text": "我在杭州", "entities": {"LOC": [span]}}))
        assert source.documents == [HANGZHOU]


def test_the_longest_name_wins_and_what_is_left_out_is_said(read):
    names = {"LOC": ["浙江", "西湖"], "ORG": ["浙江大学"]}
    source = read(jsonl({"text": "浙江大学在浙江", "entities": names}))
    assert source.documents == [document("浙江大学在浙江", (0, 4, "ORG"), (5, 7, "LOC"))]
    assert [(flaw.line, "'西湖'" in flaw.message) for flaw in source.flaws] == [(1, True)]


@pytest.mark.parametrize(
    ("text", "name", "found"),
    [
        ("RAIN和AI和ai", "AI", [(5, 7)]),
        ("2023年3月", "3", [(5, 6)]),
        ("买了iPhone15", "iPhone", [(2, 8)]),
        ("青禾（ＨＫ）", "青禾(hk)", [(0, 6)]),
        ("😀\r\n杭州", " 杭州", [(3, 5)]),
    ],
)
def test_where_a_name_counts_as_mentioned(read, text, name, found):
    source = read(jsonl({"text": text, "entities": {"X": [name]}}), offsets="utf-16")
    assert source.documents == [document(text, *((*span, "X") for span in found))]


def test_a_type_that_stands_in_one_text_is_still_the_type(read):
    records = [("我在杭州", "杭州"), ("他去苏州", "苏州"), ("这座城市很美", "南京")]
    source = read(jsonl(*({"text": text, "entities": [[name, "城市"]]} for text, name in records)))
    assert [[e.text for e in own.entities] for own in source.documents] == [["杭州"], ["苏州"], []]


@pytest.mark.parametrize(
    ("entities", "cause"),
    [
        ({"PER": ["杭州"], "LOC": ["杭州"]}, "several types: PER, LOC"),
        ([["杭州", "苏州"]], "the type may be '杭州' or '苏州'"),
        ([{"text": "杭州", "label": "LOC", "from": 3, "to": 5}], "--keys start=KEY"),
        ([{"text": "杭州", "kind": "LOC"}], "--keys label=KEY"),
        ([{"thing": "杭州", "type": "LOC"}], "--keys surface=KEY"),
        ([["林禾", "PER"], [3, 5, "LOC"]], "only some"),
    ],
)
def test_a_doubt_is_refused(refusal, entities, cause):
    assert cause in str(refusal(jsonl({"text": TEXT, "entities": entities})))


@pytest.mark.parametrize(
    "wrong", [{"start": 0, "end": 2, "text": "杭州", "label": "LOC"}, [0, 2, "杭州", "LOC"]]
)
def test_offsets_that_a_model_made_up_can_be_ignored(read, refusal, wrong):
    content = jsonl({"text": "我在杭州", "entities": [wrong]})
    assert "--offsets ignore" in str(refusal(content))
    assert read(content, offsets="ignore").documents == [HANGZHOU]


def test_a_cell_of_a_table_may_hold_the_names(read):
    cell = json.dumps(BY_TYPE).replace('"', '""')
    assert read(f'text,entities\n{TEXT},"{cell}"\n好,{{}}\n').documents == [MARKED, document("好")]


def test_names_are_found_in_any_case_without_opencc(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "opencc", None)
    monkeypatch.setattr(names, "_normaliser", names._normaliser.__wrapped__)
    monkeypatch.setattr(normalise, "known_variants", known_variants.__wrapped__)
    source = read(jsonl({"text": "他在IBM工作", "entities": {"ORG": ["ibm"]}}))
    assert source.documents == [document("他在IBM工作", (2, 5, "ORG"))]
