"""Each file lands in one split, with the options that the user gave."""

import json
from argparse import Namespace
from pathlib import Path

import pytest
import yaml

from latticener.cli.train import config_of
from latticener.config.data import DataConfig
from latticener.data import load_splits
from latticener.errors import InputError
from tests.data.helpers import jsonl


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(content, encoding="utf-8")
    return name


def records(*words):
    texts = [f"杭州{word}{number}" for word in words for number in range(3)]
    return jsonl(*({"id": text, "text": text, "label": [[0, 2, "LOC"]]} for text in texts))


def words_of(splits):
    return [
        "".join(sorted({d.text[2] for d in own})) for own in (splits.train, splits.dev, splits.test)
    ]


def data_of(run, *paths):
    return yaml.safe_load(run("init", *paths).out)["data"]


@pytest.mark.parametrize(
    "paths",
    [
        {"train": "all", "dev": "all/held/b", "test": "all/held/c"},
        {"train": "all", "dev": "all/held", "test": "all/held/c"},
        {"train": "all", "dev": "all/held/b", "test": "all/held"},
        {"train": ["all/a", "all/held/c"], "dev": "all/held/b", "test": "copy"},
    ],
)
def test_a_file_that_is_scored_is_in_no_other_split(paths):
    for name in "all/a", "all/held/b", "all/held/c":
        save(name, records(name[-1]))
    save("copy", records("c"))
    assert words_of(load_splits(DataConfig(**paths), 1)) == ["a", "b", "c"]


def test_a_test_folder_inside_a_brat_folder():
    for name in "in/a", "in/b", "in/test/c":
        save(f"{name}.txt", f"杭州{name[-1]}")
        save(f"{name}.ann", "T1\tLOC 0 2\t杭州")
    config = DataConfig(train="in", dev="in/b.ann", test="in/test")
    assert words_of(load_splits(config, 1)) == ["a", "b", "c"]


def test_a_test_file_is_not_trained_on_by_mistake():
    train, test = save("in/train.jsonl", records("a")), save("in/test.jsonl", records("c"))
    with pytest.raises(InputError, match="every train text is in test"):
        load_splits(DataConfig(train=test, test=test), 1)
    with pytest.raises(InputError, match=r"test\.jsonl: it lies in the train folder"):
        load_splits(DataConfig(train="in"), 1)
    assert words_of(load_splits(DataConfig(train=[train, test]), 1))[0] == "ac"


def test_init_takes_every_labelled_file_once(run):
    for name, words in {
        "train": "a",
        "batch2": "b",
        "more/3": "c",
        "test/x/1": "d",
        "all": "ad",
    }.items():
        save(f"in/{name}.jsonl", records(*words))
    save("in/words.txt", "杭州\n苏州\n")
    save("in/tag2id.txt", "O 0\nB-LOC 1\nI-LOC 2\n")
    save("in/labels.txt", "O\nB-LOC\nI-LOC\n")
    for name in "config.yaml", "log.jsonl", "predictions/dev.jsonl":
        save(f"in/runs/old/{name}", records("e"))
    data = data_of(run, "in")
    assert [Path(path).stem for path in data.pop("train")] == ["batch2", "3", "train"]
    assert data == {"test": str(Path("in/test/x/1.jsonl"))}
    save("in/batch4.jsonl", records("f") + "{")
    assert "batch4.jsonl, line 4" in run("init", "in", status=2).err


@pytest.mark.parametrize("members", [("admin", "test"), ("dev", "test"), ("test", "user")])
def test_a_member_of_a_team_is_no_split(run, members):
    paths = [str(Path(save(f"team/{name}.jsonl", records("a")))) for name in members]
    data = data_of(run, "team")
    assert (list(data), sorted(data["train"])) == (["train"], paths)


def test_init_pairs_sentences_with_their_tags(run):
    for split, text in ("train", "我 在 杭 州\n他 去 苏 州\n"), ("dev", "你在南京\n\n她到北京"):
        save(f"in/{split}/seq.in", text)
        save(f"in/{split}/seq.out", "O O B-LOC I-LOC\n" * 2)
    splits = load_splits(DataConfig(**data_of(run, "in")), 1)
    found = [[own.entities[0].text for own in side] for side in (splits.train, splits.dev)]
    assert found == [["杭州", "苏州"], ["南京", "北京"]]
    assert "tags alone" in run("convert", "in/dev/seq.out", status=2).err
    save("in/dev/seq.in", "你在南京\n她到北京\n好\n")
    assert "2 lines of tags" in run("convert", "in/dev", status=2).err


def test_flags_add_to_the_configs_mappings():
    data = {"train": "a", "labels": {"NR": "PER", "NS": "GPE"}, "keys": {"text": "body"}}
    flags = {"labels": [("NS", "LOC"), ("T", None)], "keys": [("label", "kind")]}
    config = config_of(
        Namespace(
            config=save("c", json.dumps({"data": data, "output": "o"})), overrides=[], **flags
        )
    )
    assert config.data.labels == {"NR": "PER", "NS": "LOC", "T": None}
    assert config.data.keys == {"text": "body", "label": "kind"}


@pytest.mark.parametrize("start", ["start", "start_idx"])
def test_data_whose_spans_are_all_rejected(run, start):
    span = {start: 0, start.replace("start", "end"): 2, "label": "LOC", "answer": "reject"}
    path = save("a", jsonl(*({"text": text, "spans": [span]} for text in ("杭州好", "苏州好"))))
    assert "has no entities" in run("init", path, status=2).err


def test_score_reads_the_gold_file_as_every_command_does(run):
    gold = save("gold", "林 B-PER\n在 O\n杭 I-LOC\n州 I-LOC\n")
    converted = save("converted", run("convert", gold).out)
    for predicted in converted, gold:
        scores = json.loads(run("score", gold, predicted, "--json").out)
        assert (scores["gold"], scores["f1"]) == (2, 1)
