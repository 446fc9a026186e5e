"""`--output` never costs a file, and its name chooses its form."""

import csv
import gzip
import json
import os
import py_compile
import shutil
import stat
import sys
from pathlib import Path

import openpyxl
import pytest
from python_calamine import CalamineWorkbook

import latticener
from latticener import InputError
from latticener.files import sheets
from tests.data.helpers import jsonl

TEXT = "张伟在北京工作。"
RECORD = {"text": TEXT, "entities": [{"start": 0, "end": 2, "label": "PER", "text": "张伟"}]}


@pytest.fixture(autouse=True)
def inputs(run, toy_model, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    shutil.copytree(toy_model, "model")
    for name, text in {
        "in/a.txt": TEXT,
        "a.jsonl": jsonl(RECORD),
        "words.txt": "青禾云\tORG",
        "brat/b.txt": TEXT,
        "brat/b.ann": "T1\tPER 0 2\t张伟\n",
        "far/c.txt": TEXT,
        "never_replaced.py": "",
        "mine.yaml": "data: {train: a.jsonl}\noutput: run\n",
    }.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
    py_compile.compile("never_replaced.py")
    Path("link.txt").symlink_to("in/a.txt")
    Path("hard.txt").hardlink_to("in/a.txt")
    Path("in/linked").symlink_to("../far")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("predict model a.jsonl", "model/model.json"),
        ("predict model a.jsonl", "model/model.safetensors"),
        ("predict model a.jsonl --words words.txt", "words.txt"),
        ("predict model a.jsonl --code never_replaced.py", "never_replaced.py"),
        ("predict model in/a.txt", "link.txt"),
        ("predict model in/a.txt", "hard.txt"),
        ("predict model in", "in/new.jsonl"),
        ("predict model in", "in/linked/new.jsonl"),
        ("predict model in", "far/c.txt"),
        ("suggest model a.jsonl --count 1", "model/model.json"),
        ("label-config model", "model/model.json"),
        ("match words.txt a.jsonl", "words.txt"),
        ("convert brat/b.ann", "brat/b.txt"),
        pytest.param("audit mine.yaml", "mine.yaml", marks=pytest.mark.slow),
    ],
)
def test_no_input_is_written_over(run, command, output):
    before = contents()
    assert "the inputs" in run(*command.split(), "--output", output, status=2).err
    assert contents() == before


@pytest.mark.slow
def test_nor_is_what_only_a_config_names(run, toy_folder, monkeypatch):
    Path("data/cluener").mkdir(parents=True)
    for name in "train.json", "dev.json":
        shutil.copy(toy_folder / "test.jsonl", f"data/cluener/{name}")
    monkeypatch.setenv("LATTICENER_DATA", "data")
    config = "data: {name: cluener}\nlexicon: {sources: [words.txt]}\ntrain: {base: none}"
    Path("mine.yaml").write_text(f"{config}\noutput: run")
    for output in "data/cluener/train.json", "words.txt":
        assert "the inputs" in run("audit", "mine.yaml", "--output", output, status=2).err


@pytest.mark.slow
def test_overwrite_deletes_nothing_that_the_new_run_reads(run, toy_folder):
    shutil.copytree(toy_folder / "run", "run")
    before, gold = contents(), "run/predictions/dev.gold.jsonl"
    command = "train", "run/config.yaml", "output=run", f"data.dev={gold}", "--overwrite"
    assert "would delete this" in run(*command, status=2).err
    with pytest.raises(InputError, match="would delete this"):
        latticener.train(command[1], command[2:4], overwrite=True)
    assert contents() == before


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_a_mode_is_kept_and_a_read_only_file_is_refused(run):
    (output := Path("out.jsonl")).touch(0o600)
    run("convert", "a.jsonl", "--output", output)
    assert (stat.S_IMODE(output.stat().st_mode), json.loads(output.read_bytes())) == (0o600, RECORD)
    output.chmod(0o400)
    assert "read-only" in run("convert", "a.jsonl", "--output", output, status=2).err


def test_the_name_chooses_the_form(run):
    def written(name, *flags):
        run("convert", "a.jsonl", "--output", name, *flags)
        return Path(name).read_bytes()

    assert json.loads(gzip.decompress(written("y.jsonl.gz"))) == RECORD
    assert json.loads(written("y.json")) == [RECORD]
    assert json.loads(written("y.txt")) == json.loads(written("y.csv", "--to", "jsonl")) == RECORD
    assert written("y.conll").decode().split()[:4] == ["张", "B-PER", "伟", "I-PER"]
    assert written("y.bmes").decode().split()[:4] == ["张", "B-PER", "伟", "E-PER"]
    for name, dialect in ("Y.CSV", "excel"), ("y.tsv", "excel-tab"):
        [row] = csv.DictReader(written(name).decode().splitlines(), dialect=dialect)
        assert row["entity"] == "张伟"
    assert latticener.read("y.json") == latticener.read("y.bmes") == latticener.read("a.jsonl")
    assert ".xlsx" in run("predict", "absent", "a.jsonl", "--output", "y.xls", status=2).err


def test_a_workbook_keeps_text_as_text(run):
    texts = ["=1+1", "#N/A", "000001", " a\x0b\0\r\nb ", "_x0041_"]
    meta = {f"={n}": own for n, own in enumerate([*texts, 110101199003070011, 5, "😀" * 20_000])}
    Path("a.jsonl").write_text(jsonl(RECORD | meta), encoding="utf-8")
    run("convert", "a.jsonl", "--output", "y.xlsx")
    sheet = CalamineWorkbook.from_path("y.xlsx").get_sheet_by_name(
        "Sheet1", load_merged_cells=False
    )
    row = dict(zip(*sheet.to_python(), strict=True))
    assert [row[key] for key in meta] == [*texts, "110101199003070011", 5, "😀" * 10_000]
    assert row[""] == "😀" * 10_000  # The rest of what was too long for one cell
    cells = [cell for row in openpyxl.load_workbook("y.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"}


def test_rows_that_a_sheet_cannot_hold_go_on_in_the_next(monkeypatch):
    monkeypatch.setattr(sheets, "MAX_ROWS", 3)
    with Path("y.xlsx").open("wb") as file:
        sheets.write_workbook(["n"], [[1], [2], [3], [4]], file)
    found = [[*sheet.values] for sheet in openpyxl.load_workbook("y.xlsx")]
    assert found == [[("n",), (1,), (2,)], [("n",), (3,), (4,)]]
