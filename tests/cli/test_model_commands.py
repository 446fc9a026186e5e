import io
import json
import statistics
import subprocess
import sys

import pytest

from latticener.cli import main
from tests import toy


@pytest.fixture
def run(capsys):
    def call(*arguments, status=0):
        assert main(list(map(str, arguments))) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return call


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def test_evaluate_repeats_the_runs_own_scores(run, toy_folder, toy_model):
    scores = json.loads(run("evaluate", toy_model, toy_folder / "test.jsonl", "--json"))
    assert scores == json.loads((toy_folder / "run/metrics.json").read_text("utf-8"))["test"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030"])
def test_predict_answers_every_line_in_order(run, toy_model, tmp_path, encoding):
    lines = ["", "张伟在北京工作。", " ", "a\u2028b😀", "上海欢迎你"]
    (tmp_path / "text").write_bytes("\r\n".join(lines).encode(encoding))
    output = records(run("predict", toy_model, tmp_path / "text", "--encoding", encoding))
    assert [record["text"] for record in output] == lines
    entity = output[1]["entities"][1]
    assert entity == {
        "start": 3,
        "end": 5,
        "label": "LOC",
        "text": "北京",
        "score": entity["score"],
    }


def test_predict_reads_standard_input_and_writes_columns(run, toy_model, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("上海欢迎你\n".encode())))
    output = run("predict", toy_model, "--to", "conll")
    assert output == "上\tB-LOC\n海\tI-LOC\n欢\tO\n迎\tO\n你\tO\n\n"


def test_predict_takes_words_and_gives_the_n_best(run, toy_model, tmp_path):
    (tmp_path / "words.csv").write_text("\ufeff名称,类型\r\nQH云学堂,org\r\n", encoding="utf-8")
    options = "--text", "张伟毕业于QH云学堂。", "--words", tmp_path / "words.csv", "--n-best", 2
    [record] = records(run("predict", toy_model, *options))
    assert record["entities"][-1]["text"] == "QH云学堂"
    assert len(record["taggings"]) == 2


@pytest.mark.slow
def test_init_prints_a_config_that_trains(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    toy.write(tmp_path / "export.jsonl", toy.sentences(60, 0))
    (tmp_path / "mine.yaml").write_text(run("init", "export.jsonl"), encoding="utf-8")
    assert "F1" in run("train", "mine.yaml", "train.epochs=2", "output=out")
    assert "--resume" in run("train", "mine.yaml", "output=out", status=2)
    assert records(run("predict", "out/model", "--text", "北京"))[0]["text"] == "北京"


def test_seeds_report_their_mean_and_deviation(run, tmp_path):
    (tmp_path / "toy.yaml").write_text(json.dumps(toy.config(tmp_path)))
    output = run("train", tmp_path / "toy.yaml", "--seeds", "4,5", "train.epochs=1")
    runs = [json.loads((tmp_path / f"run/seed-{n}/metrics.json").read_text()) for n in (4, 5)]
    f1 = [100 * metrics["test"]["f1"] for metrics in runs]
    assert f"{statistics.mean(f1):.2f} ± {statistics.stdev(f1):.2f}" in output


def test_faults_exit_with_status_2(run, toy_model):
    assert "no such folder" in run("predict", "nowhere", "--text", "北京", status=2)
    assert "no device 'tpu'" in run(
        "predict", toy_model, "--text", "北", "--device", "tpu", status=2
    )


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "latticener", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "latticener.cli" in imported
    assert not imported & {"torch", "numba"}
