"""Spans that count tokens, and UIE's prompts. The sentences are made up and model-labelled."""

import pytest

from tests.data.helpers import HANGZHOU, document, jsonl

TOKENS = ["我", "在", "杭州"]


@pytest.mark.parametrize(
    "record",
    [
        {"tokenized_text": TOKENS, "ner": [[2, 2, "LOC"]]},
        {"tokenized_text": list("我在杭州"), "ner": [[2, 3, "LOC"]], "text": "我在杭州"},
        {"sentence": list("我在杭州"), "ner": [{"index": [2, 3], "type": "LOC"}], "word": [[0]]},
        {"tokens": TOKENS, "entities": [{"start": 2, "end": 3, "type": "LOC"}]},
        {"tokens": TOKENS, "entities": [[2, 3, "LOC"]]},
        {"sentence": TOKENS, "ner": [{"index": ["2"], "type": "LOC"}]},
        {"text": "我在杭州", "tokens": TOKENS, "entities": [[2, 3, "杭州", "LOC"]]},
        {"text": "我在杭州", "tokens": TOKENS, "entities": [[2, 2, "杭州", "LOC"]]},
        {"text": "我在杭州", "tokens": TOKENS, "entities": [[2, 4, "LOC"]]},
        {"text": "我在杭州", "tokens": list("我在杭州"), "label": [[2, 4, "LOC"]]},
    ],
)
def test_what_decides_how_offsets_count(read, record):
    source = read(jsonl(record))
    assert (source.documents, source.flaws) == ([HANGZHOU], [])


def test_where_both_readings_fit_the_user_is_asked(read, refusal):
    tokens = ["[CLS]", "new", "yo", "##rk", "很大"]
    span = {"start": 1, "end": 4, "label": "LOC"}
    content = jsonl({"text": "New York很大", "tokens": tokens, "entities": [span]})
    assert "'ew ' if its offsets count characters, and 'New York' if" in str(refusal(content))
    assert read(content, offsets="tokens").documents[0].entities[0].text == "New York"
    assert read(content, offsets="code-points").documents[0].entities[0].text == "ew "


def test_one_bad_span_does_not_make_characters_of_tokens(refusal):
    def record(end):
        return {"text": "我在杭州", "tokens": TOKENS, "entities": [[2, end, "LOC"]]}

    assert "line 4: the LOC span from 2 to 4 does not lie on the record's 3 tokens" in str(
        refusal(jsonl(*map(record, [3, 3, 3, 4])))
    )


def test_an_end_in_tokens_that_nothing_settles_is_asked_for(read, refusal):
    content = jsonl({"tokens": list("我在杭州"), "ner": [[2, 3, "LOC"]]})
    assert "may be '杭' or '杭州'" in str(refusal(content))
    assert read(content, inclusive_end=True).documents == [HANGZHOU]


def test_a_gap_in_a_list_of_indices_is_said(read):
    source = read(jsonl({"sentence": list("左侧手臂"), "ner": [{"index": [0, 2], "type": "X"}]}))
    assert source.documents == [document("左侧手臂", (0, 3, "X"))]
    assert "discontinuous" in source.flaws[0].message


def test_uies_prompts_for_classes_and_relations_are_no_types(read):
    def asked(prompt, text, start):
        found = {"text": text, "start": start, "end": start + len(text)}
        return {"content": "林禾在杭州", "result_list": [found], "prompt": prompt}

    other = {"content": "好", "result_list": [], "prompt": "目的地"}
    records = (
        asked("林禾的住址", "杭州", 3),
        asked("目的地", "杭州", 3),
        other,
        asked("人", "林禾", 0),
    )
    source = read(jsonl(*records, asked("情感倾向[正向,负向]", "正向", -7)))
    assert source.documents == [
        document("林禾在杭州", (0, 2, "人"), (3, 5, "目的地")),
        document("好"),
    ]
    assert sorted(flaw.line for flaw in source.flaws) == [1, 5]
