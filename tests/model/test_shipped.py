"""The base and the general model. These sentences are made up, and model-labelled."""

import json
import re
import shutil

import pytest

import latticener
from latticener.cli import main
from latticener.model.folder import SHIPPED, load_model
from tests import toy


@pytest.fixture(scope="module")
def general():
    return latticener.load(device="cpu")


def marked(tagger, text):
    for entity in reversed(tagger.predict(text)):
        text = f"{text[: entity.start]}[{entity.text} {entity.label}]{text[entity.end :]}"
    return text


@pytest.mark.parametrize(
    "expected",
    [
        "[王小明 PER]毕业于[北京大学 ORG]，现在住在[杭州 LOC]。",
        "[聯合國 ORG]秘書長昨天訪問了[廣州 LOC]。",
        "他从[⻓沙 LOC]飞到[⼴\u200b州 LOC]。",
        "[苹果 ORG]CEO [Tim Cook PER]昨天会见了[IBM ORG]的高管。",
        "今天天气很好，我们去散步吧。",
    ],
)
def test_the_general_model(general, expected):
    assert marked(general, re.sub(r"\[| [A-Z]{3}\]", "", expected)) == expected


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
def test_a_few_labels_find_names_that_they_never_showed(tmp_path, start):
    data = {
        split: toy.write(tmp_path / split, toy.sentences(30, split)) for split in ("train", "dev")
    }
    latticener.train({"data": data, "output": tmp_path / "run"}, [start, "train.epochs=12"])
    found = marked(latticener.load(tmp_path / "run"), "布莱尔和欧阳修都没有到过拉萨或者巴西。")
    assert found == "[布莱尔 PER]和[欧阳修 PER]都没有到过[拉萨 LOC]或者[巴西 LOC]。"


def test_both_have_a_card_and_fit_in_40_megabytes():
    assert sum(file.stat().st_size for file in SHIPPED.glob("*/*")) <= 40e6
    for name in "base", "general":
        assert (SHIPPED / name / "README.md").is_file()
        assert "北京大学" in load_model(SHIPPED / name).featuriser.lexicon
