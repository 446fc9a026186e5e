"""predict on tables, records and folders, and the same from Python."""

import csv
import datetime
import gzip
import io
import json
from itertools import chain, count, islice
from pathlib import Path

import openpyxl
import pytest

import latticener
from latticener.cli import main
from latticener.config.data import ReadOptions
from latticener.data.formats.json_values import json_values
from latticener.data.formats.table import delimited_rows
from latticener.data.source import Source
from latticener.files import tables
from tests.data.helpers import INPUTS, jsonl

TEXTS = ["张伟在北京工作。", "", '他说:"上海,\n欢迎你"', "360"]
FAULTS = INPUTS.with_name("faults")


@pytest.fixture
def predict(capsys, tmp_path, monkeypatch, toy_model):
    monkeypatch.chdir(tmp_path)

    def predict(*arguments, status=0):
        assert main(["predict", str(toy_model), *map(str, arguments)]) == status
        predict.out, predict.err = capsys.readouterr()
        return [] if status or "--to" in arguments else [*map(json.loads, predict.out.splitlines())]

    return predict


def save(name, content, encoding="utf-8"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return name


def sheet(rows, **dialect):
    csv.writer(file := io.StringIO(), **dialect).writerows(rows)
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        page = book.create_sheet(name)
        for row in rows:
            page.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


ROWS = [["id", "正文"], *enumerate(TEXTS)]
RECORDS = [{"id": n, "text": text or None} for n, text in enumerate(TEXTS)]
FORMS = {
    "a.jsonl": jsonl(*RECORDS),
    "no-suffix": jsonl(*RECORDS),
    "a.json": json.dumps(RECORDS, indent=2),
    "b.json": json.dumps({"count": 4, "rows": RECORDS}),
    "a.csv": "\ufeff" + sheet(ROWS),
    "b.csv": "sep=;\n" + sheet([["导出", ""], [], *ROWS], delimiter=";"),
    "a.tsv.gz": gzip.compress(sheet(ROWS, delimiter="\t").encode()),
    "c.csv": "id, 正文\n"
    + "".join(f"{n}, {sheet([[text]])}  \n,\n" for n, text in enumerate(TEXTS)),
    "a.xlsx": workbook(notes=[["导出"]], one=[*ROWS[:-1], [], [3, 360]]),
}


@pytest.mark.parametrize("name", FORMS)
def test_one_record_for_each_with_its_other_fields(predict, tagger, name):
    records = predict(save(name, FORMS[name]))
    assert [record["text"] for record in records] == TEXTS
    assert [{k: str(v) for k, v in r["meta"].items()} for r in records] == [
        {"id": n} for n in "0123"
    ]
    assert [e["text"] for e in records[0]["entities"]] == [e.text for e in tagger.predict(TEXTS[0])]
    assert [document.text for document in latticener.read(name)] == TEXTS


def test_a_single_column_keeps_its_commas_quotes_and_empty_cells(predict):
    records = predict(save("a.csv", 'text\n甲,乙\n\n"好"，他说\n"丙,丁"\n"戊\n'))
    assert [record["text"] for record in records] == ["甲,乙", "", '"好"，他说', "丙,丁", '"戊']


def test_the_user_names_the_column_or_reads_lines(predict):
    path = save("a.csv", "id,问,答\n1,甲,很长的回答\n2,乙,另一个回答\n")
    predict(path, status=2)
    assert "--keys text=" in predict.err
    assert predict(path, "--keys", "text=问")[1] == {
        "text": "乙",
        "entities": [],
        "meta": {"id": "2", "答": "另一个回答"},
    }
    predict(path, "--keys", "text=x", status=2)
    assert "no column 'x'" in predict.err
    assert predict(path, "--format", "text")[0]["text"] == "id,问,答"


@pytest.mark.parametrize("line", ["速度100km/h", "维生素 B-12", '"好"', "[1] 注释"])
def test_lines_are_never_taken_for_labels(predict, line):
    assert [record["text"] for record in predict(save("a.txt", f"{line}\n" * 3))] == [line] * 3


def test_several_files_and_folders_say_where_each_record_stood(predict):
    for name in "in/10.txt", "in/2.txt", "in/.hidden.txt", "in/picture.png":
        save(name, "甲\n乙\n")
    day = datetime.date(2024, 5, 1)
    book = save("b.xlsx", workbook(甲=[[], ["text", "day"], ["丙", day]], 乙=[["text"], ["丁"]]))
    records = predict("in", book)
    places = [(Path(record["path"]).name, record["line"]) for record in records]
    assert places == [
        ("2.txt", 1),
        ("2.txt", 2),
        ("10.txt", 1),
        ("10.txt", 2),
        (book, 3),
        (book, 2),
    ]
    assert records[4]["meta"] == {"sheet": "甲", "day": "2024-05-01"}


def test_csv_has_a_row_for_each_entity_and_runs_no_formula(predict):
    records = {"text": "=张伟在北京工作。", "@by": " +1+1", "n": -5}, {"text": "好"}
    [tagged, _] = predict(save("a.jsonl", jsonl(*records)))
    predict("a.jsonl", "--to", "csv", "--output", "out.csv")
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["label"] for row in rows] == [entity["label"] for entity in tagged["entities"]]
    assert [rows[0][key] for key in ("context", "'@by", "n")] == [
        "'=张伟在北京工作。",
        "' +1+1",
        "-5",
    ]


def test_the_output_never_costs_a_file(predict):
    predict(save("a.txt", "甲"), "--output", "a.txt", status=2)
    predict(save("a.jsonl", '{"text": "甲"}\n{"text"\n'), "--output", "a.txt", status=2)
    assert "a.jsonl, line 2" in predict.err
    assert Path("a.txt").read_text(encoding="utf-8") == "甲"


def test_records_are_read_as_they_are_needed():
    source = Source("endless", ReadOptions())
    values = json_values((f'{{"text": "{n}"}}\n' for n in count()), source)
    assert next(islice(values, 20_000, None)) == (20_001, {"text": "20000"})
    rows = delimited_rows((f'{n},"甲"\n' for n in count()), source)
    assert next(islice(rows, 20_000, None)) == (20_001, ["20000", "甲"])


def test_a_quote_that_never_closes_holds_up_only_so_many_rows(monkeypatch):
    monkeypatch.setattr(tables, "MAX_LINES_IN_CELL", 50)
    endless = chain(['0,"甲\n'], (f"{n},乙\n" for n in count(1)))
    assert [*islice(tables.read_rows(endless, ","), 2)] == [(1, ["0", '"甲']), (2, ["1", "乙"])]


def test_a_lists_encoding_and_columns_are_its_own(predict):
    text = FAULTS / "gbk-text.txt", "--encoding", "gb18030"
    gbk = save("gbk.txt", "禾木云图 ORG", "gb18030")
    utf8 = FAULTS / "words-utf8.txt"
    for words in [gbk, "--words-encoding", "gb18030"], [utf8]:
        [record] = predict(*text, "--force-words", *words)
        assert "禾木云图" in [entity["text"] for entity in record["entities"]]
    predict(*text, "--words", gbk, status=2)
    assert "--words-encoding gb18030" in predict.err

    phones = "--text", "买小米 14", "--force-words", save("phones.txt", "小米 14 ORG\n荣耀 90 ORG")
    predict(*phones, status=2)
    assert "--words-columns word,tag or --words-columns word,frequency,tag" in predict.err
    [record] = predict(*phones, "--words-columns", "word,tag")
    assert (record["entities"][-1]["text"], "warning" in predict.err) == ("小米 14", False)


def test_evaluate_in_python_is_the_command(tagger, toy_folder):
    documents = latticener.read(toy_folder / "test.jsonl")
    metrics = json.loads((toy_folder / "run/metrics.json").read_text("utf-8"))
    assert tagger.evaluate(documents) == metrics["test"]
    with pytest.raises(TypeError, match=r"latticener\.read"):
        tagger.evaluate("test.jsonl")
    assert latticener.read(INPUTS / "needs-gb18030.txt", encoding="gb18030")[0].entities
    with pytest.raises(latticener.InputError, match="encodng"):
        latticener.read(INPUTS / "bmes.txt", encodng="gb18030")


def test_no_record_is_lost_to_its_own_fields(predict):
    records = (
        {"text": None, "sentences": [], "data": "甲"},
        {"text": "", "replies": [{"text": "乙"}]},
    )
    assert [record["text"] for record in predict(save("a.jsonl", jsonl(*records)))] == ["", ""]
    predict("a.jsonl", "--keys", "text=bdoy", status=2)
    table = save("a.csv", "用户,类型,留言\n甲,回复,很长的留言\n乙,评论,另一条留言\n")
    predict(table, status=2)
    assert "3 (留言)" in predict.err
    assert len(predict(table, "--keys", "text=留言")) == 2
    predict(save("a.tsv", 'id\ttext\n1\t"甲\n2\t乙"\n'))
    assert "line 2: a cell in quotes" in predict.err


@pytest.mark.slow
def test_today_gives_yesterday_a_value(run):
    command = "predict", "general", "--text", "他昨天到了北京。", "--n-best", 1
    assert "value" not in run(*command).out
    record = json.loads(run(*command, "--today", "2024-03-01").out)
    assert record["entities"][0]["value"] == "2024-02-29"
    assert record["taggings"][0]["entities"][0]["value"] == "2024-02-29"
