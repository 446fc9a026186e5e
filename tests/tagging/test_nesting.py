"""A nested model through the rest of the product."""

import json
from dataclasses import replace

import pytest

import latticener
from latticener.cli import main
from latticener.tagging.tagger import Tagger
from tests import toy

pytestmark = pytest.mark.slow


TEXT = "我的朋友张伟毕业于杭州青禾大学。"
SPANS = [(4, 6, "PER"), (9, 11, "LOC"), (9, 15, "ORG")]


@pytest.fixture
def nested(nested_folder):
    return latticener.load(nested_folder / "run", device="cpu")


def spans(entities):
    return [entity.span for entity in entities]


def test_it_finds_both_levels_in_order_and_scores_them(nested, nested_folder):
    assert spans(nested.predict(TEXT)) == SPANS
    assert all(0.5 < entity.score <= 1 for entity in nested.predict(TEXT))
    assert nested.evaluate(latticener.read(nested_folder / "test.jsonl"))["f1"] > 0.95
    first, second = nested.n_best(TEXT, 2)
    assert (spans(first.entities), first.probability > second.probability) == (SPANS, True)


@pytest.mark.parametrize("shift", range(0, 16, 3))
def test_a_window_cut_loses_no_inner_entity(nested, shift):
    model = nested.model
    windowing = replace(model.windowing, sentence_marks="", size=48 + shift, margin=16)
    found = Tagger(replace(model, windowing=windowing)).predict(TEXT * 12)
    assert spans(found) == [
        (a + 16 * n, b + 16 * n, label) for n in range(12) for a, b, label in SPANS
    ]


def test_an_added_name_gets_its_head_start_inside_another(nested):
    doubt = 1 - nested.predict(TEXT)[1].score
    nested.add_words({"杭州": "LOC"})
    found = nested.predict(TEXT)
    assert (spans(found), 1 - found[1].score < doubt / 20) == (SPANS, True)


def test_columns_say_what_they_leave_out(nested_folder, capsys):
    assert main(["predict", str(nested_folder / "run"), "--text", TEXT, "--to", "conll"]) == 0
    printed = capsys.readouterr()
    assert ("杭\tB-ORG" in printed.out, "left out: 1" in printed.err) == (True, True)


def test_init_sets_the_key_and_train_suggests_it(
    nested_folder, toy_folder, tmp_path, capsys, caplog
):
    for folder, value in (nested_folder, True), (toy_folder, False):
        assert main(["init", str(folder / "train.jsonl")]) == 0
        assert ("\n  nested: true" in capsys.readouterr().out) == value
    latticener.train(toy.config(tmp_path, toy.nested), ["train.epochs=1"])
    assert "Set model.nested to true" in caplog.text


@pytest.mark.parametrize("is_nested", [True, False])
def test_a_nested_teacher_teaches_either_kind(nested_folder, tmp_path, is_nested):
    raw = toy.write(tmp_path / "raw.jsonl", toy.nested(250, "raw"))
    config = toy.config(tmp_path) | {"distill": {"teachers": nested_folder / "run", "raw": raw}}
    latticener.train(config, [f"model.nested={is_nested}", "train.epochs=8"])
    found = spans(latticener.load(tmp_path / "run").predict(TEXT))
    assert found == [span for span in SPANS if is_nested or span[2] != "LOC"]


def test_a_flat_model_may_learn_to_nest_but_not_teach_it(toy_model, tmp_path):
    config = toy.config(tmp_path, toy.nested)
    teaching = {"distill": {"teachers": toy_model, "raw": config["data"]["test"]}}
    with pytest.raises(latticener.InputError, match="teacher is flat"):
        latticener.train(config | teaching, ["model.nested=true"])
    latticener.train(config, ["model.nested=true", f"train.start_from={toy_model}"])
    assert spans(latticener.load(tmp_path / "run").predict(TEXT)) == SPANS
    assert json.loads((tmp_path / "run/model/model.json").read_bytes())["model"]["nested"]
