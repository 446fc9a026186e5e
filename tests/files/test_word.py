import sys

import docx
import pytest

from latticener.errors import InputError
from latticener.files.word import word_text
from tests.word_files import add, add_footnote, change, field, repack, run, saved, text_box


def test_every_part_is_read_once_and_in_order(tmp_path):
    document = docx.Document()
    add(
        document,
        run("甲方：张") + text_box("机密") + run("伟") + "<w:r><w:tab/></w:r>" + run("签字"),
    )
    table = document.add_table(2, 3)
    for cell, text in zip(table._cells, ["姓名", "", "住址", "李芳", "女", "杭州"], strict=True):
        cell.text = text
    table.cell(0, 0).paragraphs[0].paragraph_format.tab_stops.add_tab_stop(100)
    add(document, run("王") + change("del", "敏") + change("ins", "静") + field(["PAGE"], "1"))
    add_footnote(document, "脚注")
    section = document.sections[0]
    section.header.paragraphs[0].text = section.first_page_header.paragraphs[0].text = "页眉"
    section.footer.paragraphs[0].text = "页脚"
    document.save(tmp_path / "a.docx")
    lines = "甲方：张伟\t签字|机密|姓名\t\t住址|李芳\t女\t杭州|王静1|页眉|页脚|脚注"
    assert word_text(tmp_path / "a.docx").split("\n") == lines.split("|")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "has a password"),
        (b"\xd0\xcf\x11\xe0" + "WordDocument".encode("utf-16-le"), r"old \.doc .* as \.docx"),
        (b"PK\x03\x04 cut short", "damaged"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_a_remedy(tmp_path, content, message):
    (tmp_path / "a.docx").write_bytes(content)
    with pytest.raises(InputError, match=message):
        word_text(tmp_path / "a.docx")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('<!DOCTYPE a [<!ENTITY b "c">]><document>&b;</document>', "DOCTYPE"),
        ("<document><altChunk/></document>", "another format"),
        ("<workbook/>", "no Word file"),
    ],
)
def test_a_body_that_would_be_misread_is_refused(tmp_path, body, message):
    repack(path := saved(tmp_path / "a.docx"), {"word/document.xml": body})
    with pytest.raises(InputError, match=message):
        word_text(path)


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_XML_BYTES", "MAX_TAGS"])
def test_a_file_over_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(f"latticener.files.office.{limit}", 20)
    with pytest.raises(InputError, match="over the limit of 20 "):
        word_text(saved(tmp_path / "a.docx"))


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    path = saved(tmp_path / "a.docx")
    monkeypatch.setitem(sys.modules, "lxml.etree", None)
    with pytest.raises(InputError, match=r"\.\[office\]"):
        word_text(path)
