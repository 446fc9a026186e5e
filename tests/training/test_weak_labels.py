"""Partial labels, a dictionary alone, a new type and a small dev set."""

import json
import random
import re
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import latticener
from latticener.cli import main
from latticener.config.data import DataConfig
from latticener.data import load_splits
from latticener.data.labels import of_types, relabelled
from latticener.data.scoring.spans import Counts
from latticener.document import Document, Entity
from latticener.training.checkpoint import Checkpoints
from latticener.training.collator import Collator
from tests import toy

pytestmark = pytest.mark.slow


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return toy.config(tmp_path)


def thinned(documents, partial):
    rng = random.Random(0)
    return [
        replace(own, entities=tuple(e for e in own.entities if rng.random() < 0.4), partial=partial)
        for own in documents
    ]


def log_of(config):
    return [
        json.loads(line) for line in Path(config["output"], "log.jsonl").read_text().splitlines()
    ]


@pytest.mark.parametrize("head", ["crf", "softmax"])
def test_partial_labels_teach_what_the_same_labels_as_complete_do_not(config, head):
    documents, options = toy.sentences(300, "train"), [f"model.head={head}", "train.epochs=8"]
    toy.write(Path("train.jsonl"), thinned(documents, partial=False))
    assert latticener.train(config, options)["test"]["recall"] < 0.6
    assert (
        latticener.train(config, [*options, "data.partial=true"], overwrite=True)["test"]["f1"]
        > 0.9
    )
    completed = latticener.read("run/completed.jsonl")
    scored = {own.text for own in latticener.read(["dev.jsonl", "test.jsonl"])}
    kept = [own for own in thinned(documents, partial=True) if own.text not in scored]
    for given, filled in zip(kept, completed, strict=True):
        assert set(given.entities) <= set(filled.entities)


def test_a_common_name_that_is_never_labelled_is_still_found(config):
    documents = toy.sentences(300, "train")
    unlisted = toy.PLACES[:3]
    train = [
        replace(own, entities=tuple(e for e in own.entities if e.text not in unlisted))
        for own in documents
    ]
    config["data"] = {"train": toy.write(Path("train.jsonl"), train), "partial": True}
    latticener.train(config)
    found = latticener.load("run").predict([f"张伟在{place}工作。" for place in unlisted])
    assert [[e.text for e in own] for own in found] == [["张伟", place] for place in unlisted]


def test_dev_comes_from_the_complete_records_and_the_run_resumes_exactly(config, monkeypatch):
    partial = thinned(toy.sentences(80, "partial"), partial=True)
    toy.write(Path("train.jsonl"), [*partial, *toy.sentences(40, "complete")])
    del config["data"]["dev"]
    latticener.train(config, ["train.epochs=5", "output=whole"])
    dev = latticener.read("whole/predictions/dev.gold.jsonl")
    assert dev and set(dev) <= set(toy.sentences(40, "complete"))
    save = Checkpoints.save
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Checkpoints, "save", lambda *own: sys.exit() if own[2][2:] else save(*own))
        latticener.train(config, ["train.epochs=5"])
    latticener.train(config, ["train.epochs=5"], resume=True)
    assert toy.same_weights("run", "whole")
    Path("run/completed.jsonl").unlink()
    with pytest.raises(latticener.InputError, match=r"completed\.jsonl"):
        latticener.train(config, ["train.epochs=6"], resume=True)


def test_a_dictionary_alone_trains_a_model_and_claims_no_f1(config, capsys):
    documents = toy.sentences(300, "raw")
    names = sorted({(e.text, e.label) for document in documents for e in document.entities})
    Path("names.txt").write_text("".join(f"{a} {b}\n" for a, b in names[::2]), encoding="utf-8")
    Path("raw.txt").write_text("".join(f"{own.text}\n" for own in documents), encoding="utf-8")
    assert main(["match", "names.txt", "raw.txt", "--output", "matched.jsonl"]) == 0
    Path("config.yaml").write_text(json.dumps(config | {"data": {"train": "matched.jsonl"}}))
    assert main(["train", "config.yaml"]) == 0
    printed = capsys.readouterr()
    assert "F1" not in printed.out and "dev F1 " not in printed.err
    assert "dev" not in json.loads(Path("run/metrics.json").read_text())
    gold = latticener.read("test.jsonl")
    unlisted = [
        replace(d, entities=[e for e in d.entities if (e.text, e.label) not in names[::2]])
        for d in gold
    ]
    assert latticener.load("run").evaluate(unlisted)["recall"] > 0.25
    assert main(["evaluate", "run", "test.jsonl", "--report", "report.html"]) == 0
    for command in ["evaluate", "run"], ["score", "matched.jsonl"]:
        assert main([*command, "matched.jsonl"]) == 2
        assert "every record is partial" in capsys.readouterr().err


def test_match_takes_the_longest_whole_name_in_any_form(config, capsys):
    names = "北京 LOC\n北京大学 org\nAI 技术\n苹果 ORG\n蘋果 食物\n苹 LOC\n360 ORG\n"
    Path("names.txt").write_text(names, encoding="utf-8")
    Path("raw.csv").write_text(
        "id,text\n7,北京大\u200b學的苹果 said ａｉ 3600\n8,\n", encoding="utf-8"
    )
    assert main(["match", "names.txt", "raw.csv"]) == 0
    printed = capsys.readouterr()
    first, second = map(json.loads, printed.out.splitlines())
    assert [(e["text"], e["label"]) for e in first["entities"]] == [
        ("北京大\u200b學", "org"),
        ("ａｉ", "技术"),
    ]
    assert second == {"text": "", "entities": [], "meta": {"id": "8"}, "partial": True}
    assert "several types" in printed.err
    Path("plain.txt").write_text("北京\n", encoding="utf-8")
    assert main(["match", "plain.txt", "raw.csv"]) == 2
    assert main(["match", "plain.txt", "raw.csv", "--label", "LOC"]) == 0
    assert '"label": "LOC"' in capsys.readouterr().out


def test_types_that_the_new_data_never_labels_are_kept_unless_dropped(config, toy_model, capsys):
    gold = latticener.read("test.jsonl")
    for split in "train", "dev", "test":
        only_new = relabelled(
            latticener.read(f"{split}.jsonl"), {"PER": None, "LOC": None, "ORG": "FIRM"}
        )
        toy.write(Path(f"{split}.jsonl"), only_new)
    metrics = latticener.train(config, [f"train.start_from={toy_model}"])
    assert (list(metrics["test"]["labels"]), metrics["test"]["f1"] > 0.9) == (["FIRM"], True)
    scores = latticener.load("run").evaluate(gold)["labels"]
    assert min(scores["PER"]["f1"], scores["LOC"]["f1"]) > 0.9
    assert (
        main(["evaluate", "run", "test.jsonl", "--json", "--labels", "PER=null,LOC=null,ORG=null"])
        == 0
    )
    assert json.loads(capsys.readouterr().out) == metrics["test"]
    latticener.train(
        config, [f"train.start_from={toy_model}", "data.labels.PER=null"], overwrite=True
    )
    scores = latticener.load("run").evaluate(gold)["labels"]
    assert (scores["PER"]["recall"] < 0.1, scores["LOC"]["f1"] > 0.9) == (True, True)


def only(documents, *types, **fields):
    return [replace(own, **fields) for own in of_types(documents, types)]


def test_corpora_with_different_types_train_together(config):
    halves = {("PER",): toy.sentences(100, "one"), ("LOC", "ORG"): toy.sentences(100, "other")}
    scores = []
    for is_said in False, True:
        train = [
            own
            for types, half in halves.items()
            for own in only(half, *types, partial=is_said, labelled=types * is_said)
        ]
        toy.write(Path("train.jsonl"), train)
        scores.append(latticener.train(config, overwrite=True)["test"]["recall"])
    assert scores[0] < 0.8 < 0.9 < scores[1]


def test_a_stray_label_of_an_old_type_does_not_unteach_it(config, toy_model):
    gold, documents = latticener.read("test.jsonl"), toy.sentences(160, "train")
    stray = next(own for own in documents if "PER" in [e.label for e in own.entities])
    toy.write(Path("train.jsonl"), [*only(documents, "ORG"), *only([stray], "ORG", "PER")])
    del config["data"]["dev"], config["data"]["test"]
    start = f"train.start_from={toy_model}"
    with pytest.raises(latticener.InputError, match="train labels 1 PER where it finds") as refusal:
        latticener.train(config, [start])
    assert not Path("run").exists()
    keeping, unlearning = re.findall("'(.*?)'", refusal.value.remedy)
    metrics = latticener.train(config, [start, keeping])
    assert list(metrics["dev"]["labels"]) == ["ORG"]
    assert latticener.load("run").evaluate(gold)["labels"]["PER"]["f1"] > 0.9
    for options in [unlearning], ["data.labelled=ORG", "data.labels.PER=null"]:
        latticener.train(config, [start, *options], overwrite=True)
        assert latticener.load("run").evaluate(gold)["labels"]["PER"]["recall"] < 0.1
    unread = "distill.teachers=missing", "distill.raw=train.jsonl"
    with pytest.raises(latticener.InputError, match="names OGR, which train never labels"):
        latticener.train(config, [start, "data.labelled=OGR", *unread], overwrite=True)


def test_a_stray_label_in_partial_records_leaves_its_type_to_the_starting_model(
    config, toy_model, caplog
):
    documents = toy.sentences(60, "train")
    stray = next(own for own in documents if "PER" in [e.label for e in own.entities])
    toy.write(Path("train.jsonl"), [*only(documents, "ORG"), *only([stray], "PER")])
    options = f"train.start_from={toy_model}", "data.partial=true", "train.epochs=3"
    with caplog.at_level("INFO", "latticener"):
        assert latticener.train(config, options)["test"]["labels"]["PER"]["f1"] > 0.9
    assert "not complete for LOC, ORG, PER. The starting model labels those" in caplog.text


def test_old_types_hold_in_text_that_is_unlike_the_new_data(config, toy_model):
    gold = latticener.read("test.jsonl")
    teas = [
        Document(f"{verb}{tea}{end}", (Entity(2, 4, "TEA", tea),))
        for verb in ("我喝", "他买", "泡了", "来杯")
        for tea in ("龙井", "普洱", "毛峰", "乌龙")
        for end in ("。", "很香。", "吧")
    ]
    config["data"] = {"train": toy.write(Path("teas.jsonl"), teas)}
    metrics = latticener.train(config, [f"train.start_from={toy_model}", "train.epochs=15"])
    before, after = (latticener.load(own).evaluate(gold)["f1"] for own in (toy_model, "run"))
    assert metrics["dev"]["f1"] > 0.9 and after > before - 0.02


def test_a_record_is_scored_on_the_types_for_which_it_is_complete(tagger):
    documents = toy.sentences(30, 1)
    scores = tagger.evaluate(only(documents, "PER", "LOC", partial=True, labelled=("PER",)))
    assert scores == tagger.evaluate(documents, types="PER")


def test_a_small_dev_is_scored_before_it_is_learned(config, monkeypatch, caplog):
    del config["data"]["dev"]
    epochs, collate = [], Collator.__call__

    def watched(collator, indices, rng):
        epochs.append((len(log_of(config)), {collator._examples[i].text for i in indices}))
        return collate(collator, indices, rng)

    monkeypatch.setattr(Collator, "__call__", watched)
    metrics = latticener.train(config, ["train.least_dev=200", "train.patience=1"])
    dev = {document.text for document in latticener.read("run/predictions/dev.gold.jsonl")}
    learned = [dev & set().union(*(own for at, own in epochs if at == n)) for n in range(6)]
    assert learned == [set()] * 4 + [dev] * 2
    assert (metrics["best_epoch"], metrics["dev"]) == (6, log_of(config)[3]["dev"])
    assert "dev has only" in caplog.text
    latticener.train(config, ["train.least_dev=200", "train.epochs=8"], resume=True)
    assert [row.get("dev_learned", False) for row in log_of(config)] == [False] * 4 + [True] * 4


def test_a_small_dev_of_the_users_own_neither_stops_the_run_nor_is_learned(config, capsys):
    Path("config.yaml").write_text(json.dumps(config))
    overrides = "train.least_dev=200", "train.patience=1", "train.epochs=9"
    assert main(["train", "config.yaml", *overrides]) == 0
    assert [row["epoch"] for row in log_of(config) if "dev_learned" not in row] == [*range(1, 10)]
    low, high = json.loads(Path("run/metrics.json").read_text())["dev"]["f1_interval"]
    assert f"{100 * low:.1f} to {100 * high:.1f}" in capsys.readouterr().out


def test_the_interval_is_wilsons():
    # Newcombe 1998, table I: 81 of 263, and 0 of 20.
    assert Counts(263, 263, 81).f1_interval == pytest.approx([0.2553, 0.3662], abs=1e-4)
    assert Counts(20, 20, 0).f1_interval == pytest.approx([0, 0.1611], abs=1e-4)


def test_a_student_that_resumes_still_keeps_the_old_types(config, toy_model, monkeypatch):
    only_firms = relabelled(toy.sentences(60, "firms"), {"PER": None, "LOC": None})
    toy.write(Path("train.jsonl"), only_firms)
    raw = toy.write(Path("raw.jsonl"), toy.sentences(100, "raw"))
    options = [
        f"train.start_from={toy_model}",
        f"distill.teachers={toy_model}",
        f"distill.raw={raw}",
    ]
    latticener.train(config, [*options, "train.epochs=2", "output=whole"])
    latticener.train(config, [*options, "train.epochs=1"])
    latticener.train(config, [*options, "train.epochs=2"], resume=True)
    assert toy.same_weights("run", "whole")
    with pytest.raises(latticener.InputError, match="replace the train data"):
        latticener.train(config, ["data.train=run/completed.jsonl"], overwrite=True)
    Path("run/completed.jsonl").unlink()
    with pytest.raises(latticener.InputError, match=r"completed\.jsonl"):
        latticener.train(config, [*options, "train.epochs=3"], resume=True)


def test_no_partial_copy_of_dev_is_trained_on(config):
    documents = toy.sentences(40, "both")
    toy.write(Path("train.jsonl"), [*thinned(documents, partial=True), *documents])
    splits = load_splits(DataConfig(train="train.jsonl"), seed=1)
    assert {own.text for own in splits.dev}.isdisjoint(own.text for own in splits.train)


def test_a_type_may_be_dropped_and_another_given_its_name(config, toy_model, capsys):
    toy.write(Path("test.jsonl"), relabelled(latticener.read("test.jsonl"), {"ORG": "FIRM"}))
    command = "evaluate", str(toy_model), "test.jsonl", "--json", "--labels", "ORG=null,FIRM=ORG"
    assert main(command) == 0
    assert json.loads(capsys.readouterr().out)["labels"]["ORG"]["f1"] > 0.9
