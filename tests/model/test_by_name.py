import pickle
import shutil

import pytest

import latticener
from latticener.model import by_name

pytestmark = pytest.mark.slow

TEXT = "张伟在杭州的云学堂工作。"


def test_the_general_model_travels_by_name_with_its_changes(toy_model, tmp_path, monkeypatch):
    tagger = latticener.load(device="cpu").only(["PER", "WORK"])
    tagger.add_words("云学堂", "WORK", force=True)
    sent = pickle.dumps(tagger)
    monkeypatch.chdir(tmp_path)
    shutil.copytree(toy_model, "general")  # Which `load` would take for it

    arrived = pickle.loads(sent)

    assert [entity.text for entity in arrived.predict(TEXT)] == ["张伟", "云学堂"]
    assert arrived.predict(TEXT) == tagger.predict(TEXT)
    assert max(len(sent), len(pickle.dumps(arrived))) < 1_000_000
    monkeypatch.setattr(by_name, "SHIPPED", tmp_path)
    with pytest.raises(latticener.InputError, match="another general model"):
        pickle.loads(sent)
