"""Each copy is searched as an outsider would: every byte of every part, for each planted name."""

import gzip
import html
import io
import json
import re
import struct
import zlib

import docx
import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.packaging.custom import StringProperty
from openpyxl.utils.escape import unescape
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table, TableColumn

from latticener.files.word import word_text
from tests import word_files as word
from tests.pdf_files import SCAN, drawn, pdf
from tests.word_files import OFFICE, parts, repack

PHONE = "13800138000"
KNOWN = "张伟在杭州工作。"


@pytest.fixture
def redact(run):
    return lambda *arguments, **more: run("redact", "general", *arguments, **more)


def leaks(path, names):
    """Tags are taken out too, in case a name is cut into runs."""
    found = set()
    for part, content in parts(path).items():
        text = part + html.unescape(content.decode(errors="ignore"))
        found |= {(part, n) for n in names if n in text or n in re.sub("<[^>]*>", "", text)}
    return found


def picture():
    def chunk(own):
        return struct.pack(">I", len(own) - 4) + own + struct.pack(">I", zlib.crc32(own))

    head = b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        map(chunk, [head, b"IDAT" + zlib.compress(b"\0\0"), b"IEND"])
    )


@pytest.mark.parametrize(
    ("encoding", "codec", "mark"),
    [
        (None, "utf-8", ""),
        (None, "utf-8", "\ufeff"),
        ("gb18030", "gb18030", ""),
        ("utf-16", "utf-16-le", "\ufeff"),
        ("utf-16", "utf-16-be", "\ufeff"),
    ],
)
def test_a_text_keeps_its_encoding_and_its_line_ends(redact, tmp_path, encoding, codec, mark):
    lines = mark + "{0}在{1}工作。\r\n\r\n  {1}欢迎你\n今天天气很好，我们去公园散步。\r"
    (tmp_path / "a.txt").write_bytes(lines.format("张伟", "杭州").encode(codec))
    told = redact("a.txt", "--output", "b.txt", *(["--encoding", encoding] if encoding else [])).err
    assert (tmp_path / "b.txt").read_bytes() == lines.format("[PER1]", "[LOC1]").encode(codec)
    assert "1 PER" in told and "a person must read" in told


def test_a_name_is_hidden_long_before_the_sentence_that_shows_it(redact, tmp_path, monkeypatch):
    monkeypatch.setattr("latticener.tagging.redaction._BATCH", 100)
    filler = "今天天气很好，我们去公园散步。\n" * 1300
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(f"张\n伟\n{filler}{KNOWN}".encode()))
    redact("a.txt.gz", "--output", "b.txt.gz", "--types", "PER")
    copy = gzip.decompress((tmp_path / "b.txt.gz").read_bytes()).decode()
    assert copy == f"[PER1]\n\n{filler}[PER1]在杭州工作。"


def test_standard_input_goes_to_standard_output(redact, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(KNOWN.encode())))
    assert redact("-", "--output", "-", "--style", "mask").out == "**在**工作。"


def test_a_table_keeps_its_quoting(redact, tmp_path):
    rows = (
        '名单;三月\r\n"姓名";电话;备注;Status\r\n'
        '{0}（组长）;{1};"{2}在{3}工作。\n他说""好""";1.50\r\n'
        '"{2}";{1};5"的;"1;2"\r\n\r\n合计;;;3'
    )
    (tmp_path / "a.csv").write_bytes(rows.format("常有理", PHONE, "张伟", "杭州").encode())
    redact("a.csv", "--output", "b.csv")
    expected = rows.format("[PER1]", "[PHONE1]", "[PER2]", "[LOC1]")
    assert (tmp_path / "b.csv").read_bytes().decode() == expected


def test_json_is_cleaned_in_keys_numbers_escapes_and_tokens(redact, tmp_path):
    def record(name, place, phone, tokens):
        inner = json.dumps({"by": name})
        own = {"text": f"{name}在{place}工作。\n", "Status": 7, name: [{"phone": phone}, None, 1.5]}
        return own | {"inner": inner, "tokens": [*tokens, "在"]}

    def lines(*values):
        return (
            json.dumps(record(*values)) + "\r\n" + json.dumps(record(*values), ensure_ascii=False)
        )

    (tmp_path / "a.jsonl").write_bytes(lines("张伟", "杭州", int(PHONE), "张伟").encode())
    redact("a.jsonl", "--output", "b.jsonl")
    expected = lines("[PER1]", "[LOC1]", "[PHONE1]", ["[PER1]", ""])
    assert (tmp_path / "b.jsonl").read_bytes().decode() == expected


def test_a_chat_loses_its_senders_and_accounts(redact, tmp_path):
    def chat(sender, account, name):
        return json.dumps(
            [{"sender": sender, "wxid": account}, {"sender": "user", "姓名": {"0": name}}]
        )

    (tmp_path / "a.json").write_text(chat("快乐的小鱼", "wxid_ab1c9x", "常有理"))
    redact("a.json", "--output", "b.json")
    assert (tmp_path / "b.json").read_text() == chat("[PER1]", "[ACCOUNT1]", "[PER2]")


def test_masks_keep_keys_apart(redact, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"张伟": KNOWN, "李芳": "李芳在北京工作。"}))
    redact("a.json", "--output", "b.json", "--style", "mask")
    assert json.loads((tmp_path / "b.json").read_text()) == dict.fromkeys(
        ["[PER1]", "[PER2]"], "**在**工作。"
    )


def contract(path):
    document = docx.Document()
    paragraph = document.add_paragraph("张")
    paragraph.add_run("伟在杭").bold = True
    document.add_comment(paragraph.add_run("州工作。"), "张伟", author="常有理", initials="cyl")
    cells = document.add_table(2, 2)._cells
    for cell, text in zip(cells, ["姓名", "电话", "向日葵", PHONE], strict=True):
        cell.text = text
    section, about = document.sections[0], document.core_properties
    section.header.paragraphs[0].text = section.footer.paragraphs[0].text = "张伟"
    about.author, about.last_modified_by, about.title = (
        "zhangwei <zw@example.com>",
        "常有理",
        "张伟",
    )
    document.add_picture(io.BytesIO(picture()))._inline.docPr.set("descr", "张伟")
    link = word.link(document, "mailto:zw@example.com")
    embedded = word.attach(document, "/word/embeddings/a.bin", "oleObject", "赵敏")
    preview = word.attach(document, "/word/media/image9.emf", "image", "赵敏")
    word.attach(document, "/customXml/item7.xml", "customXml", "<a>赵敏</a>")
    word.add_footnote(document, "张伟")
    for markup in [
        word.run("李")
        + word.change("del", "芳", "审阅者")
        + word.change("ins", "静")
        + word.run("在北京工作。"),
        word.text_box("王敏在上海工作。"),
        f'<w:hyperlink r:id="{link}" w:tooltip="张伟">{word.run("张伟")}</w:hyperlink>',
        '<w:bookmarkStart w:id="5" w:name="张伟"/><w:bookmarkEnd w:id="5"/>',
        word.field([" REF 张", "伟 \\h "], "张伟"),
        "<w:fldSimple w:instr='HYPERLINK \"mailto:zw@example.com\"'/>",
        f'<w:ins w:id="91" w:author="审阅者">{word.change("del", "记者刘建国报道")}</w:ins>',
        f"<w:r><w:ruby><w:rt>{word.run('zhāng')}</w:rt><w:rubyBase>{word.run('张')}</w:rubyBase>"
        f"</w:ruby></w:r>{word.run('伟')}",
        '<w:r><w:pict><v:shape o:gfxdata="赵敏" alt="C:\\Users\\wxid_1\\1.png">'
        '<v:textpath string="张伟"/></v:shape></w:pict></w:r>',
        f'<w:r><w:object><v:shape><v:imagedata r:id="{preview}"/></v:shape>'
        f'<o:OLEObject r:id="{embedded}"/></w:object></w:r>',
        '<w:sdt><w:sdtPr><w:alias w:val="张伟"/><w:comboBox><w:listItem w:value="张伟"/>'
        f"</w:comboBox></w:sdtPr><w:sdtContent>{word.run('张伟')}</w:sdtContent></w:sdt>",
    ]:
        word.add(document, markup)
    document.save(path)
    return path


IN_CONTRACT = (
    f"张伟 杭州 常有理 cyl zhangwei zw@example 赵敏 李 芳 静 审阅者 王敏 上海 zhāng {PHONE} "
    "向日葵 刘建国 wxid"
).split()


@pytest.mark.slow
@pytest.mark.parametrize("style", ["label", "mask"])
def test_no_part_of_a_word_file_keeps_a_name(redact, tmp_path, style):
    original, copy = contract(tmp_path / "a.docx"), tmp_path / "b.docx"
    assert {name for _, name in leaks(original, IN_CONTRACT)} == set(IN_CONTRACT)
    told = redact(original, "--output", copy, "--style", style).err
    assert not leaks(copy, IN_CONTRACT)
    first = [(run.text, run.bold) for run in docx.Document(copy).paragraphs[0].runs][:3]
    texts = ["[PER1]", "在[LOC1]", "工作。"] if style == "label" else ["*", "*在*", "*工作。"]
    assert first == list(zip(texts, [None, True, None], strict=True))
    body = parts(copy)["word/document.xml"].decode()
    assert 'w:name="_PER1_"' in body and " REF _PER1_ \\h " in body
    assert "pictures: 1" in told and "embedded objects: 1" in told


@pytest.mark.slow
def test_a_word_file_with_no_names_keeps_its_text_and_formatting(redact, tmp_path):
    original = word.saved(tmp_path / "a.docx", word.run("今天天气很好，我们去公园散步。"))
    redact(original, "--output", "b.docx")
    before, after = parts(original), parts(tmp_path / "b.docx")
    for part in "document", "styles", "numbering", "theme/theme1", "fontTable", "settings":
        trees = (docx.oxml.parse_xml(own[f"word/{part}.xml"]) for own in (before, after))
        old, new = ([(e.tag, e.items(), e.text) for e in tree.iter("{*}*")] for tree in trees)
        assert old == new
    assert word_text(tmp_path / "b.docx") == word_text(original)


def roster(path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "张伟"
    for row in [
        ["姓名", "手机", "张伟", "李芳"],
        ["常有理", int(PHONE), 1.5, 7],
        ["张伟", KNOWN, 2, 8],
    ]:
        sheet.append(row)
    sheet.add_table(Table(displayName="表1", ref="A1:D3"))
    sheet["A2"].font = openpyxl.styles.Font(bold=True, name="微软雅黑")
    sheet["A2"].comment = Comment("李芳在北京工作。", "审阅者")
    sheet["A3"].hyperlink = "mailto:zw@example.com"
    sheet.oddHeader.left.text = "张伟"
    sheet.add_data_validation(
        DataValidation("list", formula1='"张伟,李芳"', sqref="F1", prompt="张伟")
    )
    chart = BarChart()
    chart.add_data(Reference(sheet, 3, 1, 4, 3), titles_from_data=True)
    chart.title = "张伟"
    sheet.add_chart(chart)
    hidden = book.create_sheet("其他")
    hidden.sheet_state = "veryHidden"
    hidden.append(["王敏在上海工作。", "=SUM(张伟!C2:C3,表1[李芳],李芳)", '=IF(A1="张伟",1,"")'])
    hidden.append(["=[1]赵敏!A1", "='张伟'!A3"])
    book.defined_names["李芳"] = DefinedName("李芳", attr_text="张伟!$D$2")
    book.properties.creator = "zhangwei"
    book.custom_doc_props.append(StringProperty(name="经办人", value="张伟"))
    book.save(path)
    cached = b"!A3</f><v>" + "张伟".encode() + b"</v>"
    second = re.sub(
        rb"!A3</f><v ?/>|!A3</f><v></v>", cached, parts(path)["xl/worksheets/sheet2.xml"]
    )
    repack(path, {"xl/worksheets/sheet2.xml": second.replace(b'r="B2"', b'r="B2" t="str"')})
    return path


IN_ROSTER = f"张伟 李芳 常有理 杭州 北京 审阅者 zw@example 王敏 上海 赵敏 zhangwei {PHONE}".split()


@pytest.mark.parametrize("style", ["label", "mask"])
def test_no_part_of_a_workbook_keeps_a_name(redact, tmp_path, style):
    original, copy = roster(tmp_path / "a.xlsx"), tmp_path / "b.xlsx"
    assert {name for _, name in leaks(original, IN_ROSTER)} == set(IN_ROSTER)
    redact(original, "--output", copy, "--style", style)
    assert not leaks(copy, IN_ROSTER)
    sheet, hidden = book = openpyxl.load_workbook(copy)
    assert book.sheetnames == ["_PER1_", "其他"] and list(book.defined_names) == ["_PER2_"]
    headings, row, _ = sheet.values
    assert (
        list(headings) == sheet.tables["表1"].column_names == ["姓名", "手机", "_PER1_", "_PER2_"]
    )
    assert row == (*(("[PER3]", "[PHONE1]") if style == "label" else ("***", "*" * 11)), 1.5, 7)
    assert (sheet["A2"].font.bold, sheet["A2"].font.name) == (True, "微软雅黑")
    assert hidden["B1"].value == "=SUM(_PER1_!C2:C3,表1[_PER2_],_PER2_)"
    assert hidden["B2"].value == "='_PER1_'!A3"


def with_part(path, kind, content, reference=""):
    """A workbook whose one sheet leads to another part."""
    book = openpyxl.Workbook()
    book.active["A1"] = KNOWN
    book.save(path)
    links = (
        '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
        f'<Relationship Id="x" Type="{OFFICE}/relationships/{kind}" Target="../a.xml"/>'
        "</Relationships>"
    )
    sheet = parts(path)["xl/worksheets/sheet1.xml"].decode()
    sheet = sheet.replace("</worksheet>", f"{reference}</worksheet>")
    changes = {"xl/worksheets/_rels/sheet1.xml.rels": links, "xl/worksheets/sheet1.xml": sheet}
    repack(path, changes | {"xl/a.xml": content})
    return path


@pytest.mark.parametrize(
    ("kind", "name"), [("pivotTable", "pivot tables"), ("novel", "novel parts")]
)
def test_a_part_that_cannot_be_cleaned_is_left_out(redact, tmp_path, kind, name):
    told = redact(with_part(tmp_path / "a.xlsx", kind, "<a>赵敏</a>"), "--output", "b.xlsx").err
    assert f"{name}: 1" in told and not leaks(tmp_path / "b.xlsx", ["赵敏"])


def test_or_stops_the_command_if_the_file_needs_it(redact, tmp_path):
    reference = f'<oleObjects><oleObject xmlns:r="{OFFICE}/relationships" r:id="x"/></oleObjects>'
    with_part(tmp_path / "a.xlsx", "oleObject", "赵敏", reference)
    assert "embedded objects" in redact("a.xlsx", "--output", "b.xlsx", status=2).err
    assert [own.name for own in tmp_path.iterdir()] == ["a.xlsx"]


def test_shared_strings_lose_their_sounds_and_what_no_cell_uses(redact, tmp_path):
    strings = (
        '<sst xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
        "<si><t>已删除</t></si><si><r><t>张</t></r><r><t>伟在杭州工作。</t></r>"
        '<rPh sb="0" eb="1"><t>zhāng</t></rPh></si></sst>'
    )
    path = with_part(tmp_path / "a.xlsx", "sharedStrings", strings)
    sheet = parts(path)["xl/worksheets/sheet1.xml"].decode()
    sheet = re.sub("<c .*</c>", '<c r="A1" t="s"><v>1</v></c>', sheet)
    repack(path, {"xl/worksheets/sheet1.xml": sheet})
    redact(path, "--output", "b.xlsx")
    kept = re.sub("<[^>]*>", "", parts(tmp_path / "b.xlsx")["xl/a.xml"].decode())
    assert kept.strip() == "[PER1]在[LOC1]工作。"


def test_a_folder_is_copied_with_no_names_in_its_paths(redact, tmp_path):
    (folder := tmp_path / "in" / "杭州").mkdir(parents=True)
    (folder / "张伟.txt").write_text(KNOWN)
    (folder / "李芳.txt").write_text("李芳在北京工作。")
    (tmp_path / "in" / "page.html").write_text(f"<p>{KNOWN}</p>")
    redact("in", "--output", "out")
    copies = {str(p.relative_to(tmp_path / "out")): p for p in (tmp_path / "out").rglob("*.*")}
    assert set(copies) == {"page.txt", "_LOC1_/_PER1_.txt", "_LOC1_/_PER1__2.txt"}
    assert copies["page.txt"].read_text().strip() == "[PER1]在[LOC1]工作。"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in/a.txt --output in/a.txt", "replace one of the inputs"),
        ("in/a.txt --output in", "replace one of the inputs"),
        ("in --output in/out", "among the inputs"),
        ("in/a.txt --output b.docx", "End its name in .txt"),
        ("a.html --output b.html", "End its name in .txt"),
        ("a.rtf --output b.rtf", "--format text"),
        ("a.xls --output b.xls", "as .xlsx"),
        ("bad.txt --output b.txt", "line 2"),
        ("bad.jsonl --output b.jsonl", "line 2"),
    ],
)
def test_a_refusal_leaves_everything_as_it_was(redact, tmp_path, arguments, message):
    (tmp_path / "in").mkdir()
    for name in "in/a.txt", "a.html", "a.rtf":
        (tmp_path / name).write_text(KNOWN)
    (tmp_path / "a.xls").write_bytes(b"\xd0\xcf\x11\xe0")
    (tmp_path / "bad.txt").write_bytes(b"a\n\xff")
    (tmp_path / "bad.jsonl").write_text("{}\n{'text': '张伟'}")

    def state():
        return {own: own.is_file() and own.read_bytes() for own in tmp_path.rglob("*")}

    before = state()
    assert message in redact(*arguments.split(), status=2).err
    assert state() == before


def test_a_pdf_becomes_text_that_tells_of_its_scanned_pages(redact, tmp_path):
    wrapped = drawn(
        "本院经审理查明，上述事实均有证据予以证实，本院予以确认，原告张", "伟在杭州工作。"
    )
    (tmp_path / "a.pdf").write_bytes(pdf(wrapped, SCAN))
    assert "End its name in .txt" in redact("a.pdf", "--output", "b.pdf", status=2).err
    assert "scanned pages: 1" in redact("a.pdf", "--output", "b.txt").err
    copy = (tmp_path / "b.txt").read_text()
    assert copy.startswith("[Scanned pages left out: 2]\n")
    assert copy.endswith("原告[PER1]在[LOC1]工作。")


FORMS = [
    ["名单"],
    ["制表人：", "和平", "日期：", "三月", "单位：", "万元"],
    ["序号", "姓名（必填）", "关系", "Phone No.", "身份证号"],
    [1, "常有理", "负责人", 88886666, 3.30106199001011e17],
    [2, "向日葵", "组员", "8888-7777", "H1234567(8)"],
    ["卡号", 121907654310801],
]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.docx"])
def test_headings_count_below_titles_with_notes_and_beside_their_values(redact, tmp_path, name):
    book, document = openpyxl.Workbook(), docx.Document()
    table, lines = document.add_table(0, 6), []
    for row in FORMS:
        book.active.append(row)
        texts = [f"{own:.0f}" if isinstance(own, float) else str(own) for own in row]
        lines.append(",".join(texts))
        for cell, text in zip(table.add_row().cells, texts, strict=False):
            cell.text = text
    (tmp_path / "a.csv").write_text("\n".join(lines))
    book.save("a.xlsx")
    document.save("a.docx")
    sheet = parts("a.xlsx")[part := "xl/worksheets/sheet1.xml"]
    assert b"e+17" in sheet
    repack("a.xlsx", {part: sheet.replace(b"e+17", b"E+017")})  # As LibreOffice writes it
    redact(name, "--output", copy := tmp_path / f"b{name[1:]}")
    kept = {"序号", "负责人", "组员"}
    names = {"和平", "常有理", "向日葵", "88886666", "7777", "990010", "H1234567", "765431"} | kept
    if name == "a.csv":
        left = {own for own in names if own in copy.read_text()}
    else:
        left = {own for _, own in leaks(copy, names)}
    assert left == kept


def test_a_cell_that_reads_as_a_heading_heads_nothing(redact, tmp_path):
    rows = "事项,姓名\n修改地址,{}\n退回3件商品,微信\n退货,{}\n"
    (tmp_path / "a.csv").write_text(rows.format("张伟", "常有理"))
    redact("a.csv", "--output", "b.csv")
    assert (tmp_path / "b.csv").read_text() == rows.format("[PER1]", "[PER2]")


def test_a_shared_string_is_read_under_each_of_its_headings(redact, tmp_path):
    book = openpyxl.Workbook()
    for row in ["备注", "姓名"], ["常有理", "常有理"]:
        book.active.append(row)
    book.save("a.xlsx")
    redact("a.xlsx", "--output", "b.xlsx")
    assert not leaks(tmp_path / "b.xlsx", ["常有理"])


def test_a_cell_of_several_lines_does_not_change_the_delimiter(redact, tmp_path):
    rows = '留言,电话\n"好的，收到\n可以，谢谢\n明白，再见",{}\n'
    (tmp_path / "a.csv").write_text(rows.format(88886666))
    redact("a.csv", "--output", "b.csv")
    assert (tmp_path / "b.csv").read_text() == rows.format("[PHONE1]")


def test_a_full_cell_does_not_outgrow_its_limit(redact, tmp_path, monkeypatch):
    monkeypatch.setattr("latticener.files.rewriting.sheets.MAX_CELL", len(KNOWN))
    redact(with_part(tmp_path / "a.xlsx", "novel", "<a/>"), "--output", "b.xlsx")
    assert openpyxl.load_workbook("b.xlsx").active["A1"].value == "*在*工作。"


def test_a_workbook_keeps_within_the_rules_of_excel(redact, tmp_path):
    book = openpyxl.Workbook()
    sheet, choices = book.create_sheet("张伟", 0), ",".join(["张伟"] * 80)
    for row in (
        ["张伟\n签收", "备注"],
        ["张伟", KNOWN],
        ['=INDIRECT(A2&"!A1")', '=INDIRECT("张伟!B2")'],
    ):
        sheet.append(row)
    sheet.add_table(table := Table(displayName="表1", ref="A1:B2"))
    table.tableColumns = [TableColumn(1, name="张伟\n签收"), TableColumn(2, name="备注")]
    sheet.add_data_validation(
        DataValidation("list", formula1=f'"{choices}"', sqref="F1", promptTitle=choices[:32])
    )
    book.save("a.xlsx")
    redact("a.xlsx", "--output", "b.xlsx")
    assert not leaks(tmp_path / "b.xlsx", ["张伟"])
    sheet = openpyxl.load_workbook("b.xlsx")["_PER1_"]
    assert (sheet["A2"].value, sheet["B3"].value) == ("_PER1_", '=INDIRECT("_PER1_!B2")')
    assert unescape(sheet["A1"].value) == sheet.tables["表1"].column_names[0] == "_PER1_\n签收"
    (rule,) = sheet.data_validations.dataValidation
    assert len(rule.formula1) <= 257 and len(rule.promptTitle) <= 32
