"""convert, score, inspect and init, as a user runs them."""

import gzip
import json
import re
import shlex
from pathlib import Path
from typing import get_args

import pytest
import yaml

from latticener.cli import main
from latticener.config.data import Format, ReadOptions
from latticener.config.schema import Config
from tests.data.helpers import HANGZHOU, INPUTS, document, jsonl

EXPECTED = (INPUTS / "expected.jsonl").read_text(encoding="utf-8")
GOOD = sorted(path.name for path in INPUTS.iterdir() if not path.name.startswith(("bad", "needs")))
NESTED = document("杭州大学", (0, 2, "LOC"), (0, 4, "ORG"))


def without_meta(output):
    return re.sub(r', "meta": .*', "}", output)


def save(name, content):
    Path(name).write_text(content, encoding="utf-8")
    return name


@pytest.mark.parametrize("name", GOOD)
def test_every_format_converts_with_no_option(run, name):
    assert without_meta(run("convert", INPUTS / name, "--to", "jsonl").out) == EXPECTED


@pytest.mark.parametrize("name", [name for name in GOOD if name != "brat"])
def test_every_format_converts_as_windows_saves_it_and_gzipped(run, name):
    text = (INPUTS / name).read_text(encoding="utf-8-sig").replace("\n", "\r\n")
    Path("data").write_bytes(gzip.compress(f"\r\n{text}\r\n\r\n".encode("utf-8-sig")))
    assert without_meta(run("convert", "data").out) == EXPECTED


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("needs-gb18030.txt", "--encoding gb18030"),
        ("bad-missing-tag.txt", "line 2"),
        ("bad-offset.jsonl", "line 1: the LOC span from 2 to 9 runs past the end"),
    ],
)
def test_a_bad_file_prints_a_message_and_no_result(run, name, message):
    printed = run("convert", INPUTS / name, status=2)
    assert (printed.out, name in printed.err, message in printed.err) == ("", True, True)


def test_read_options_are_flags(run):
    flags = ["--encoding", "gb18030", "--format", "CoNLL", "--labels", "PER=人名,ORG=null"]
    first = run("convert", INPUTS / "needs-gb18030.txt", *flags).out.splitlines()[0]
    assert [entity["label"] for entity in json.loads(first)["entities"]] == ["人名"]
    assert "--format cannot be 'csv'" in run("convert", "x", "--format", "csv", status=2).err


def test_help_names_every_option_and_format(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "500")
    with pytest.raises(SystemExit):
        main(["convert", "--help"])
    shown = capsys.readouterr().out
    assert all(f"--{key.replace('_', '-')}" in shown for key in ReadOptions.model_fields)
    assert all(name in shown for name in get_args(Format))


def test_columns_warn_of_the_overlaps_that_they_cannot_hold(run):
    path = save("a", jsonl(NESTED.to_json()))
    printed = run("convert", path, "--to", "conll", "--scheme", "BMES")
    assert printed.out == "杭\tB-ORG\n州\tM-ORG\n大\tM-ORG\n学\tE-ORG\n\n"
    assert "overlapping entities left out: 1" in printed.err


def test_score_compares_files_of_different_formats(run):
    predicted = save("predicted", EXPECTED.replace("ORG", "LOC"))
    scores = json.loads(run("score", INPUTS / "bmes.txt", predicted, "--json").out)
    assert (scores["f1"], scores["labels"]["LOC"]["predicted"]) == (0.8, 3)
    assert "80.00" in run("score", INPUTS / "bmes.txt", predicted).out


def test_score_refuses_texts_that_differ(run):
    gold = INPUTS / "bmes.txt"
    assert "a, line 2" in run("score", gold, save("a", EXPECTED.replace("今", "明")), status=2).err
    assert "3 texts" in run("score", gold, save("a", EXPECTED * 2), status=2).err


def test_inspect_finds_each_kind_of_problem(run):
    save("train.txt", "我 O\n在 O\n杭 B-LOC\n州 I-LOC\n\n杭 I-PER\n州 I-PER\n")
    save("dev.jsonl", jsonl(NESTED.to_json(), HANGZHOU.to_json()))
    save("test.jsonl", jsonl({"text": "好"}))
    arguments = ["inspect", ".", "--lexicon", save("words.txt", "杭州\n")]
    report = json.loads(run(*arguments, "--json").out)
    assert report["files"][0] == {
        "path": "train.txt",
        "split": "train",
        "format": "conll",
        "scheme": "bio",
        "sentences": 2,
        "characters": 6,
        "lengths": {"min": 2, "median": 2, "max": 4},
        "entities": 2,
        "labels": {"LOC": 1, "PER": 1},
    }
    assert {problem["message"][:11]: problem["places"] for problem in report["problems"]} == {
        "broken tags": [{"path": "train.txt", "line": 6}],
        "the file ha": [{"path": "test.jsonl", "line": 1}],
        "entities ov": [{"path": "dev.jsonl", "line": 1}],
    }
    assert report["missing_from_train"] == ["ORG"]
    assert report["shared"][0]["places"] == [{"path": "dev.jsonl", "line": 2}]
    assert report["conflicts"][0]["labels"] == {"LOC": 3, "PER": 1}
    assert report["lexicon"]["share"] == 0.8
    shown = run(*arguments).out
    assert "train.txt, line 6" in shown
    assert shown.rstrip().endswith("latticener train config.yaml")


def test_inspect_ends_with_a_command_that_works(run):
    flags = ["--encoding", "gb18030", "--labels", "ORG=null", "--no-inclusive-end"]
    words = save("words.txt", "杭州\n")
    shown = run("inspect", INPUTS / "needs-gb18030.txt", *flags, "--lexicon", words).out
    command = re.search("config: latticener (.*)", shown)[1]
    assert not re.search("[&>']", command)  # PowerShell 5.1 and cmd read these differently.
    assert run(*shlex.split(command)).out == ""
    data = yaml.safe_load(Path("config.yaml").read_text(encoding="utf-8"))["data"]
    assert "there already" in run(*shlex.split(command), status=2).err
    assert (data["encoding"], data["labels"], data["inclusive_end"]) == (
        "gb18030",
        {"ORG": None},
        False,
    )


def test_init_finds_the_splits_and_prints_a_valid_config(run):
    Path("我的 data").mkdir()
    for name in "train #1.json", "train [2].json", "dev.json":
        save(f"我的 data/{name}", EXPECTED)
    save("我的 data/test.json", jsonl({"text": "好"}))
    printed = run("init", "我的 data")
    data = Config(**yaml.safe_load(printed.out)).data
    assert [path.name for path in data.train] == ["train #1.json", "train [2].json"]
    assert (data.dev, data.test) == ((Path("我的 data/dev.json"),), ())
    assert "test.json has no entities" in printed.err


def test_init_refuses_what_would_not_train(run):
    assert "no entities" in run("init", save("plain", "a O\n\nb O\n"), status=2).err
