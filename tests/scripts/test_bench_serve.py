import pytest

from latticener.document import Entity
from scripts import bench_serve
from tests import toy
from tests.serve.requirements import require

pytestmark = pytest.mark.slow


def test_a_real_server_answers_64_clients_as_predict_does(toy_model, tmp_path, capsys):
    require("fastapi", "uvicorn")
    texts = tmp_path / "texts.txt"
    texts.write_text("\n".join(d.text for d in toy.sentences(50, seed=0)), encoding="utf-8")

    assert (
        bench_serve.main([str(toy_model), str(texts), "--seconds", "0.5", "--device", "cpu"]) == 0
    )
    assert "every answer equals predict's" in capsys.readouterr().out


def test_a_different_answer_is_noticed():
    entity = Entity(0, 2, "LOC", "杭州", 0.9)
    case = bench_serve.Case("杭州", b"", [entity])

    def agrees(**changes):
        return bench_serve.agrees({"text": "杭州", "entities": [entity.to_json() | changes]}, case)

    assert [agrees(), agrees(label="PER"), agrees(score=0.8)] == [True, False, False]
