import pickle

import pytest

from latticener import InputError
from latticener.integrations import cells
from latticener.integrations.cells import CellTagger, check_columns


def test_a_worker_opens_its_model_once_and_keeps_null_cells(tagger, monkeypatch):
    tagger.add_words("云学堂", "ORG")
    text, sent = "他在云学堂工作。", pickle.dumps(CellTagger(tagger, 0))
    tasks, opened, loads = [pickle.loads(sent), pickle.loads(sent)], [], pickle.loads
    monkeypatch.setattr(cells.pickle, "loads", lambda data: opened.append(1) or loads(data))

    expected = [None, [entity.to_json() for entity in tagger.predict(text)], []]
    assert [task([None, text, ""]) for task in tasks] == [expected, expected]
    assert len(opened) == 1


def test_faults_show_before_the_job(toy_model):
    with pytest.raises(InputError, match="threshold"):
        CellTagger(toy_model, 2)
    with pytest.raises(InputError, match="Name one of id, body"):
        check_columns(["id", "body"], "text", "entities")
    with pytest.raises(InputError, match="already"):
        check_columns(["text", "entities"], "text", "entities")
