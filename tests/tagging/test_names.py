"""The table of names. In the texts, [P王] is a person, [L…] a place and [O…] a body."""

import csv
import io
import json
import re
import weakref

import pytest

import latticener
from latticener import Document, Entity
from latticener.cli import main
from latticener.tagging.names import NameRow, table_of_names, tagged

LABELS = {"P": "PER", "L": "LOC", "O": "ORG"}


def document(marked):
    text, entities = "", []
    for plain, letter, name in re.findall(r"([^\[]*)(?:\[(.)([^\]]*)\])?", marked):
        text += plain + name
        if name:
            entities.append(Entity(len(text) - len(name), len(text), LABELS[letter], name))
    return Document(text, tuple(entities))


def table(*texts):
    return table_of_names(map(document, texts))


@pytest.mark.parametrize(
    ("text", "aliases"),
    [
        ("[O岚石控股有限公司]（以下简称“[O岚材]”或“公司”）说，[P岚材]", "岚材"),
        ("[O远帆投资合伙企业（有限合伙）]，下称[O甲方]。", "甲方"),
        ("[O世界卫生组织]（[OWHO]）说，[OＷＨＯ]和[O世卫组织]", "WHO 世卫组织"),
        ("[O中国证券监督管理委员会]说，[O证监会]、[O证监会]即[O中国证监会]", "证监会 中国证监会"),
        ("[O国家发展和改革委员会]说，[O发改委]", "发改委"),
        ("[O中国工商银行股份有限公司]说，[O工商银行]即[O工行]", "工商银行 工行"),
        ("[O北京师范大学]说，[O北师大]", "北师大"),
        ("[O深圳市青禾科技有限公司]说，[O青禾公司]即[O青禾]", "青禾公司 青禾"),
        ("[P王建国]来了。[P王]总说，[P老王]即[P建国]", "王 老王 建国"),
        ("[P欧阳明]来了。[P欧阳]先生说", "欧阳"),
        ("[P蒂姆·库克]（[PTim Cook]）来了。[P库克]说", "Tim Cook|库克"),
        ("[L广西壮族自治区]即[L广西]", "广西"),
        ("[L美国]说，中[L美]", "美"),
    ],
)
def test_short_forms_join_their_full_name(text, aliases):
    first, *_ = entities = document(text).entities
    expected = tuple(aliases.split("|" if "|" in aliases else " "))
    assert table(text) == [NameRow(first.text, first.label, len(entities), 1, expected)]


@pytest.mark.parametrize(
    "text",
    [
        "[O北京师范大学]和[O北京大学]",
        "[O北京师范大学]和[O北大]",
        "[O北京大学中文系]和[O北京大学]",
        "[O中国人民银行]、[O中国工商银行]、[O中国银行]",
        "[O中国工商银行]和[O中行]",
        "[O中国石油化工股份有限公司]和[O中国石油]",
        "[O国家发改委]、[O北京市发改委]、[O发改委]",
        "[O青禾技术有限公司]、[O青禾终端有限公司]、[O青禾]",
        "[O青禾云]和[O青禾]，[O广东省监委]和[O广东省委]，[O美国国务院]和[O国务院]",
        "[O岚石公司]（[O青禾公司]）和[P张伟]（[P李娜]）",
        "[O青禾股份有限公司]的股东[O青禾集团]，[O银保监会]和[O银监会]",
        "[O北京大学]（[O北京大学医学部]）和[P张伟]（[P张伟明]）",
        "[O青禾公司]和[O岚石公司]（以下简称“两被告”），[O两被告]",
        "[P沈一舟]和[P沈一帆]，[P沈]总",
        "[P王建国]和[P王建]，[P王某]",
        "记者 [P陈宗明]报道，[P小陈]说",
        "[P何某雨]骗了[P何]女士",
        "[P李建国]说，[P李]先生和[P李]女士",
        "[P亨特·拜登]是[P拜登]之子",
        "[L吉林省]、[L吉林市]、[L吉林]，[L中东]和[L中]",
    ],
)
def test_different_names_stay_apart(text):
    names = {entity.text for entity in document(text).entities}
    assert {row.name for row in table(text)} == names


def test_names_add_up_over_texts_but_masked_and_partial_ones_do_not():
    texts = "[P张某]和[P林小禾]，[P张某]，[P王]总", "[P张某]和[P林\n小禾]、[P林小禾]，[P王]总"
    assert [(row.name, row.count, row.documents) for row in table(*texts)] == [
        *[("林小禾", 3, 2), ("张某", 2, 1)],
        *[("王", 1, 1), ("张某", 1, 1), ("王", 1, 1)],
    ]


def test_both_spellings_of_tai_are_one_name():
    assert table("[L臺北]和[L台北]") == [NameRow("臺北", "LOC", 2, 1)]


def test_a_short_form_holds_only_in_its_own_text():
    rows = table("[O南京大学]即[O南大]", "[O南开大学]即[O南大]", "[O南大]")
    assert [(row.name, row.count) for row in rows] == [
        ("南京大学", 2),
        ("南开大学", 2),
        ("南大", 1),
    ]


def test_names_that_are_declared_for_each_other_make_one_row():
    (row,) = table("[O青禾]（简称[O岚石]），[O岚石]（简称[O青禾]）")
    assert row.count == 4


def test_texts_are_let_go_as_they_are_read():
    class Text(str):
        pass

    alive = weakref.WeakSet()

    def texts():
        for number in range(20):
            assert len(alive) <= 3
            alive.add(text := Text(f"林小禾{number}" + "。" * 60_000))
            yield text

    found = tagged(texts(), lambda batch: [[Entity(0, 3, "PER", "林小禾")] for _ in batch])
    assert table_of_names(found) == [NameRow("林小禾", "PER", 20, 20)]


@pytest.mark.slow
def test_the_general_model_lists_people_places_and_bodies_unless_asked_for_others():
    tagger = latticener.load()
    text = "2024年3月5日，中国证券监督管理委员会在北京开会。证监会主席吴清出席。"
    assert tagger.names(text) == [
        NameRow("中国证券监督管理委员会", "ORG", 2, 1, ("证监会",)),
        NameRow("北京", "LOC", 1, 1),
        NameRow("吴清", "PER", 1, 1),
    ]
    assert [row.name for row in tagger.names([text], types="title")] == ["主席"]
    assert [row.label for row in tagger.only(["DATE", "PER"]).names([text])] == ["DATE", "PER"]


def test_the_command_writes_a_table(toy_model, tmp_path, capsys):
    (path := tmp_path / "news.txt").write_text(
        "记者在乌鲁木齐采访了青禾银行的经理张伟。\n" * 2, "utf-8"
    )
    assert main(["names", str(toy_model), str(path), "--types", "PER,ORG"]) == 0
    assert list(csv.reader(io.StringIO(capsys.readouterr().out.lstrip("\ufeff")))) == [
        ["name", "label", "count", "documents", "aliases"],
        ["青禾银行", "ORG", "2", "2", ""],
        ["张伟", "PER", "2", "2", ""],
    ]
    assert (
        main(["names", str(toy_model), str(path), "--output", str(out := tmp_path / "a.json")]) == 0
    )
    assert json.loads(out.read_bytes())[0]["aliases"] == []
