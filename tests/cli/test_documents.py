"""Word, PDF, web pages and Markdown, whole text files, and several columns of a table."""

import csv
import gzip
import io
import json
import sys
import zipfile
from pathlib import Path

import pytest

import latticener
from latticener.config.data import ReadOptions
from latticener.training.distillation.sentences import read_texts
from tests import word_files
from tests.cli.test_predict_files import save, workbook
from tests.data.helpers import jsonl
from tests.pdf_files import drawn, pdf

TEXT = "张伟在北京工作。"
TEXTS = [TEXT, f"{TEXT}\n\n北京。", TEXT, f"# 记录\n\n{TEXT}\n"]


@pytest.fixture
def match(run):
    """`match` needs no model, and reads and writes as `predict` does."""
    save("names.txt", "张伟\tPER\n北京\tLOC\n13800138000\tPHONE\n")

    def match(*arguments):
        return [json.loads(line) for line in run("match", "names.txt", *arguments).out.splitlines()]

    return match


@pytest.fixture
def folder(run):
    save("in/2.pdf", pdf(drawn(TEXT), "", drawn("北京。")))
    word_files.saved("in/1.docx", word_files.run("张") + word_files.run(TEXT[1:]))
    save("in/3.html", f"<script>var a = '李娜'</script><p>{TEXT}")
    save("in/4.md.gz", gzip.compress(TEXTS[3].encode()))
    for name in "README.md", "3_files/advert.html", "3_files/main.js.下载":
        save(f"in/{name}", "王芳")
    return "in"


def places(record, key):
    assert all(record["text"][e["start"] : e["end"]] == e["text"] for e in record["entities"])
    return [(entity["text"], entity.get(key)) for entity in record["entities"]]


def test_each_file_is_one_record_and_a_pdfs_entities_say_their_page(run, folder, toy_model):
    records = [json.loads(line) for line in run("predict", toy_model, folder).out.splitlines()]
    assert [record["text"] for record in records] == TEXTS
    assert places(records[1], "page")[:2] == [("张伟", 1), ("北京", 1)]
    assert "page" not in records[0]["entities"][0]


def test_a_table_of_entities_has_their_pages(match, folder):
    match(folder, "--output", "y.csv")
    rows = csv.DictReader(Path("y.csv").read_text("utf-8-sig").splitlines(keepends=True))
    assert [row["page"] for row in rows] == ["", "", "1", "1", "3", "", "", "", ""]


def test_python_and_configs_read_them_too(folder):
    assert [document.text for document in latticener.read(folder)] == TEXTS
    assert list(read_texts([Path(folder)], ReadOptions(), "distill")) == TEXTS
    [document] = latticener.read("in/2.pdf")
    assert document.place_of(latticener.Entity(10, 12, "LOC", "北京")) == {"page": 3}


def test_markdown_is_raw_unless_it_holds_labels_or_lies_beside_them(run):
    save("in/notes.md", "见[链接](https://example.com)。")
    assert latticener.read("in") == latticener.read("in/notes.md") != []
    labelled = latticener.read(save("in/a.txt", "张 B-PER\n伟 I-PER\n"))
    assert latticener.read("in") == latticener.read(save("b.md", "<PER>张伟</PER>")) == labelled


def test_markdown_loses_the_marks_that_would_cling_to_a_name(run):
    kept = "# 记录\n* 138****8000 和 139****9000，3*4*5，*ST青禾 *ST蓝桥\n```\n"
    marked = "**甲方：**张伟、`李娜`和**中国**银行<br>\n<script>\n'王芳'</script>"
    [document] = latticener.read(save("a.md", kept + marked))
    assert document.text == f"{kept}甲方：张伟、李娜和中国银行<br>\n"


def test_a_name_runs_on_only_from_a_word_paragraph_that_may_be_a_wrapped_line(run):
    lines = "住所在北京，或上海", "甲" * 20 + "，就职于北京青禾云图", "科技有限公司。"
    [document] = latticener.read(word_files.saved("a.docx", *map(word_files.run, lines)))
    assert document.text == "{}\n\n{}\n{}".format(*lines)


@pytest.mark.parametrize("name", ["1.docx", "2.pdf"])
def test_the_content_tells_where_the_name_does_not(match, folder, monkeypatch, name):
    content = Path(folder, name).read_bytes()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(content))))
    assert match() == match(save("a.doc", content)) == match(Path(folder, name))


def test_a_word_file_with_a_chart_is_no_workbook(match, folder):
    with zipfile.ZipFile("in/1.docx", "a") as archive:
        archive.writestr("word/embeddings/chart.xlsx", workbook(一=ROWS))
    assert match("in/1.docx")[0]["text"] == TEXT


def test_suggest_leaves_out_documents_that_are_labelled(run, folder, toy_model):
    pool = save("pool.txt", f"{TEXT}\n")
    for name in "1.docx", "3.html":
        assert not run("suggest", toy_model, pool, "--count=1", "--labelled", f"in/{name}").out


def test_an_old_word_file_is_refused_with_the_remedy(run, match, folder):
    save("in/5.doc", b"\xd0\xcf\x11\xe0" + bytes(600))
    assert "save it as .docx" in run("match", "names.txt", folder, status=2).err


@pytest.mark.parametrize(
    ("package", "arguments"),
    [
        ("lxml.etree", ["in/1.docx"]),
        ("pypdfium2", ["in/2.pdf"]),
        ("selectolax.lexbor", ["in/3.html"]),
        ("openpyxl", ["in/4.md.gz", "--output", "y.xlsx"]),
    ],
)
def test_a_missing_extra_is_named(run, match, folder, monkeypatch, package, arguments):
    monkeypatch.setitem(sys.modules, package, None)
    monkeypatch.delitem(sys.modules, "latticener.files.pdf", raising=False)
    assert '".[office]"' in run("match", "names.txt", *arguments, status=2).err


def test_whole_makes_one_record_of_a_text_file_and_leaves_tables_alone(match):
    files = save("a.txt", "甲\r\n张伟\r\n"), save("b.csv", "text\n乙\n丙\n")
    assert [own["text"] for own in match(*files, "--whole")] == ["甲\n张伟\n", "乙", "丙"]
    assert [own.text for own in latticener.read("a.txt", whole=True)] == ["甲\n张伟\n"]


ROWS = [["甲方", "电话", "住址"], ["张伟", 13800138000, "北京"], [None, None, "在北京"]]
TABLES = {
    "a.csv": "甲方,电话,住址\n张伟,13800138000,北京\n,,在北京\n",
    "a.xlsx": workbook(一=ROWS),
    "a.jsonl": jsonl(*(dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:])),
}


@pytest.mark.parametrize("name", TABLES)
def test_several_columns_are_tagged_and_each_entity_says_its_own(run, match, name):
    first, second = match(save(name, TABLES[name]), "--keys", "text=住址，甲方")
    assert places(first, "column") == [("北京", "住址"), ("张伟", "甲方")]
    assert (second["text"], places(second, "column")) == ("在北京", [("北京", "住址")])
    assert [key for _, key in places(match(name, "--keys", "text=*")[0], "column")] == ROWS[0]
    refusal = run("match", "names.txt", name, "--keys", "text=甲方,地址", status=2).err
    assert "no column '地址'" in refusal
    assert latticener.read(name, keys={"text": "住址,甲方"})[0].text == first["text"]


def test_each_sheet_gives_the_columns_that_it_has(match):
    save("a.xlsx", workbook(一=ROWS[:2], 二=[["乙方", "编号"], ["北京", 1]]))
    found = [places(own, "column") for own in match("a.xlsx", "--keys", "text=甲方,乙方")]
    assert found == [[("张伟", "甲方")], [("北京", "乙方")]]


@pytest.mark.parametrize(
    ("content", "key", "column"),
    [
        ("甲方,住址\n张伟,无\n", "*", "甲方"),
        ("甲方,电话\n张伟,n/a\n李娜,123\n王芳,456\n", "*", "甲方"),
        ("张伟来了。,无\n李娜,无\n", "*", "1"),
        ("张伟,无\n李娜,无\n", "1,2", "1"),
        ('"名,姓",住址\n张伟,北京\n', "名,姓", None),
    ],
)
def test_what_a_column_is_called(match, content, key, column):
    record = match(save("a.csv", content), "--keys", f"text={key}")[0]
    assert places(record, "column") == [("张伟", column)]
