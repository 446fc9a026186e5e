import pickle
from datetime import date
from types import SimpleNamespace

import pytest

import latticener
from latticener import InputError
from latticener.integrations import cells
from latticener.integrations.cells import CellTagger, check_columns


def test_a_worker_opens_its_model_once_and_keeps_null_cells(tagger, monkeypatch):
    tagger.add_words("云学堂", "ORG")
    text, sent = "他在云学堂工作。", pickle.dumps(CellTagger(tagger, 0))
    tasks, opened, loads = [pickle.loads(sent), pickle.loads(sent)], [], pickle.loads
    expected = [None, [entity.to_json() for entity in tagger.predict(text)], []]
    counting = SimpleNamespace(loads=lambda data: opened.append(1) or loads(data))
    monkeypatch.setattr(cells, "pickle", counting)

    assert [task([None, text, ""]) for task in tasks] == [expected, expected]
    assert len(opened) == 1


@pytest.mark.slow
def test_the_general_model_arrives_small_and_whole():
    tagger = latticener.load(device="cpu")
    tagger.add_pattern(r"DD\d+", "ORDER")
    tagger.ignore_words("张伟")
    sent = pickle.dumps(CellTagger(tagger, 0, ["PER", "DATE", "ORDER"], date(2024, 3, 5)))

    [found] = pickle.loads(sent)(["张伟昨天在杭州下了订单DD12。"])

    assert [(own["text"], own.get("value")) for own in found] == [
        ("昨天", "2024-03-04"),
        ("DD12", None),
    ]
    assert len(sent) < 1_000_000


def test_faults_show_before_the_job(toy_model):
    with pytest.raises(InputError, match="threshold"):
        CellTagger(toy_model, 2)
    with pytest.raises(InputError, match="Name one of id, body"):
        check_columns(["id", "body"], "text", "entities")
    with pytest.raises(InputError, match="already"):
        check_columns(["text", "entities"], "text", "entities")
