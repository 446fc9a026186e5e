"""The right text is read, and all of it, or else the command stops and says why."""

import io
import json
from argparse import Namespace
from pathlib import Path

import openpyxl
import pytest

import latticener
from latticener import InputError
from latticener.cli.suggest import _labelled
from latticener.config.data import ReadOptions
from latticener.data.raw import read_raw
from tests.cli.test_predict_files import save, workbook
from tests.data.helpers import jsonl

TEXTS = ["我在杭州", "他去北京"]
LINK = "https://example.com/a/very/long/address"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def texts(path, key=None):
    options = ReadOptions(keys={"text": key} if key else {})
    return [document.text for document in read_raw([path], options)]


def table(header, row):
    return header + "".join(f"\n{row.format(text)}" for text in TEXTS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", jsonl(*({"data": "2024-01-02", "content": text} for text in TEXTS))),
        ("a.csv", table("链接,消息", LINK + ",{}")),
        ("a.csv", table("评论,正文", "12,{}")),
    ],
)
def test_dates_links_and_counts_are_not_the_text(name, content):
    assert texts(save(name, content)) == TEXTS


@pytest.mark.parametrize(
    ("name", "content", "key"),
    [
        ("a.csv", table("微博内容,评论", "{},12"), "微博内容"),
        ("a.csv", table("姓名,电话,地址,备注", "张三,13800138000,{},无"), "地址"),
        ("a.csv", table("sentence,context", "{},前文"), "sentence"),
        ("a.jsonl", jsonl(*({"data": "2024-01-02", "留言": text} for text in TEXTS)), "留言"),
    ],
)
def test_where_nothing_decides_the_user_is_asked(name, content, key):
    with pytest.raises(InputError, match=f"'{key}'.*--keys text="):
        texts(save(name, content))
    assert texts(name, key) == TEXTS


def test_a_number_names_a_column_below_a_header_too():
    assert texts(save("a.csv", table("姓名,电话,地址", "张三,13800138000,{}")), "3") == TEXTS


def test_each_sheet_has_its_own_column():
    first = [["id", "正文"], [1, TEXTS[0]]]
    assert texts(save("a.xlsx", workbook(一=first, 二=[["id", "留言"], [2, TEXTS[1]]]))) == TEXTS
    save("b.xlsx", workbook(一=first, 二=[["用户", "留言"], ["张三", TEXTS[1]]]))
    for key in None, "正文":
        with pytest.raises(InputError, match="in the sheet '二'"):
            texts("b.xlsx", key)
    assert texts("b.xlsx", "正文|留言") == TEXTS


def test_a_sheet_of_notes_says_so_by_its_name(caplog):
    sheets = {"Read me": [["导出"], ["请勿修改"]], "一": [["正文"], *zip(TEXTS)]}
    assert texts(save("a.xlsx", workbook(**sheets))) == TEXTS
    assert "skipped the sheet 'Read me'" in caplog.text


def test_an_empty_column_is_empty_texts():
    assert texts(save("a.csv", "\n\n")) == ["", ""]


def test_keys_make_a_table_of_a_text_file_with_tabs():
    save("a.txt", table("用户\t留言", "张三\t{}"))
    assert texts("a.txt", "留言") == TEXTS
    with pytest.raises(InputError, match="no column '反馈'"):
        texts("a.txt", "反馈")


def test_a_folder_follows_links_and_names_what_it_would_leave_out(caplog):
    save("in/a.txt", TEXTS[0])
    save("elsewhere/b.txt", TEXTS[1])
    save("in/logo.png", "")
    Path("in/linked").symlink_to("../elsewhere")
    Path("elsewhere/back").symlink_to("../in")
    assert texts("in") == TEXTS
    assert "passed over logo.png" in caplog.text
    save("in/slides.pptx", "")
    with pytest.raises(InputError, match=r"slides\.pptx would be left out"):
        texts("in")


def test_a_workbook_in_a_folder_counts_as_labelled():
    save("done/a.jsonl", jsonl({"text": TEXTS[0], "entities": []}))
    save("done/b.xlsx", workbook(一=[["text"], [TEXTS[1]]]))
    assert _labelled(Namespace(labelled=["done"], labelled_encoding=None, keys=None)) == TEXTS
    with pytest.raises(InputError, match="a workbook is read only as raw text"):
        latticener.read("done")


def test_a_workbooks_cells_are_as_the_user_sees_them():
    book = openpyxl.Workbook()
    book.active.append([])
    for row in ["组", "code", "text"], ["甲", 1, TEXTS[0]], [None, "#N/A", TEXTS[1]]:
        book.active.append([None, *row])
    book.active.merge_cells("B3:B4")
    book.active["C3"].number_format = "000000"
    book.save(file := io.BytesIO())
    documents = latticener.read(save("a.xlsx", file.getvalue()))
    assert [(own.line, own.meta["组"], own.meta["code"]) for own in documents] == [
        (3, "甲", "000001"),
        (4, "甲", "#N/A"),
    ]
    assert texts("a.xlsx", "4") == TEXTS


@pytest.mark.parametrize("names", [["小米 14", "荣耀 90"], ["北京 大学", "清华 大学"]])
def test_match_asks_whether_the_lines_are_whole_names(run, names):
    files = save("names.txt", "\n".join(names)), save("raw.txt", "和".join(names))
    assert "--words-columns word " in run("match", *files, "--label", "X", status=2).err
    found = json.loads(run("match", *files, "--label", "X", "--words-columns", "word").out)
    assert [entity["text"] for entity in found["entities"]] == names


def test_match_does_not_take_half_a_name_for_its_type(run):
    files = save("names.txt", "New York\nBlue Oak\n"), save("raw.txt", "我在New York")
    assert "--label TYPE" in run("match", *files, status=2).err
    [entity] = json.loads(run("match", *files, "--label", "LOC").out)["entities"]
    assert (entity["text"], entity["label"]) == ("New York", "LOC")
