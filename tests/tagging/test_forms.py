"""Entities that are found by their form. In each case, 〖〗 mark what is to be found."""

import re

import pytest

from latticener.tagging.forms import FORMS, find_forms

# The identity number is the example of GB 11643, and the cards are the schemes' test numbers.
FOUND = {
    "PHONE": [
        "请拨〖13800138000〗联系",
        "〖138 0013 8000〗 〖139-0013-9000〗,〖137.0013.7000〗",
        "手机〖１３８００１３８０００〗。",
        "手机〖138\u200b0013\xa08000〗，〖138&nbsp;0013&nbsp;8000〗",
        "请联系〖138001\r\n38000〗办理",
        "〖13800138000〗\n〖13900139000〗\n",
        "联 系 〖1 3 8 0 0 1 3 8 0 0 0〗 办 理",
        "张三（〖13800138000〗）、李四(〖010-62013366〗)",
        "〖+86 138 0013 8000〗和〖(+86)13800138000〗和〖0086-10-62013366〗",
        "〖（010）62013366〗转8，〖0571—88881234〗，〖021- 56031201〗，〖01056279088〗",
        "电话：〖62013366〗、〖62013367〗或〖62013368〗，Tel:〖2345 6789〗",
        "客服热线〖95188〗，〖400-800-0088〗，拨打〖8008108888〗",
        "使馆〖+1 (202) 495-2266〗，〖+44 20 7946 0958〗，〖+852 2345 6789〗",
        "請洽〖(02)2345-6789〗或〖0912-345-678〗",
        "加vx〖13800138000〗",
        "1.〖13800138000〗\n2.〖13900139000〗",
        "〖13800138000〗万先生",
    ],
    "EMAIL": [
        "发到〖zhang.san+cv@mail.example.com.cn〗。",
        "邮箱〖13800138000@qq.com〗,〖ｌｉ＠ｅｘａｍｐｌｅ．ｃｏｍ〗",
        "Write to 〖li@example.org〗.\nThanks",
        "发到〖li@exam\nple.com〗即可",
    ],
    "URL": [
        "见〖https://example.com/a/13800138000?x=1&y=2#z〗了解",
        "官网（〖www.example.cn〗）、(〖http://example.com/a_(b)〗),〖example.com〗。",
        "〖http://a.example/x〗,〖http://10.0.0.1:8080/y〗.",
        "〖ｈｔｔｐ：／／ｗｗｗ．ｅｘａｍｐｌｅ．ｃｏｍ〗？",
        "见〖https://example.com/news/20\n24/a.html〗。",
        "〖https://example.com/〗\n1. 注册\n〖www.example.cn〗\n〖www.example.org/a〗",
        '<a href="〖https://example.com/〗">',
    ],
    "IP": [
        "来自〖192.168.1.1〗:8080和〖8.8.8.8〗。",
        "IP地址为〖1.2.3.4〗",
        "〖2001:db8::8a2e:370:7334〗断开",
    ],
    "ID_CARD": [
        "身份证〖11010519491231002X〗，",
        "〖110105 19491231 002x〗和〖１１０１０５１９４９１２３１００２Ｘ〗",
        "公民身份号码〖1101051949\n1231002X〗。",
        "旧证〖110105491231002〗",
    ],
    "BANK_CARD": [
        "转入〖6200000000000005〗的",
        "〖4111 1111 1111 1111〗 〖5555-5555-5555-4444〗 12",
        "〖6205 5000 0000 0000 004〗，〖3782 822463 10005〗",
        "卡号〖2223003122003222〗",
    ],
    "CREDIT_CODE": ["代码〖91110000600037341L〗，〖91350100M000100Y43〗。"],
    "PLATE": [
        "驾驶〖京A12345〗号车、〖粤B·D12345〗和〖沪A 12345F〗",
        "〖鲁Ｑ１２３４挂〗〖粵Z1234港〗 〖浙A·8B8C8〗",
    ],
}
LEFT_ALONE = [
    "共13912345678元，¥13912345678，13912345678.50元，13912345678股",
    "订单号：13912345678，订单编号4111111111111111，DD13912345678，913912345678",
    "身份证110105194912310021，卡号6200000000000006，代码91110000600037341M",
    "110105194913310021和202403051234567894",
    "圆周率3.13912345678，收入4001234567，62013366，增长+12345678",
    "接到电话12000多个，手机2023年出货，电话2023-03-05",
    "135\n2400\n1800\n13500\n120000\n",
    "2019 2020 2021 2022 2010-2015 2024-03-05 12:30:45",
    "版本10.0.0.1，v192.168.1.1，升级到14.0.3.0，1.2.3.4 总则，1.192.168.1.1，256.1.1.1",
    "@小明 说setup.py和ASP.NET，单价3@5.5",
    "全新GTX960，北京CBD123，京A123456789",
]


@pytest.mark.parametrize(("label", "marked"), [(k, v) for k in FORMS for v in FOUND[k]])
def test_a_form_is_found_as_it_is_written(label, marked):
    text = re.sub("[〖〗]", "", marked)
    expected = [
        (own.start() - 2 * before, own.end() - 2 * before - 2, label, own[1], 1.0)
        for before, own in enumerate(re.finditer("〖([^〗]+)〗", marked))
    ]
    assert [(*e.span, e.text, e.score) for e in find_forms(text)] == expected


@pytest.mark.parametrize("text", LEFT_ALONE)
def test_other_numbers_are_left_alone(text):
    assert find_forms(text) == []
