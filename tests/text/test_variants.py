import unicodedata

import pytest
from opencc import OpenCC

from latticener import Lexicon
from latticener.config.lexicon import TextConfig
from latticener.lexicon import Entry
from latticener.text.normalise import Normaliser
from latticener.text.variants import known_variants

NORMALISE = Normaliser.of(TextConfig())


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("臺灣與廣東的銀行", "台湾与广东的银行"),
        ("裡裏衞生", "里里卫生"),  # Taiwan's and Hong Kong's own forms
        ("⻓沙，⼴州，⻄安，⿊⻰江", "长沙,广州,西安,黑龙江"),
        ("⾨⾺⻑", "门马长"),  # Radicals whose character is Traditional
        ("\uf9e1\uf90a\U0002f83f", "李金周"),
        ("什么著名𠮷😀", "什么著名𠮷😀"),
    ],
)
def test_variants_read_as_simplified_characters(written, plain):
    assert NORMALISE(written) == plain


@pytest.mark.parametrize("conversion", ["s2t", "s2tw", "s2hk"])
def test_text_that_was_converted_by_its_phrases_reads_as_before(conversion):
    text = "乾隆皇帝后来在台湾发现头发干了，里面的面条属于卫生系统，范围和钟表都很复杂"
    converted = OpenCC(conversion).convert(text)
    assert converted != text
    assert NORMALISE(converted) == NORMALISE(text)


def test_no_plain_form_is_a_variant_and_every_kangxi_radical_is_one():
    variants, plain = set(known_variants()[::2]), set(known_variants()[1::2])
    assert not variants & plain
    assert {chr(code) for code in range(0x2F00, 0x2FD6)} <= variants
    assert all(unicodedata.name(char, "CJK UNIFIED").startswith("CJK UNIFIED") for char in plain)


def test_it_can_be_switched_off():
    assert Normaliser.of(TextConfig(variants=False))("臺⻓") == "臺⻓"


@pytest.mark.parametrize("order", [1, -1])
def test_an_entry_in_variants_does_not_take_over_the_tag_of_the_plain_one(order):
    entries = [Entry("为", 900, "p"), Entry("為", 5, "zg"), Entry("臺北", 1, "ns")][::order]
    lexicon = Lexicon(entries, normaliser=NORMALISE)
    tags = [lexicon.tag_names[tag] for tag in lexicon.tags[lexicon.ids(["为", "台北"])]]
    assert (len(lexicon), tags) == (2, ["p", "ns"])
