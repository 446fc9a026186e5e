import pytest

import latticener
from latticener.errors import InputError
from latticener.files.rewriting.edits import edited
from latticener.tagging.redaction import Redactor


@pytest.fixture(scope="module")
def general():
    return latticener.load()


def test_each_name_has_one_number_and_harmless_types_stay(general):
    text = "2024年3月5日，董事长张伟在杭州见了李芳。张伟的电话是138 0013 8000，即13800138000。"
    assert general.redact(text) == (
        "2024年3月5日，董事长[PER1]在[LOC1]见了[PER2]。[PER1]的电话是[PHONE1]，即[PHONE1]。"
    )
    assert general.redact(text, types="DATE", style="mask") == "*" * 9 + text[9:]
    assert general.only("LOC").redact(text) == text.replace("杭州", "[LOC1]")


@pytest.mark.parametrize(
    ("mention", "hidden"),
    [
        ("張偉", "[PER1]"),
        ("张\u200b伟", "[PER1]"),
        ("张\u3000伟", "[PER1]"),
        ("**张**伟", "**[PER1]**"),
        ("张<b>伟</b>", "[PER1]<b></b>"),
        ("&#24352;伟", "[PER1]"),
        ("%E5%BC%A0%E4%BC%9F.md", "[PER1].md"),
        ("\\u5f20\\u4f1f", "[PER1]"),
        ('<img alt="张伟">', '<img alt="[PER1]">'),
        ("ＴＩＭ cook", "[PER2]"),
        ("Al", "[PER3]"),
        ("Also", "Also"),
        ("张\t伟", "张\t伟"),
        ("紧张", "紧张"),
    ],
)
def test_a_mention_is_found_however_it_is_written(tagger, mention, hidden):
    """The model does not read the mention, so only the search for known names can find it."""

    def ask(hide):
        for name in "张伟", "Tim Cook", "Al", "张":
            hide(name, "author")
        return edited(mention, hide(mention, guess=False))

    assert Redactor(tagger.model, "label").run(ask, ask) == hidden


def test_several_texts_share_their_numbers(general):
    texts = ["张伟来了。", "", "**李芳**和[张伟](#2)走了。"]
    assert general.redact(texts) == ["[PER1]来了。", "", "**[PER2]**和[[PER1]](#2)走了。"]


def test_a_name_that_only_an_attribute_holds_is_found(general):
    assert "李芳" not in general.redact('<p>合影<img alt="记者李芳" src="1.png"></p>')


def test_a_doubtful_span_is_hidden_and_so_are_its_other_mentions(general):
    text = "问问冬至来不来。\n\n冬至"
    assert not general.predict(text, types="PER")
    assert general.redact(text) == "问问[PER1]来不来。\n\n[PER1]"


@pytest.mark.xfail(strict=True, reason="The general model has no doubt that this is no name.")
def test_a_name_that_reads_as_a_phrase_is_hidden(general):
    assert "常有理" not in general.redact("请常有理同志讲话。")


def test_the_chances_of_types_agree_with_all_taggings(tagger):
    model, text = tagger.model, "张杭州"
    batch = model.featuriser.collate(model.gazetteer.mark(model.featuriser.scan([text]), 99))
    chances = model.network.decoder(batch).chances()
    for tagging in tagger.n_best(text, 100):
        for entity in tagging.entities:
            chances[entity.start : entity.end, model.labels.index(entity.label)] -= (
                tagging.probability
            )
    assert abs(chances).max() < 1e-3


def test_own_models_hide_forms_and_obey_patterns_and_ignored_words(tagger):
    tagger.add_pattern(r"DD\d{4}", "ORDER")
    tagger.ignore_words(["杭州"])
    assert tagger.redact("张伟在杭州工作。\nDD1234，a@example.com") == (
        "[PER1]在杭州工作。\n[ORDER1]，[EMAIL1]"
    )


def test_a_heading_announces_a_name_unless_it_is_ignored(tagger):
    def ask(hide):
        return [edited(cell, hide(cell, "姓 名")) for cell in ("婚否", "合计", "天气")]

    tagger.ignore_words(["婚否"])
    assert Redactor(tagger.model, "mask").run(ask, ask) == ["婚否", "合计", "**"]


def test_an_unknown_style_is_refused(tagger):
    with pytest.raises(InputError, match="label or mask"):
        tagger.redact("张伟", style="blur")


@pytest.mark.parametrize(
    ("text", "copy"),
    [
        ("明天让来福去趟深圳", "明天让[PER1]去趟[LOC1]"),
        ("请**张伟**和`李芳`参加。", "请**[PER1]**和`[PER2]`参加。"),
        (
            "北京字节云帆网络技术有限公司（以下简称云帆公司或“甲方”）起诉。\n\n云帆公司和甲方",
            "[ORG1]（以下简称[ORG1]或“甲方”）起诉。\n\n[ORG1]和甲方",
        ),
        (
            "杭州平安顺利物流有限公司（以下简称“顺利”或“公司”）成立。\n\n顺利和公司",
            "[ORG1]（以下简称“[ORG1]”或“公司”）成立。\n\n[ORG1]和公司",
        ),
    ],
)
def test_a_name_is_hidden_whole_and_alone_with_its_short_forms(general, text, copy):
    assert general.redact(text) == copy


def test_a_short_form_that_is_ignored_stays(general):
    (tagger := general.only(None)).ignore_words(["顺利"])
    assert tagger.redact("杭州平安顺利物流有限公司（以下简称“顺利”）") == "[ORG1]（以下简称“顺利”）"


def test_a_surname_stands_for_the_person_of_its_own_text(general):
    texts = ["张伟来了，张先生很高兴。", "张建国来了，张先生很高兴。"]
    assert general.redact(texts) == [f"[PER{n}]来了，[PER{n}]先生很高兴。" for n in (1, 2)]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("在**北京**见了**王小明**与**刘德华**。", ["北京", "王小明", "刘德华"]),
        ("原告张**与被告李**离婚。", ["张**", "李**"]),
        ("**被告**：张**，男。", ["张**"]),
    ],
)
def test_emphasis_is_no_part_of_a_name_but_a_mask_is(general, text, names):
    assert [entity.text for entity in general.predict(text, types=["PER", "LOC"])] == names


@pytest.mark.parametrize(
    ("before", "number", "label"),
    [
        ("账号：", "121907654310801", "BANK_CARD"),
        ("护照号为", "E12345678", "ID_CARD"),
        ("男，", "110108198503021234", "ID_CARD"),
        ("统一社会信用代码：", "91330106MA27XK1U3B", "CREDIT_CODE"),
        ("**微信**：", "gf_1988", "ACCOUNT"),
        ("QQ\t", "845612379", "ACCOUNT"),
        ("| 编号 | 电话（宅） |\n|---|---|\n| 1 | ", "88886666", "PHONE"),
        ("编号\t手机 Mobile\n1\t", "88886666", "PHONE"),
    ],
)
def test_a_number_that_no_check_confirms_is_told_by_its_label(general, before, number, label):
    assert general.redact(before + number) == f"{before}[{label}1]"
    assert general.redact(before + number, types="LOC") == before + number


def test_amounts_and_the_labels_of_a_form_stay(general):
    text = "账户：1000000元\n性 别\t女\t籍 贯\t无\t护照号\t无"
    assert general.redact(text) == text


def test_an_author_called_123_is_not_every_123(tagger):
    def ask(hide):
        return [
            edited(own, hide(own, heading)) for own, heading in [("123", "author"), ("123", "")]
        ]

    assert Redactor(tagger.model, "label").run(ask, ask) == ["[PER1]", "123"]
