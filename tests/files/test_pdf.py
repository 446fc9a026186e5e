"""A PDF gives the paragraphs that its author typed."""

from pathlib import Path

import pytest

import latticener
from latticener import InputError
from latticener.files import pdf as reader
from latticener.files.prose import read_prose
from tests.pdf_files import SCAN, drawn, pdf, stream

FIXTURES = Path(__file__).parents[1] / "fixtures" / "documents"
FULL = "本院经审理查明，原告张伟于二〇二三年三月入职被告北京青禾云图科"
REST = "技有限公司，担任工程师。"
HEAD = drawn("民事判决书", top=800, left=260)


def text_of(*pages, **more):
    return reader.read_pdf(pdf(*pages, **more), "a.pdf")[0]


def number(page):
    return drawn(f"第 {page} 页 共 2 页", top=40, left=260)


@pytest.mark.parametrize("maker", ["libreoffice", "chromium"])
def test_what_real_programs_print_reads_as_its_source(maker):
    """Both were printed from judgment.html. They have a table and break a name over two pages."""
    text, pages, _ = read_prose(FIXTURES / f"judgment.{maker}.pdf")
    source = read_prose(FIXTURES / "judgment.html").text
    assert [own for own in source.split() if own not in text.split()] == []
    assert {page for _, page in pages} == {1, 2}


def test_a_paragraph_runs_past_heads_footnotes_numbers_and_watermarks():
    mark = drawn("内部资料", top=400, left=200, size=40, turn=".7 .7 -.7 .7")
    first = HEAD + drawn(FULL, top=150) + drawn("注：见卷宗，第二册。", top=110, size=9)
    content = pdf(first + number(1) + mark, mark + HEAD + number(2) + drawn(REST, top=750))
    text, pages, _ = reader.read_pdf(content, "a.pdf")
    assert text.split() == [
        *("民事判决书", FULL + REST, "注：见卷宗，第二册。"),
        *("内部资料", "内部资料", "民事判决书"),
    ]
    assert [(text[start : start + 2], page) for start, page in pages] == [
        *(("民事", 1), ("技有", 2), ("注：", 1), ("内部", 2))
    ]


def test_a_paragraph_runs_into_the_next_column():
    columns = drawn(FULL[:15], FULL[15:30], top=150) + drawn(FULL[30:] + REST, left=320)
    assert text_of(columns) == FULL + REST


@pytest.mark.parametrize(
    "lines",
    [
        ["张伟", "李娜", "王芳"],
        ["13800138000", "13900139000"],
        ["北京青禾云图科技有限公司", "上海蓝桥数据服务有限公司"],
        ["原告：张伟，男，住北京市", "被告：李娜，女，住上海市"],
        [FULL, "一、驳回上诉"],
        [FULL + "技公司", "到此为止，另起一段", REST],
    ],
)
def test_lines_that_were_typed_apart_stay_apart(lines):
    assert text_of(drawn(*lines)).split("\n")[-1] == lines[-1]


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("Blue", "Oak", "Blue Oak"),
        ("138001", "38000", "13800138000"),
        ("010-", "12345678", "010-12345678"),
        ("li@exam", "ple.com", "li@example.com"),
        ("13800138000", "13900139000", "13800138000 13900139000"),
    ],
)
def test_latin_words_wrap_at_a_space_and_numbers_at_none(end, start, joined):
    assert text_of(drawn(FULL + end, start)) == FULL + joined


@pytest.mark.parametrize("rules", ["", "66 660 84 60 re 150 660 84 60 re S "])
def test_a_cell_is_read_whole_before_the_next(rules):
    cells = drawn("北京青禾云图", "科技公司") + drawn("张伟", "王小明", left=156)
    assert text_of(rules + cells) == "北京青禾云图科技公司\t张伟\n王小明"


def test_a_page_on_its_side_is_read_like_any_other():
    assert text_of("0 1 -1 0 842 0 cm " + drawn(FULL, REST), about="/Rotate 90") == FULL + REST


def test_gaps_that_a_typesetter_adds_are_no_spaces():
    pieces = [("于", 72), ("2024", 87), ("年入职", 114), ("张伟", 156)]
    assert text_of(*["".join(drawn(own, left=at) for own, at in pieces)]) == "于2024年入职 张伟"
    assert text_of("4 Tc " + drawn("中华人民共和国")) == "中华人民共和国"


def test_what_was_typed_into_a_form_is_text():
    look = stream(
        drawn("张伟", left=2, top=5), "/Subtype/Form/BBox[0 0 90 20]/Resources<</Font<</F 3 0 R>>>>"
    )
    field = "/Annots[<</Type/Annot/Subtype/Widget/FT/Tx/F 4/Rect[120 695 210 715]/AP<</N 4 0 R>>>>]"
    assert text_of(drawn("姓名："), about=field, objects=[look]).split() == ["姓名：", "张伟"]


LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pdf(SCAN, SCAN), "a scan.*OCR"),
        (pdf(drawn(FULL), SCAN, SCAN), "on the pages 2, 3, as a scan.*OCR"),
        (pdf(SCAN + drawn("扫描全能王 创建", top=20)), "a scan.*OCR"),
        (pdf(drawn(FULL), trailer=LOCK), "has a password. Save a copy without it"),
        (b"%PDF-1.4\ncut short", "damaged"),
        (pdf(*[""] * 4), "limit of 3 pages"),
        (pdf("0 0 m 1 9 l S " * 91), "limit of 90 things on one page"),
        (pdf(" " * 3000), "limit of 2,000 bytes"),
        (pdf(drawn(FULL, FULL), drawn(FULL, FULL)), "limit of 100 characters"),
    ],
    ids=lambda own: own if isinstance(own, str) else "",
)
def test_what_cannot_be_read_is_refused_with_a_remedy(monkeypatch, content, message):
    for limit, size in {
        "PAGES": 3,
        "DRAWING_BYTES": 2000,
        "CHARACTERS": 100,
        "ON_A_PAGE": 90,
    }.items():
        monkeypatch.setattr(reader, f"MAX_{limit}", size)
    with pytest.raises(InputError, match=message):
        reader.read_pdf(content, "a.pdf")


def test_scanned_pages_among_others_are_named_in_the_record(tmp_path, caplog):
    (tmp_path / "a.pdf").write_bytes(pdf(drawn(REST), SCAN, ""))
    [document] = latticener.read(tmp_path / "a.pdf")
    assert (document.text, document.meta) == (REST, {"unread_pages": [2]})
    assert "no text that can be copied: 2. Run it through OCR" in caplog.text


def test_a_title_over_a_picture_is_read():
    assert text_of(SCAN + drawn("年度报告"), drawn(REST)) == f"年度报告\n\n{REST}"
