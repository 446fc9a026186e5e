import json

from tests.data.helpers import HANGZHOU, document

REGION = {"start": 2, "end": 4, "text": "杭州", "labels": ["LOC"]}


def annotation(*values, **fields):
    return {"result": [{"to_name": "text", "value": value} for value in values], **fields}


def task(*annotations, **fields):
    return {"data": {"text": "我在杭州"}, "annotations": annotations, **fields}


def test_only_submitted_annotations_are_gold(read):
    tasks = [
        task(annotation(REGION, {"choices": ["news"]}), annotation(was_cancelled=True)),
        task(predictions=[annotation(REGION)]),
        task(annotation(REGION, was_cancelled=True)),
    ]
    source = read(json.dumps(tasks))
    assert source.documents == [HANGZHOU]
    assert len(source.flaws) == 2


def test_an_export_with_no_gold_is_refused(refusal):
    assert "not gold" in str(refusal(json.dumps([task(predictions=[annotation(REGION)])])))


def test_ground_truth_wins_and_then_the_newest(read):
    truth = read(json.dumps([task(annotation(REGION, ground_truth=True), annotation())]))
    assert (truth.documents, truth.flaws) == ([HANGZHOU], [])
    rivals = annotation(REGION, created_at="2024-02-01"), annotation(created_at="2024-01-01")
    newest = read(json.dumps([task(*rivals)]))
    assert newest.documents == [HANGZHOU]
    assert "disagree" in newest.flaws[0].message


def test_json_min_with_its_own_names(read):
    row = {"review": "我在杭州", "annotator": "a@example.com"}
    rows = [
        {**row, "id": 1, "annotation_id": 2, "created_at": "2024-02-01", "ner": [REGION]},
        {**row, "id": 1, "annotation_id": 1, "created_at": "2024-01-01"},
        {**row, "id": 2, "annotation_id": 3},
        {**row, "id": 3, "annotation_id": None},
    ]
    assert read(json.dumps(rows)).documents == [HANGZHOU, document("我在杭州")]


def test_each_task_may_count_in_its_own_way(read):
    texts = {"😀杭州": 2, "😁杭州": 1}
    tasks = [
        task(annotation({**REGION, "start": start, "end": start + 2}), data={"text": text})
        for text, start in texts.items()
    ]
    assert read(json.dumps(tasks)).documents == [document(text, (1, 3, "LOC")) for text in texts]
