import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import latticener
from latticener import InputError
from latticener.cli import main
from latticener.config.loading import load_config
from latticener.data import load_splits
from latticener.data.example import Example
from latticener.model.calibration import Calibration
from latticener.model.folder import load_model, save_model
from latticener.training.distillation import with_model_labelled
from latticener.training.distillation.teacher import DRAWS, Teacher, _draw
from latticener.training.new_model import starting_model
from tests import toy

pytestmark = pytest.mark.slow


CPU, LABELS = torch.device("cpu"), ["LOC", "ORG", "PER"]
RAW = [document.text for document in toy.sentences(400, seed="raw")]


@pytest.fixture
def settings(tmp_path, toy_model):
    """Two gold sentences of one pattern, which are too few to learn from."""
    settings = toy.config(tmp_path)
    gold = [document for document in toy.sentences(40, seed=0) if "记者" in document.text][:2]
    settings["data"]["train"] = toy.write(tmp_path / "few.jsonl", gold)
    (tmp_path / "raw.txt").write_text("\n".join(RAW), encoding="utf-8")
    return settings | {"distill": {"teachers": str(toy_model), "raw": str(tmp_path / "raw.txt")}}


def epoch_of(settings, *overrides):
    config = load_config(settings, overrides)
    splits = load_splits(config.data, config.seed)
    return with_model_labelled([*map(Example.of, splits.train)], splits, config, CPU), splits


def test_a_student_catches_up_with_a_transformer_and_runs_without_it(
    settings, tiny_bert, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    raw, config, teacher = settings.pop("distill")["raw"], tmp_path / "toy.yaml", tmp_path / "老师"
    config.write_text(json.dumps(settings))
    latticener.train(
        config, ["data.train=train.jsonl", f"model.transformer={tiny_bert}", f"output={teacher}"]
    )
    alone = latticener.train(config, [f"output={tmp_path / 'alone'}", "train.epochs=60"])
    assert main(["distill", str(config), "--teacher", str(teacher), "--raw", raw]) == 0
    student = json.loads((tmp_path / "run/metrics.json").read_bytes())
    assert alone["test"]["f1"] < 0.8 < 0.95 < student["test"]["f1"]

    shutil.rmtree(teacher)
    program = (
        "import sys; sys.modules.update(transformers=None, tokenizers=None); import latticener;"
        "print(*(e.label for e in latticener.load(sys.argv[1]).predict(sys.argv[2])))"
    )
    command = [sys.executable, "-c", program, settings["output"], "张伟在北京工作。"]
    assert subprocess.check_output(command, text=True).split() == ["PER", "LOC"]


def test_no_dev_or_test_sentence_is_labelled(settings, caplog):
    sentences, splits = epoch_of(settings)
    held_out = {document.text for document in (*splits.dev, *splits.test)}
    labelled = [sentence.text for sentence in sentences if sentence.source == "teacher"]
    assert sorted(labelled) == sorted({*RAW} - held_out - {d.text for d in splits.train})
    assert f"dropped: {sum(text in held_out for text in RAW)}" in caplog.text
    assert [s.weight for s in sentences if s.source == "gold"] == [10, 10]


def test_each_teacher_draws_a_span_as_often_as_it_believes_in_it(settings, toy_model, tmp_path):
    unsure, train = tmp_path / "unsure", str(tmp_path / "train.jsonl")
    latticener.train(
        settings, ["distill=null", "data.train=" + train, "train.epochs=2", f"output={unsure}"]
    )
    sentences, _ = epoch_of(settings, f"distill.teachers=[{toy_model}, {unsure}]")
    labelled = [sentence for sentence in sentences if sentence.source == "teacher"]
    assert {len(example.draws) for example in labelled} == {2 * DRAWS}
    errors = []
    for model in map(load_model, (toy_model, unsure)):
        uncalibrated = latticener.Tagger(replace(model, calibration=Calibration()))
        own = slice(0, DRAWS) if not errors else slice(DRAWS, None)
        found = uncalibrated.predict([example.text for example in labelled])
        errors.append(
            [
                np.mean([entity.span in draw for draw in example.draws[own]]) - entity.score
                for example, entities in zip(labelled, found, strict=True)
                for entity in entities
            ]
        )
    for own in errors:
        assert len(own) > 100
        assert abs(np.mean(own)) < 0.02
        assert np.abs(own).mean() < 0.12


def test_a_stopped_pass_goes_on_and_a_finished_one_is_not_repeated(
    toy_model, tmp_path, monkeypatch
):
    texts, read = list(dict.fromkeys(RAW)), []

    def label(folder, most=None):
        def counting(model, batch):
            if most and len(read) > most:
                raise KeyboardInterrupt
            read.extend(batch)
            return _draw(model, batch)

        monkeypatch.setattr("latticener.training.distillation.teacher._draw", counting)
        return Teacher(folder).label(texts, CPU)

    monkeypatch.setattr("latticener.training.distillation.cache.batch_limit", lambda on_cpu: 300)
    with pytest.raises(KeyboardInterrupt):
        label(toy_model, most=50)
    assert 50 < len(read) < len(texts)
    resumed, moved = label(toy_model), shutil.copytree(toy_model, tmp_path / "moved")
    assert label(moved) == resumed
    assert sorted(read) == sorted(texts)

    tagger = latticener.load(moved)
    tagger.add_words("青禾云")  # Now it is another teacher, though none of these texts shows it.
    tagger.save(moved, overwrite=True)
    assert label(moved) == resumed
    assert len(read) == 2 * len(texts)


def test_the_teachers_types_are_renamed_and_dropped_as_the_datas_are(settings):
    sentences, _ = epoch_of(settings, "data.labels={LOC: place, ORG: null}")
    found = {
        (s.text[a:b], label) for s in sentences if s.source == "teacher" for a, b, label in s.spans
    }
    assert {label for _, label in found} == {"place", "PER"}
    assert ("北京", "place") in found


def test_a_teacher_must_know_every_type(toy_model):
    with pytest.raises(InputError, match="does not know TIME"):
        Teacher(toy_model).adopt([*LABELS, "TIME"], {})


def test_a_student_resumes_to_the_same_weights(settings, tmp_path):
    latticener.train(settings, ["train.epochs=2", f"output={tmp_path / 'whole'}"])
    latticener.train(settings, ["train.epochs=1"])
    latticener.train(tmp_path / "run/config.yaml", ["train.epochs=2"], resume=True)
    assert toy.same_weights(tmp_path / "whole", settings["output"])


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("distill=null", "no teacher and no raw text"),
        ("distill.raw=null", "give --raw"),
        ("distill.teachers=null", "give --teacher"),
        ("distill.raw=nowhere.txt", "no such file"),
        ("distill.raw=dev.jsonl", "no sentence that is not in train, dev or test"),
        ("distill.teachers=nowhere", "no such folder"),
        ("distill.teachers=run/model", "would replace the teacher"),
        ("distill.teachers=run", "would replace the teacher"),
        ("model.transformer=bert", "set model.transformer to null"),
    ],
)
def test_a_fault_is_named_and_nothing_is_written(
    settings, tmp_path, monkeypatch, capsys, override, message
):
    monkeypatch.chdir(tmp_path)
    Path("toy.yaml").write_text(json.dumps(settings))
    assert main(["distill", "toy.yaml", override]) == 2
    assert message in capsys.readouterr().err
    assert not Path("run").exists()


def test_raw_text_has_an_encoding_of_its_own(settings, tmp_path):
    expected, _ = epoch_of(settings)
    (tmp_path / "raw.txt").write_text("\n".join(RAW), encoding="gb18030")
    with pytest.raises(InputError, match=r"distill\.encoding=gb18030"):
        epoch_of(settings)
    assert epoch_of(settings, "distill.encoding=gb18030")[0] == expected


def test_only_gold_entities_count_as_seen(settings):
    sentences, splits = epoch_of(settings)
    model = starting_model(load_config(settings), sentences)
    assert len(model.seen.keys) == len({e.text for d in splits.train for e in d.entities})


def test_a_damaged_cache_is_named(settings):
    epoch_of(settings)
    (path,) = Path(os.environ["LATTICENER_CACHE"]).rglob("*.sqlite")
    path.write_bytes(b"damaged" * 100)
    with pytest.raises(InputError, match=f"{path.name}: the teacher's cache cannot be used"):
        epoch_of(settings)


def test_resuming_knows_a_teacher_by_its_content_and_not_its_place(settings, toy_model, tmp_path):
    latticener.train(settings, ["train.epochs=1"])
    moved = shutil.copytree(toy_model, tmp_path / "moved")
    save_model(replace(load_model(moved), history=()), moved, overwrite=True)
    latticener.train(settings, ["train.epochs=2", f"distill.teachers={moved}"], resume=True)
    tagger = latticener.load(moved)
    tagger.add_words("公园", "LOC")
    tagger.save(moved, overwrite=True)
    with pytest.raises(InputError, match="a teacher has changed"):
        latticener.train(settings, ["train.epochs=3", f"distill.teachers={moved}"], resume=True)
