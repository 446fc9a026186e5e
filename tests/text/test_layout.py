import random

import pytest
import regex

from latticener.document import Document, Entity
from latticener.text.layout import SEAM, read, read_document, spoiled_type

PROSE = "经过三个月的筹备以及多方面的反复协商，这项计划最终还是交给了浙"


def shown(text):
    return read(text, invisible=True, layout=True).text.replace(SEAM, "~")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("甲\u3000\u3000乙丙\xa0丁戊 \u2003己", "甲 乙丙 丁戊 己"),
        ("姓名 \t 王芳", "姓名\t王芳"),
        ("好👨‍👩‍👧🇨🇳的1️⃣是👍🏻吧❤️", "好\t的\t是\t吧\t"),
        ("Intel® Core™ 3号", "Intel® Core™ 3号"),
        ("Jose\u0301来了", "Jose来了"),
        ("AT&amp;T&nbsp;&amp;nbsp;&#21271;&#x4EAC;&quot;", 'AT&T 北京"'),
        ("R&D;A&B &nothing; &#0;", "R&D;A&B &nothing; \ufffd"),
        ('<P class="a">甲<em>乙</em>丙</P><td>丁</td>', "\n甲~乙~丙\n丁\t"),
        ("甲&lt;br&gt;乙&lt;丙&gt;", "甲\n乙<丙>"),
        ("<春秋> <Tim Cook> a<b and c>d", "<春秋> <Tim Cook> a<b and c>d"),
        ("李 明 在 2024 年 3 月 到 了 A 区 。", "李明在2024年3月到了A区。"),
        ("审\u3000判\u3000长\u3000\u3000李强", "审判长 李强"),
        ("王 芳  李\u3000明\u3000\u3000张建国  刘 敏", "王芳 李明 张建国 刘敏"),
        ("京 沪 高铁  王 芳芳", "京 沪 高铁 王 芳芳"),
        ("中&shy;国&#8203;人<td nowrap class = 'a'>甲<o:p></o:p>", "中国人\t甲~"),
        ("原告：张伟，男\n被告：王芳，女", "原告：张伟，男\n被告：王芳，女"),
        ("我们到了北京大\n学，真好😀 哈", "我们到了北京大~学，真好\t哈"),
        ("张伟 王芳 李敏 刘静", "张伟 王芳 李敏 刘静"),
        ("1 2 3 4 号 a b c", "1 2 3 4 号 a b c"),
        ("交给了浙\r\n  江大学，由他们负责。", "交给了浙~江大学，由他们负责。"),
        (f"{PROSE}\n江大学", f"{PROSE}~江大学"),
        ("张伟\n王芳\r\n李敏", "张伟\n王芳\n李敏"),
        ("他走了。\n王芳来了，", "他走了。\n王芳来了，"),
        ("名单如下：\n王芳，李敏", "名单如下：\n王芳，李敏"),
        ("通知\n\n王芳，请来。", "通知\n王芳，请来。"),
        ("通知\n\u3000\u3000王芳，请来。", "通知\n王芳，请来。"),
        ("甲，乙\t北京\n上海\t丙，丁", "甲，乙\t北京\n上海\t丙，丁"),
    ],
)
def test_what_is_read(text, expected):
    assert shown(text) == expected


def test_each_character_stands_for_whole_graphemes_of_the_original_in_order():
    parts = [
        *"北京大学，。a1 \t\n\u3000\u200b",
        "\r\n",
        "👍🏻",
        "👨‍👩‍👧",
        "e\u0301",
        "&nbsp;",
        "<b>",
    ]
    rng = random.Random(1)
    for _ in range(500):
        text = "".join(rng.choices(parts, k=rng.randrange(25)))
        reading, last = read(text, invisible=True, layout=True), 0
        edges = {0, *(found.end() for found in regex.finditer(r"\X", text))}
        for row, char in enumerate(reading.text):
            start, end = reading.original_span(row, row + 1)
            assert last <= start < end
            assert reading.span(start, end) == (row, row + 1)
            assert char.isspace() or (text[start] == char and {start, end} <= edges)
            last = end
        assert regex.findall("[北京大学]", reading.text) == regex.findall("[北京大学]", text)


def test_gold_entities_move_with_the_text_and_lose_their_blanks():
    text = "😀&nbsp; 张 伟 说 了 <b>北京</b>"
    spans = (0, 1, "X"), (7, 12, "PER"), (16, 25, "LOC")
    document = Document(text, tuple(Entity(*span, text[span[0] : span[1]]) for span in spans))
    moved = read_document(document, invisible=True, layout=True)
    assert [(e.text, moved.text[e.start : e.end]) for e in moved.entities] == [
        ("张伟", "张伟"),
        ("北京", "北京"),
    ]


def test_a_type_that_often_holds_emoji_is_noticed_and_a_slip_is_not():
    def labelled(names):
        return [Document(name, (Entity(0, len(name), "NICK", name),)) for name in names]

    assert spoiled_type(labelled(["小🐻熊"] * 3 + ["小熊"] * 20)) == "NICK"
    assert spoiled_type(labelled(["小🐻熊"] * 3 + ["小熊"] * 200)) is None
