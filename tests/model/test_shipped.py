"""The general model, which is also the base. These sentences are made up, and model-labelled."""

import json
import re
import shutil
from pathlib import Path

import pytest

import latticener
from latticener.cli import main
from latticener.config.loading import load_config
from latticener.model.folder import SHIPPED, load_model
from latticener.training.warm_start import find_origin
from tests import toy

FIXTURES, THREE_TYPES = Path(__file__).parents[1] / "fixtures", ("PER", "LOC", "ORG")


@pytest.fixture(scope="module")
def general():
    return latticener.load(device="cpu")


def marked(tagger, text, types=THREE_TYPES):
    for entity in reversed(tagger.predict(text, types=types)):
        text = f"{text[: entity.start]}[{entity.text} {entity.label}]{text[entity.end :]}"
    return text


def unmarked(text):
    return re.sub(r"\[| [A-Z]+\]", "", text)


@pytest.mark.parametrize(
    "expected",
    [
        "[王小明 PER]毕业于[北京大学 ORG]，现在住在[杭州 LOC]。",
        "[聯合國 ORG]秘書長昨天訪問了[廣州 LOC]。",
        "他从[⻓沙 LOC]飞到[⼴\u200b州 LOC]。",
        "[苹果 ORG]CEO [Tim Cook PER]昨天会见了[IBM ORG]的高管。",
        "今天天气很好，我们去散步吧。",
        "[Tim Cook PER]昨天访问了[IBM ORG]。",
        "[Tim Cook PER]是[苹果公司 ORG]的CEO。",
        "昨天[Tim Cook PER]到了[上海 LOC]。",
        "据 [Tim Cook PER] 透露，新品将在秋天发布。",
        "我见过[Tim Cook PER]。",
    ],
)
def test_people_places_and_organisations(general, expected):
    assert marked(general, unmarked(expected)) == expected


def test_each_of_the_fifteen_types(general):
    expected = [
        "[3月5日 DATE]，[王小明 PER]在[杭州 LOC]花[6999元 MONEY]买了一部[iPhone 15 PRODUCT]。",
        "[腾讯 ORG][总裁 TITLE][刘炽平 PER]在[下午3点 TIME]宣布，收入增长了[8% PERCENT]。",
        "这位[25岁 QUANTITY]的[藏族 NORP]姑娘把《[红楼梦 WORK]》译成了[英语 LANGUAGE]。",
        "[北京冬奥会 EVENT]期间，各地严格执行《[食品安全法 LAW]》。",
    ]
    assert [marked(general, unmarked(own), None) for own in expected] == expected
    assert set(re.findall(r" ([A-Z]+)\]", "".join(expected))) == set(general.model.labels)


def test_text_as_it_really_comes(general):
    """The model never learned from these. Its card says which of them it gets wrong."""
    gold = latticener.read(FIXTURES / "faults/real-text.jsonl", offsets="code-points")
    found = general.predict([document.text for document in gold], types=THREE_TYPES)
    pairs = zip(gold, found, strict=True)
    wrong = [d.text for d, own in pairs if [e.span for e in d.entities] != [e.span for e in own]]
    assert len(wrong) <= 3, wrong


def test_the_general_model_takes_added_names():
    tagger, names = latticener.load(), ["青禾云", "慢半拍", "一点灵犀", "小满", "好邻居", "深蓝"]
    tagger.add_words(names, label="ORG")
    for name in names:
        assert f"[{name} ORG]" in marked(tagger, f"他去年加入了{name}，负责产品。")


def test_a_folder_called_general_comes_first(toy_model, tagger, tmp_path, monkeypatch, capsys):
    def predicted():
        assert main(["predict", "general", "--text", "张伟在北京工作。"]) == 0
        return json.loads(capsys.readouterr().out)["entities"]

    monkeypatch.chdir(tmp_path)
    shipped = predicted()
    shutil.copytree(toy_model, "general")
    assert shipped != predicted() == [e.to_json() for e in tagger.predict("张伟在北京工作。")]


@pytest.mark.parametrize("start", ["train.base=auto", "train.start_from=general"])
@pytest.mark.slow
def test_a_few_labels_find_names_that_they_never_showed(tmp_path, start):
    data = {
        split: toy.write(tmp_path / split, toy.sentences(30, split)) for split in ("train", "dev")
    }
    latticener.train({"data": data, "output": tmp_path / "run"}, [start, "train.epochs=12"])
    found = marked(latticener.load(tmp_path / "run"), "布莱尔和欧阳修都没有到过拉萨或者巴西。")
    assert found == "[布莱尔 PER]和[欧阳修 PER]都没有到过[拉萨 LOC]或者[巴西 LOC]。"


def test_the_resolved_config_of_an_earlier_run_still_starts_from_the_base():
    sizes = {"char": 96, "bigram": 32, "segment": 16, "word": 48, "context": 64, "hidden": 128}
    model = {f"{part}_size": size for part, size in sizes.items()} | {"layers": 1, "head": "crf"}
    text = dict.fromkeys(["digits", "width", "case", "variants", "invisible"], True)
    settings = {"data": {"name": "resume"}, "output": "unused", "model": model, "text": text}
    assert find_origin(load_config(settings)).origin.pretrained


def test_it_has_a_card_and_fits_in_40_megabytes():
    assert sum(file.stat().st_size for file in SHIPPED.glob("*/*")) <= 40e6
    card, model = (
        (SHIPPED / "general/README.md").read_text("utf-8"),
        load_model(SHIPPED / "general"),
    )
    assert all(f"`{label}`" in card for label in model.labels)
    assert "北京大学" in model.featuriser.lexicon
