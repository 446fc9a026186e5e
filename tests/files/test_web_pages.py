import pytest

from latticener import InputError
from latticener.files import web_pages
from latticener.files.web_pages import page_text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<title>新闻</title><style>p{}</style><script>'张伟'</script><!--李娜-->好", "新闻\n\n好"),
        ("<p>北<b>京</b><a href=/上海>大学</a> &amp; <i>Blue</i>\n Oak", "北京大学 & Blue Oak"),
        (
            "<p>北京青禾\r\n   云图公司<p>张伟<br>李娜<br><br>王芳",
            "北京青禾云图公司\n\n张伟\n李娜\n\n王芳",
        ),
        ("<table><tr><th>姓名<th>电话<tr><td>张伟<td>138</table>好", "姓名\t电话\n张伟\t138\n\n好"),
        ("<ul><li>张伟<li><a>李娜</a>\n<a>王芳</a></ul>", "张伟\n\n李娜 王芳"),
        ("<ruby>张<rp>(</rp><rt>zhāng</rt></ruby>伟", "张伟"),
        ("<pre>张伟\n  李娜</pre>", "张伟\n  李娜"),
        ("<noscript><img src=a></noscript><svg><style>a{}</style></svg>", ""),
        pytest.param("<span>" * 3000 + "好", "好", id="deep"),
    ],
)
def test_the_text_is_what_a_reader_sees(markup, text):
    assert page_text(markup.encode(), "a.html", None) == text


@pytest.mark.parametrize(
    ("head", "saved_as", "named"),
    [
        ('<meta http-equiv="Content-Type" content="text/html; charset=gb2312">', "gbk", None),
        ("<meta charset='gb2312'>", "utf-8", None),
        ("", "utf-8-sig", None),
        ("", "utf-16", "utf-16"),
    ],
)
def test_a_page_may_name_its_encoding(head, saved_as, named):
    assert page_text(f"{head}朱镕基".encode(saved_as), "a.html", named) == "朱镕基"


def test_faults_are_named(monkeypatch):
    with pytest.raises(InputError, match="--encoding gb18030"):
        page_text("张伟".encode("gbk"), "a.html", None)
    with pytest.raises(InputError, match="nest more deeply than the limit"):
        page_text(b"<div>" * 10_001, "a.html", None)
    monkeypatch.setattr(web_pages, "MAX_TAGS", 2)
    with pytest.raises(InputError, match="limit of 2 tags"):
        page_text(b"<p><p><p>", "a.html", None)
