import csv
import io

import pytest

from latticener.data.formats.tagged import STRAY_TAG, UNCLOSED_TAG
from latticener.text.schemes import SCHEMES, to_tags
from tests.data.helpers import EXPECTED, HANGZHOU, document

AWKWARD = [*EXPECTED, document('a, "b"; O|，', (1, 4, "Job Title"))]
ROWS = "我 O\n在 O\n杭 B-LOC\n州 I-LOC\n"


def sentences(documents, scheme="bio"):
    for one in documents:
        tags = to_tags([entity.span for entity in one.entities], len(one.text), scheme)
        yield list(zip(one.text, tags, strict=True))


def sheet(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize(
    "top",
    [[], [["Token", "Tag"]], [["字", "标签"]], [["NER 标注", ""], ["", ""], ["字符", "类型"]]],
)
def test_as_a_spreadsheet_saves_it(read, delimiter, quoting, top):
    rows = [row for sentence in sentences(AWKWARD) for row in [*sentence, ("", "")]]
    content = "\ufeff" + sheet(top + rows, delimiter=delimiter, quoting=quoting)
    assert read(content).documents == AWKWARD


@pytest.mark.parametrize(
    "row",
    [
        lambda s, i, token, tag: [s, token, tag],
        lambda s, i, token, tag: [i + 1, token, tag],
        lambda s, i, token, tag: ["news.txt", f"s{s}", i, token, "n", tag, 0.5],
        lambda s, i, token, tag: ["" if i else f"Sentence: {s}", token, tag],
    ],
)
def test_ids_mark_sentences_where_no_row_is_blank(read, row):
    numbered = enumerate(sentences(EXPECTED))
    rows = [row(s, i, *pair) for s, pairs in numbered for i, pair in enumerate(pairs)]
    assert read(sheet(rows)).documents == EXPECTED


@pytest.mark.parametrize(
    "content",
    [
        "我 O\n在\tO\n  杭   B-LOC \n州\t\tI-LOC\t\n \n\u3000\n",
        "我, o\n在, o\n杭, b-LOC\n州, i-loc\n",
        "我\u3000O\n在\u3000O\n杭\u3000B-LOC\n州\u3000I-LOC\n",
        "O 我\nO 在\nB-LOC 杭\nI-LOC 州\n",
        "-DOCSTART- -X- O\n我 -X- _ O\n在 -X- _ O\n杭州 -X- _ B-LOC\n",
        "我 PN B-NP O\n在 P B-PP O\n杭州 NR B-NP B-LOC\n",
        "我 O S-r\n在 O S-p\n杭 B-LOC B-ns\n州 I-LOC E-ns\n",
        "#\n# made by hand\n#text = 我在杭州\n我 O\n# a note\n在 O\n杭州 B-LOC\n",
        "My corpus\n\n我 O\n在 O\n杭州 B-LOC\n",
        "sep=;\n我;O;;\n在;O;;\n杭;B-LOC;;\n州;I-LOC;;\n\x1a",
        "pos,word,ner\nr,我,O\np,在,O\nns,杭州,B-LOC\n",
        ",我,O\n,在,O\n,杭州,B-LOC\n",
        "1 我 O\n2 在 O\n3 杭 B-LOC\n4 州 I-LOC\n".replace("1", "１"),
        ROWS.replace("\n", "\r"),
        ROWS.replace("\n", "\r\r\n"),
        f"```\n{ROWS}```\n",
    ],
)
def test_as_a_person_or_another_tool_writes_it(read, content):
    assert read(content).documents == [HANGZHOU]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("a O\n  O\nb O\n", "a b"),
        ("a O\n O\nb O\n", "a b"),
        ("a\tO\n\tO\nb\tO\n", "a b"),
        ("1 a O\n2   O\n3 b O\n", "a b"),
        ('a,O\n,,O\n",O\nb,O\n', 'a,"b'),
        ("Blue Oak\tO\n#话题#\tO\n", "Blue Oak#话题#"),
        ("{ O\n[ O\n", "{["),
        ("杭0 O\n310 O\n\ufffd\ufffd0 O\n", "杭3\ufffd\ufffd"),
        ("10 O\n20 O\n", "1020"),
        ("歼20 O\n起飞 O\n", "歼20起飞"),
    ],
)
def test_awkward_tokens(read, content, text):
    assert read(content).documents == [document(text)]


def test_files_joined_end_to_end(read):
    assert read(f"\ufefftoken tag\n{ROWS}" * 2).documents == [HANGZHOU] * 2


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_scheme_is_named(read, scheme):
    rows = (row for sentence in sentences(EXPECTED, scheme) for row in [*sentence, ()])
    source = read(sheet(rows))
    assert (source.documents, source.scheme, source.flaws) == (EXPECTED, scheme, [])


def test_broken_tags_are_reported_with_their_lines(read):
    source = read("甲 B-X\n乙 M-X\n\n丙 E-X\n丁 O\n")
    assert [(flaw.message, flaw.line) for flaw in source.flaws] == [
        (STRAY_TAG, 4),
        (UNCLOSED_TAG, 2),
    ]


def test_two_columns_of_tags_need_the_option(read, refusal):
    content = "我 O O\n在 O O\n杭 B-LOC B-ORG\n州 I-LOC O\n"
    assert "--columns 1,3 (data.columns" in str(refusal(content))
    assert read(content, columns=(1, 2)).documents == [HANGZHOU]
    assert "3 columns" in str(refusal(content, columns=(1, 4)))


def test_a_whole_sentence_on_each_row_is_not_taken_for_a_token(read):
    source = read("杭 州 好\tB-LOC I-LOC O\n我 在 杭 州\tO O B-LOC I-LOC\n")
    assert source.documents == [document("杭州好", (0, 2, "LOC")), HANGZHOU]


def test_integer_tags_need_their_names(read, refusal):
    content = "我 0\n在 0\n杭 1\n州 2\n"
    assert "--tag-names" in str(refusal(content))
    assert read(content, tag_names=["O", "B-LOC", "I-LOC"]).documents == [HANGZHOU]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("你\n" + ROWS, 1, "has no tag"),
        ("你\n\n" + ROWS, 1, "has no tag"),
        ("你O\n" + ROWS, 1, "has no tag"),
        ("北京\n是 O\n首都 O\n", 1, "has no tag"),
        ("你 X-PER\n" + ROWS, 1, "is not a tag"),
        (ROWS + "#\n" + ROWS, 5, "has no tag"),
        (ROWS + "的 B\n", 5, "is not a tag"),
        (ROWS + "的 O 人 O\n", 5, "4 columns"),
        (ROWS + "Blue Oak B-ORG\n", 5, "with tabs"),
        ("\n我在杭州工作。\n", 2, "--format"),
    ],
)
def test_a_faulty_row_is_refused_with_its_line(refusal, content, line, cause):
    error = refusal(content)
    assert error.line == line
    assert cause in str(error)
