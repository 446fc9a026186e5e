import json

import pytest

from tests.data.helpers import HANGZHOU, document, jsonl

TEXT = "我在杭州"
RECORD = HANGZHOU.to_json()


def spans(*entities, text=TEXT):
    return jsonl({"text": text, "entities": list(entities)})


@pytest.mark.parametrize(
    "record",
    [
        {"Text": TEXT, "Entities": [{"Start": "2", "End": 4.0, "Label": " LOC "}]},
        {
            "text": TEXT,
            "entities": [{"start_idx": 2, "end_idx": 3, "type": "LOC", "entity": "杭州"}],
        },
        {"originalText": TEXT, "entities": [{"start_pos": 2, "end_pos": 4, "label_type": "LOC"}]},
        {"data": TEXT, "labels": [[2, 4, "LOC"], [2, 4, "LOC"]], "Comments": ["ok"]},
        {"text": TEXT, "label": ["news"], "entities": [[2, 4, "LOC"]]},
        {"text": TEXT, "entities": [{"start_offset": 2, "end_offset": 4, "label": "LOC"}]},
        [TEXT, {"entities": [[2, 4, "LOC"]]}],
        {"version": 2, "examples": [RECORD]},
        {"tokens": ["我", "在", "杭州"], "ner_tags": ["O", "O", "S-LOC"]},
        {"tokens": ["我0", "在0", "杭0", "州1"], "ner_tags": ["O", "O", "B-LOC", "I-LOC"]},
        {"text": TEXT, "labels": ["O", "O", "B-LOC", "I-LOC"]},
    ],
)
def test_shapes_that_need_no_option(read, record):
    source = read(jsonl(record))
    assert (source.documents, source.flaws) == ([HANGZHOU], [])


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (json.dumps([RECORD] * 2), [1, 1]),
        (json.dumps([RECORD] * 2, indent=1), [2, 13]),
        (json.dumps(RECORD, indent=1) * 2, [1, 11]),
        (f"// exported\r\n\r\n{json.dumps(RECORD)},\r\n\ufeff{json.dumps(RECORD)}", [3, 4]),
    ],
)
def test_records_keep_their_lines_however_they_are_laid_out(read, content, lines):
    documents = read(content).documents
    assert documents == [HANGZHOU] * 2
    assert [one.line for one in documents] == lines


def test_the_user_names_keys_and_the_convention(read, refusal):
    content = jsonl({"body": TEXT, "found": [{"a": 2, "z": 3, "entity": "LOC"}]})
    assert "--keys text=KEY (data.keys" in str(refusal(content))
    keys = {"text": "body", "entities": "found", "start": "a", "end": "z", "label": "entity"}
    assert read(content, keys=keys, inclusive_end=True).documents == [HANGZHOU]
    assert read(jsonl(RECORD), keys=keys, inclusive_end=True).documents == [HANGZHOU]


def test_renamed_keys_with_nothing_to_check_the_end_by_get_a_warning(read):
    content = spans({"start_idx": 2, "end_idx": 3, "type": "LOC"})
    assert "'杭州', give --inclusive-end" in read(content).flaws[0].message
    assert read(content, inclusive_end=False).flaws == []


def test_one_wrong_end_does_not_change_the_convention(refusal):
    wrong = spans({"start": 2, "end": 3, "label": "LOC", "text": "杭州"})
    assert "line 3: the LOC span from 2 to 3 covers '杭'" in str(refusal(jsonl(RECORD) * 2 + wrong))


def test_utf16_offsets_with_nothing_to_check_them_by(read):
    content = spans([2, 4, "LOC"], text="😀杭州好")
    assert "--offsets" in read(content).flaws[0].message
    for offsets, surface in ("utf-16", "杭州"), ("code-points", "州好"):
        source = read(content, offsets=offsets)
        assert (source.documents[0].entities[0].text, source.flaws) == (surface, [])


def test_half_an_emoji_is_replaced(read):
    source = read('{"text": "\\ud83d杭州", "label": {"LOC": {"杭州": [[1, 2]]}}}')
    assert source.documents == [document("\ufffd杭州", (1, 3, "LOC"))]
    assert "U+FFFD" in source.flaws[0].message


def test_integer_tags_need_their_names(read, refusal):
    content = jsonl({"tokens": list(TEXT), "ner_tags": [2, 2, 0, 1]})
    assert "--tag-names" in str(refusal(content))
    assert read(content, tag_names=["B-LOC", "I-LOC", "O"]).documents == [HANGZHOU]


def test_types_are_renamed_dropped_and_spelt_one_way(read):
    content = spans([0, 1, "X"], [1, 2, "ns"], [2, 4, "NS"])
    assert read(content, labels={"X": None, "NS": "LOC"}).documents == [
        document(TEXT, (1, 2, "LOC"), (2, 4, "LOC"))
    ]
    assert read(content, labels={"ns": "ns"}).documents[0].entities[1].label == "ns"


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (spans([2, 2, "LOC"]), 1, "--inclusive-end"),
        (spans([2, 4, "LOC"], text="😀杭州"), 1, "--offsets utf-16"),
        (spans([-1, 2, "LOC"]), 1, "before the text"),
        (spans([3, 1, "LOC"]), 1, "backwards"),
        (spans([1.5, 2, "LOC"]), 1, "whole number"),
        (spans([True, 2, "LOC"]), 1, "whole number"),
        (spans([1, 2, ""]), 1, "not an entity type"),
        (spans("杭州"), 1, "not a span"),
        (spans({"start": 1, "end": 2}), 1, "--keys label=KEY"),
        (jsonl({"text": TEXT}), 1, "--keys entities=KEY"),
        (jsonl(RECORD, {"text": TEXT, "entites": [[2, 4, "LOC"]]}), 2, "--keys entities=KEY"),
        (jsonl({"text": TEXT, "label": {"LOC": {"杭州": [2, 3]}}}), 1, "CLUENER"),
        (jsonl({"tokens": ["a", "b"], "ner_tags": ["O"]}), 1, "2 tokens and 1 tags"),
        (jsonl(RECORD, 7), 2, "not a JSON object"),
        (jsonl(RECORD) + '{"text": "a"\n' + jsonl(RECORD), 2, "not valid JSON"),
        ("{'text': 'a'}", 1, "not valid JSON"),
        ("[" + jsonl(RECORD), None, "no closing ]"),
        pytest.param('{"text": ' + "[" * 200_000, 1, "nested", id="deep"),
        pytest.param('{"text": ' + "9" * 5000 + "}", 1, "digits", id="long-number"),
    ],
)
def test_a_faulty_record_is_refused_with_its_line(refusal, content, line, cause):
    error = refusal(content)
    assert error.line == line
    assert cause in str(error)


@pytest.mark.parametrize(
    "record",
    [
        RECORD,
        {"text": TEXT, "label": {"LOC": {"杭州": [[2, 3]]}}},
        {"tokens": ["我", "在", "杭州"], "ner_tags": ["O", "O", "S-LOC"]},
        {"text": TEXT, "label": [{"start": 2, "end": 4, "labels": ["LOC"]}]},
    ],
    ids=["spans", "cluener", "tokens", "label-studio"],
)
@pytest.mark.parametrize(
    ("fields", "partial", "labelled", "meta"),
    [
        ({"labelled": ["PRODUCT"]}, True, ("PRODUCT",), {}),
        ({"labelled": []}, True, (), {}),
        ({"partial": True}, True, (), {}),
        ({"labelled": True}, False, (), {"labelled": True}),
        ({"meta": {"partial": "yes"}}, False, (), {"partial": "yes"}),
    ],
)
def test_a_record_says_for_which_types_it_is_complete(
    read, record, fields, partial, labelled, meta
):
    [found] = read(jsonl(fields | record)).documents
    assert found.entities == HANGZHOU.entities
    assert (found.partial, found.labelled, found.meta) == (partial, labelled, meta)


def test_labelled_is_not_taken_for_the_entities(read):
    source = read(jsonl(RECORD, {"text": TEXT, "labelled": ["PRODUCT"]}))
    assert source.documents == [HANGZHOU]
    assert "never labelled" in source.flaws[0].message


def test_a_date_under_data_is_not_the_text(read):
    record = {"data": "2024-01-02", "content": TEXT, "entities": [[2, 4, "LOC"]]}
    assert read(jsonl(record)).documents == [HANGZHOU]


def test_a_listed_span_with_two_possible_types_is_refused(refusal):
    assert "may be '杭洲' or '地名'" in str(refusal(spans([2, 4, "杭洲", "地名"])))


def test_a_prediction_keeps_its_value(read):
    entity = {
        "start": 0,
        "end": 2,
        "label": "PERCENT",
        "text": "三成",
        "score": 0.9,
        "value": "30%",
    }
    (own,) = read(jsonl({"text": "三成", "entities": [entity]})).documents
    assert own.entities[0].to_json() == entity
