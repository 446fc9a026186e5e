import gzip
import io
import logging

import pytest

from latticener.config.lexicon import LexiconSource
from latticener.errors import InputError
from latticener.lexicon import Entry, read_entries
from latticener.lexicon.sources import IN_A_CONFIG, read_source
from tests.data.helpers import INPUTS

FULL_COLUMNS = ["word", "frequency", "tag"]
FULL = [
    Entry("青禾云", 1200, "ORG"),
    Entry("Model 3", 50, "PRODUCT"),
    Entry("Blue Oak", 7, "ORG"),
    Entry("*ST青禾", 3, "ORG"),
    Entry("杭州", 900, "ns"),
]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "words.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        source = LexiconSource(path=path, **options)
        return list(read_source(source, ["PER.NAM", "name"], IN_A_CONFIG))

    return read


def table(template, entries=FULL):
    return "".join(template.format(*entry, i=i) + "\n" for i, entry in enumerate(entries, start=1))


@pytest.mark.parametrize(
    "template",
    [
        *(delimiter.join(["{0}", "{1}", "{2}"]) for delimiter in "\t,;|，:/ \u3000"),
        "{0} \t {1} \t {2} ",
        "{0}\t\t{1}\t\t{2}",
        "{0:<12}{1:>6}   {2}",
        "  {0}, {1}, {2}",
        '"{0}","{1}","{2}"',
        '"{0}"\t{1}\t"{2}"',
        "{0},{1},{2},,",
        ",{0},{1},{2}",
        "{0}\t{2}\t{1}",
        "{0} {2} {1}",
        "{2},{0},{1}",
        '{0},"{1:,}",{2}',
        "{0}\t{1:,}\t{2}",
        "{0} {1:,} {2}",
        "{0};{1},0;{2}",
        "{0},{1:.3E},{2}",
        "{0},{1},{2}\n,,\n",
    ],
)
def test_every_layout_of_three_columns(read, template, caplog):
    assert read(table(template)) == FULL
    assert not caplog.records


@pytest.mark.parametrize("delimiter", ["\t", ",", ";", " "])
def test_either_column_may_be_left_out(read, delimiter):
    counted = [Entry(f"{word}{n}号", count) for n in range(11) for word, count, _ in FULL]
    assert read(table(f"{{0}}{delimiter}{{1}}", counted)) == counted
    assert read(table(f"{{0}}{delimiter}{{2}}")) == [Entry(w, 0, tag) for w, _, tag in FULL]


@pytest.mark.parametrize("delimiter", ["\t", ","])
def test_each_line_may_leave_out_what_it_likes(read, delimiter):
    text = "青禾云|120|ORG\n南京|LOC\nModel 3\n云计算|5\nBlue Oak\n张三|per.nam\n台中\n"
    assert read(text.replace("|", delimiter)) == [
        Entry("青禾云", 120, "ORG"),
        Entry("南京", 0, "LOC"),
        Entry("Model 3"),
        Entry("云计算", 5),
        Entry("Blue Oak"),
        Entry("张三", 0, "per.nam"),
        Entry("台中"),
    ]


def test_lists_pasted_together_keep_their_own_delimiters(read):
    text = (
        "青禾云 1200 ORG\nModel 3,50,PRODUCT\nBlue Oak\t7\tORG\n\ufeff*ST青禾\t3\tORG\n杭州,900,ns"
    )
    assert read(text) == FULL


@pytest.mark.parametrize(
    "words",
    [
        [
            "青禾云",
            "Model 3",
            "Blue Oak",
            "*ST青禾",
            "iPhone 15 Pro",
            "C#",
            "#话题#",
            "007",
            "24/7",
        ],
        ["Apple, Inc.", "南京", "10,000米", "杭州", "Warhammer 40,000", "AT&T"],
        ["一寸光阴一寸金，寸金难买寸光阴", "百闻不如一见，百见不如一干"],
        ["Blue Oak", "Red Oak", "White Oak", "Vitamin C", "Model X"],
        ["苹果 iPhone", "华为 Mate 60", "小米 Max"],
        ['5" 软盘', '"引号', "[微笑]"],
        ["Model 3"],
        ["流浪地球：2", "歼/20", "青禾云"],
        ["青禾 Co.,Ltd", "蓝桥 Co.,Ltd", "杭州"],
        ["词语"],
    ],
)
def test_a_plain_list_keeps_its_lines_whole(read, words):
    assert read("\n".join(words)) == [Entry(word) for word in words]


@pytest.mark.parametrize(
    ("preamble", "template"),
    [
        ("word,frequency,type\n", "{0},{1},{2}"),
        ("Word\tCount\tEntity Type\n", "{0}\t{1}\t{2}"),
        ("词语 词频 词性\n", "{0} {1} {2}"),
        ("公司,出现次数（次）,实体类型\n", "{0},{1},{2}"),
        ("客户,热度,归属\n", "{0},{1},{2}"),
        ("序号,类别,备注,名称,词频\n", "{i},{2},第{i}条,{0},{1}"),
        ("name,freq,label\n", "{0},{1},{2}"),
        ("自定义词表,,\n导出于 2024-05-01,,\n,,\nword,freq,tag\n", "{0},{1},{2}"),
        ("Word list 2024\nword\tfreq\ttag\n", "{0}\t{1}\t{2}"),
        ("Word list 2024\n\nword freq tag\n", "{0} {1} {2}"),
        ("自定义词表\n\n", "{0}\t{1}\t{2}"),
        ("自定义词表,,\n,,\n", "{0},{1},{2}"),
        ("```csv\n", "{0},{1},{2}"),
        ("sep=;\n", "{0};{1};{2}"),
        ("# my words, by hand\n\n", "{0} {1} {2}"),
    ],
)
def test_headers_and_titles_are_not_entries(read, preamble, template):
    assert read(preamble + table(template)) == FULL


def test_a_single_column_may_have_a_header_and_quotes(read):
    assert read('词语\n青禾云\n"Apple, Inc."\n"小米 14"\n') == [
        Entry("青禾云"),
        Entry("Apple, Inc."),
        Entry("小米 14"),
    ]


@pytest.mark.parametrize(
    "first", ["名称\t30\tn", "词语\tn", "name\tname", "青禾云", "类型\tORG", "青禾云\tBRANDS"]
)
def test_a_first_entry_is_not_taken_for_a_header(read, first):
    entries = read(f"{first}\n" + table("{0}\t{1}\t{2}"))
    assert [entry.word for entry in entries] == [first.split("\t")[0]] + [e.word for e in FULL]


def test_a_total_and_a_missing_count_from_a_spreadsheet(read):
    assert read("word,count,type\n杭州,NaN,LOC\n合计,5,\n") == [Entry("杭州", 0, "LOC")]


def test_a_heading_decides_whatever_its_cells_look_like(read):
    text = "word,count,type\n感冒,N/A,疾病\n耳机,5,3C\n杭州,LOC\n"
    assert read(text) == [Entry("感冒", 0, "疾病"), Entry("耳机", 5, "3C"), Entry("杭州", 0, "LOC")]


def test_an_entity_type_is_preferred_to_a_part_of_speech(read):
    assert read("杭州,ns,LOC\n张三,nr,PER\n") == [Entry("杭州", 0, "LOC"), Entry("张三", 0, "PER")]


@pytest.mark.parametrize("template", ["词{}", "词{}\t5", "词{},5,", "词{} 5"])
def test_one_typed_entry_among_thousands_keeps_its_type(read, template):
    lines = [template.format(i) for i in range(4500)]
    lines.insert(1001, "青禾云\t7\tORG" if "\t" in template else "青禾云,7,ORG")
    entries = read("\n".join(lines))
    assert entries[1001] == Entry("青禾云", 7, "ORG")
    assert entries[-1] == Entry("词4499", 5 * ("5" in template))


def test_a_cell_may_hold_a_line_break_or_a_tab(read):
    assert read('"Blue\nOak",7,ORG\nRed\tOak,5,ORG\n杭州,9,ns\n') == [
        Entry("Blue Oak", 7, "ORG"),
        Entry("Red\tOak", 5, "ORG"),
        Entry("杭州", 9, "ns"),
    ]


def test_in_a_table_a_line_with_no_delimiter_is_one_word(read):
    assert read("word,count\n杭州,5\nMate 60\n小米 14")[1:] == [Entry("Mate 60"), Entry("小米 14")]
    assert read(table("{0}\t{1}") + "Mate 60\n小米 14\n")[-2:] == [
        Entry("Mate 60"),
        Entry("小米 14"),
    ]


def test_the_type_may_come_first(read):
    assert read("ORG Blue Oak\nloc 杭州\n") == [
        Entry("Blue Oak", 0, "ORG"),
        Entry("杭州", 0, "loc"),
    ]


def test_tags_of_the_users_own(read):
    expected = [Entry("阿司匹林", 0, "药品"), Entry("布洛芬", 0, "药品"), Entry("感冒", 0, "疾病")]
    for delimiter in "\t,， ":
        assert read(table(f"{{0}}{delimiter}{{2}}", expected * 2)) == expected * 2


def test_jiebas_user_dictionary(read):
    assert read("云服务 5\n王小明 2 nr\npip_tools 3 eng\n台南\n卡特琳 nz\nBlue Oak认证 2000\n") == [
        Entry("云服务", 5),
        Entry("王小明", 2, "nr"),
        Entry("pip_tools", 3, "eng"),
        Entry("台南"),
        Entry("卡特琳", 0, "nz"),
        Entry("Blue Oak认证", 2000),
    ]


def test_hanlps_dictionary_gives_the_first_of_several_tags(read):
    assert read("希望 v 386 n 96\n杭州 ns 9\n") == [Entry("希望", 386, "v"), Entry("杭州", 9, "ns")]


def test_thuocls_faults(tmp_path, caplog):
    path = tmp_path / "places.txt"
    path.write_bytes("\ufeff东村 \t 120\r西村\t3?\r南村\t\r\t5\r北村\t2\r".encode())
    with caplog.at_level(logging.INFO):
        entries = read_entries(path)
    assert entries == [Entry("东村", 120), Entry("西村"), Entry("南村"), Entry("北村", 2)]
    assert "1 kept without a malformed frequency (line 2)" in caplog.text
    assert "1 skipped for having no word (line 4)" in caplog.text


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("南京\n杭州\n小米 14\n", {"word": ("小米 14",), "word,frequency": ("小米", 14)}),
        ("南京 20\n杭州\nModel 3\n", {"word": ("Model 3",), "word,frequency": ("Model", 3)}),
        ("小米 14\n荣耀 90\n", {"word": ("荣耀 90",), "word,frequency": ("荣耀", 90)}),
        pytest.param(
            "".join(f"{brand} {n}\n" for brand in ("小米", "荣耀") for n in range(1, 41)),
            {"word": ("荣耀 40",), "word,frequency": ("荣耀", 40)},
            id="many-models",
        ),
        ("华为 Pro\n小米 Pro\n", {"word": ("小米 Pro",), "word,frequency,tag": ("小米", 0, "Pro")}),
        ("北京 大学\n清华 大学\n", {"word": ("清华 大学",)}),
        ("Blue Oak Company\nRed Oak Company\n", {"word": ("Red Oak Company",)}),
        ("apple 5\npear 3\n", {"word": ("pear 3",), "word,frequency": ("pear", 3)}),
        ("奥迪 TT\n本田 CRV\n", {"word": ("本田 CRV",), "word,frequency,tag": ("本田", 0, "CRV")}),
        (
            "南京 LOC\nModel 3\n小米 14 ORG\n",
            {"word,tag": ("小米 14", 0, "ORG"), "word,frequency,tag": ("小米", 14, "ORG")},
        ),
        (table("{1:>7} {0}"), {"frequency,word": ("杭州", 900), "skip,word": ("杭州",)}),
        (table('{0},{1},{2},"note {i},\nin two lines"'), {"word,frequency,tag,skip": FULL[-1]}),
        (table("{i},{0},{1},{2}"), {"skip,word,frequency,tag": FULL[-1]}),
        (
            "感冒,疾病,常见\n",
            {"word,tag,skip": ("感冒", 0, "疾病"), "word,skip,tag": ("感冒", 0, "常见")},
        ),
        (
            "名称,英文名称,类型\n蓝橡,Blue Oak,ORG\n",
            {"word,skip,tag": ("蓝橡", 0, "ORG"), "skip,word,tag": ("Blue Oak", 0, "ORG")},
        ),
    ],
)
def test_a_doubt_is_a_question_and_each_answer_works(read, caplog, text, readings):
    with pytest.raises(InputError, match="two ways") as question:
        read(text)
    for columns, last in readings.items():
        assert f"`columns: [{columns}]`" in str(question.value)
        assert read(text, columns=columns.split(","))[-1] == Entry(*last)
    assert not caplog.records


def test_a_list_that_is_given_a_type_does_not_guess_at_others(read):
    with pytest.raises(InputError, match="'北京 大学' can be read in two ways"):
        read("北京 大学\n清华 大学\n", label="ORG")
    assert read("杭州 LOC\n张三 PER\n", label="ORG")[0] == Entry("杭州", 0, "LOC")


def test_a_column_under_a_heading_of_the_users_own_is_no_type(read):
    assert read("序号,名称,地址\n1,青禾云,西湖区\n") == [Entry("青禾云")]


def test_columns_picks_from_a_wide_table(read):
    columns = ["skip", "tag", "word"]
    assert read("甲,X,青禾云,1\n乙,Y,杭州,2\n", columns=columns)[1] == Entry("杭州", 0, "Y")
    assert read("甲 X Blue Oak\n", columns=columns) == [Entry("Blue Oak", 0, "X")]
    assert read("Apple, Inc.\nPear, Ltd.\n", columns=["word"])[0] == Entry("Apple, Inc.")


def test_encodings_gzip_and_limit(read):
    text = table("{0}\t{1}\t{2}").replace("\n", "\r\n")
    assert read(gzip.compress(text.encode("utf-8-sig")), limit=2) == FULL[:2]
    assert read(text.encode("gb18030"), encoding="gb18030") == FULL
    assert read(text.encode("utf-16"), encoding="utf-16") == FULL
    with pytest.raises(InputError, match="gb18030"):
        read(text.encode("gb18030"))


def test_standard_input(monkeypatch):
    piped = io.BytesIO(table("{0} {1} {2}").encode())
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(piped))
    assert read_entries("-") == FULL


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no words"),
        ("\n# nothing yet\n", "no words"),
        ("word,frequency,type\n", "no words"),
        ("word,frequency,type\n,5,BRANDS\n,7,TEA\n", "no words"),
        ("长" * 300, "at most 255"),
        ('["南京", "杭州"]', "JSON"),
        ('{"text": "南京"}\n', "JSON"),
    ],
)
def test_what_is_no_word_list_is_refused(tmp_path, content, message):
    (tmp_path / "words.txt").write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_entries(tmp_path / "words.txt")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("words-latin.txt", ["宝马 X5", "奥迪 A6L", "比亚迪 汉 EV"]),
        ("words-commas.txt", ["Blue Oak, Inc.", "Green Grain, Inc."]),
        ("lac-dict.txt", ["禾木云图", "林小禾", "蓝桥社", "青禾镇"]),
    ],
)
def test_lists_of_products_and_other_tools(caplog, name, words):
    path = INPUTS.with_name("faults") / name
    assert [entry.word for entry in read_entries(path)] == words
    assert not caplog.records
    whole = [entry.word for entry in read_entries(path, columns=["word"])]
    assert whole == path.read_text(encoding="utf-8").splitlines()


def test_a_list_of_numbered_products_is_a_question():
    with pytest.raises(InputError, match=r"'小米 14' .*columns=\['word'\] or"):
        read_entries(INPUTS.with_name("faults") / "words-numbers.txt")


def test_names_may_be_numbers(read):
    assert read("360\tORG\n58\tORG\n") == [Entry("360", 0, "ORG"), Entry("58", 0, "ORG")]
