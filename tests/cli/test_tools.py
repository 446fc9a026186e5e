"""Out to the annotation tools, and back from what they would export."""

import json
from xml.etree import ElementTree

import pytest

import latticener
from latticener import Document, Entity
from tests import toy

TEXT = "😀👨‍👩‍👧\r\n张伟在𠮷州\u2028"
ENTITIES = Entity(8, 10, "PER", "张伟"), Entity(11, 13, "LOC", "𠮷州")
METAS = [{"id": 7, "label": "news", "year": 2020}, {"id": 8, "text": "a", "tags": ["b"]}]


@pytest.fixture
def gold(tmp_path):
    documents = [Document(TEXT, ENTITIES, meta=METAS[0]), Document("好", meta=METAS[1])]
    return toy.write(tmp_path / "gold.jsonl", documents)


def test_doccano_gets_its_own_offsets_and_the_export_reads_back(run, gold, tmp_path, caplog):
    records = list(map(json.loads, run("convert", gold, "--to", "doccano").out.splitlines()))

    assert records[0]["label"] == [[12, 14, "PER"], [15, 18, "LOC"]]
    assert records[0].keys() == records[1].keys()
    assert [record["id"] for record in records] == [7, 8]
    export = tmp_path / "admin.jsonl"
    export.write_text("".join(json.dumps(own | {"Comments": []}) + "\n" for own in records))
    back = latticener.read(export)
    assert back == latticener.read(gold)
    assert [document.meta for document in back] == [{"Comments": []} | meta for meta in METAS]
    assert not caplog.text


def through_doccano(record):
    """As doccano 1.8.4 imports a row and exports it for sequence labelling."""

    def parse(cls, example_uuid, filename, upload_name, text="", **meta):
        return {"id": 1, "data": text, **meta}

    row = {"example_uuid": "", "filename": "", "upload_name": "", **record}
    row.pop("#line_number", None)
    spans = row.pop("label")
    exported = parse(None, **row) | {"entities": spans, "Comments": []}
    return {{"data": "text", "entities": "label"}.get(k, k): v for k, v in exported.items()}


@pytest.mark.parametrize(
    "meta",
    [
        dict.fromkeys(["data", "cls", "#line_number", "filename", "entities", "content"], "甲"),
        {"answer": "reject", "annotation_id": 1, "annotator": 2, "offsets": "utf-16"},
        {"spans": "[[0, 1, 2]]", "tags": "O", "found": [{"start": 0, "labels": ["X"]}]},
    ],
)
def test_fields_of_any_name_come_back_from_doccano(run, tmp_path, meta):
    gold = toy.write(tmp_path / "gold.jsonl", [Document("好", meta=meta)])
    export = tmp_path / "admin.jsonl"
    record = json.loads(run("convert", gold, "--to", "doccano").out)
    export.write_text(json.dumps(through_doccano(record)))
    [back] = latticener.read(export)
    assert (back, back.meta) == (Document("好"), {"id": 1, "Comments": []} | meta)


def test_label_studio_gets_predictions_and_the_export_reads_back(run, gold, tmp_path):
    tasks = json.loads(run("convert", gold, "--to", "label-studio").out)

    values = [result["value"] for result in tasks[0]["predictions"][0]["result"]]
    assert [TEXT[value["start"] : value["end"]] for value in values] == ["张伟", "𠮷州"]
    export = tmp_path / "export.json"
    accepted = [own | {"id": 1, "meta": {}, "annotations": own["predictions"]} for own in tasks]
    export.write_text(json.dumps(accepted))
    back = latticener.read(export)
    assert back == latticener.read(gold)
    assert [document.meta for document in back] == METAS


@pytest.mark.parametrize("form", ["jsonl", "doccano", "label-studio"])
def test_partial_and_labelled_come_back(run, tmp_path, form):
    documents = [
        Document(TEXT, ENTITIES, meta={"labelled": True}),
        Document("甲", partial=True),
        Document("乙", meta={"id": 3}, partial=True, labelled=("PRODUCT", "LOC")),
    ]
    written = run("convert", toy.write(tmp_path / "a.jsonl", documents), "--to", form).out
    if form == "doccano":  # It fails on a field that only some records have.
        assert len({tuple(json.loads(line)) for line in written.splitlines()}) == 1
    export = tmp_path / "export"
    export.write_text(written.replace('"predictions"', '"annotations"'), encoding="utf-8")
    back = latticener.read(export)
    assert back == documents
    assert [own.meta for own in back] == [own.meta for own in documents]


def test_the_labelling_config_fits_the_predictions(run, toy_model, tmp_path):
    view = ElementTree.fromstring(run("label-config", toy_model).out)
    [task] = json.loads(run("predict", toy_model, "--text=杭州欢迎你", "--to=label-studio").out)
    [result] = task["predictions"][0]["result"]

    assert [label.get("value") for label in view.iter("Label")] == ["LOC", "ORG", "PER"]
    assert view.find("Labels").attrib == {"name": result["from_name"], "toName": result["to_name"]}
    assert task["data"][view.find("Text").get("value")[1:]] == "杭州欢迎你"
    assert 0 < result["score"] == task["predictions"][0]["score"] <= 1
    (tmp_path / "empty.txt").touch()
    assert json.loads(run("predict", toy_model, "empty.txt", "--to=label-studio").out) == []
