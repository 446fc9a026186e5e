import json
import shutil
from pathlib import Path

import pytest

from latticener.cli import main


@pytest.fixture
def evaluate(capsys, tmp_path, monkeypatch, toy_folder, toy_model):
    monkeypatch.chdir(tmp_path)
    shutil.copy(toy_folder / "test.jsonl", "test.jsonl")

    def evaluate(*arguments, model=toy_model, data="test.jsonl", status=0):
        assert main(["evaluate", str(model), data, *arguments]) == status
        return capsys.readouterr()

    return evaluate


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_json_is_the_runs_own_score_with_or_without_a_report(evaluate, toy_folder):
    expected = json.loads((toy_folder / "run/metrics.json").read_text())["test"]
    plain = evaluate("--json")

    assert json.loads(plain.out) == expected
    assert not plain.err
    for _ in range(2):  # The second report replaces the first.
        assert evaluate("--json", "--report", "report").out == plain.out
    assert f"{100 * expected['f1']:.2f}" in Path("report").read_text(encoding="utf-8")
    assert files().keys() == {Path("report"), Path("test.jsonl")}


def test_types_that_the_model_lacks_get_a_warning(evaluate):
    warning = evaluate("--labels", "LOC=地点").err
    assert "types that the model lacks" in warning
    assert "--labels 地点=TYPE" in warning


@pytest.mark.parametrize(
    ("report", "cause"),
    [
        ("test.jsonl", "one of the inputs"),
        ("link.html", "one of the inputs"),
        ("words.txt", "one of the inputs"),
        ("notes.txt", "not a web page"),
        ("no/report.html", "no folder"),
        ("notes.txt/report.html", "no folder"),
        (".", "names a folder"),
        ("", "names a folder"),
        ("new/", "names a folder"),
        ("-", "standard output"),
        pytest.param("x" * 250, "cannot be written", id="too long for a draft"),
        pytest.param("x" * 300, "cannot be written", id="too long"),
    ],
)
def test_a_bad_report_path_is_refused_before_the_model_is_opened(evaluate, report, cause):
    Path("link.html").symlink_to("test.jsonl")
    Path("words.txt").write_text("words")
    Path("notes.txt").write_text("notes")
    before = files()

    refusal = evaluate("--words", "words.txt", "--report", report, model="absent", status=2).err

    assert cause in refusal
    assert files() == before


def test_a_failure_leaves_the_old_report(evaluate):
    Path("report.html").write_text("old")
    before = files()
    evaluate("--report", "report.html", data="absent.jsonl", status=2)
    assert files() == before
