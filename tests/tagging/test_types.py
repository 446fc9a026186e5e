"""Choosing some of a model's entity types."""

import json

import pytest

import latticener
from latticener import InputError
from latticener.cli import main
from latticener.integrations.cells import CellTagger
from tests import toy

TEXT = "记者在乌鲁木齐采访了青禾银行的经理张伟。"


@pytest.mark.parametrize("types", [["PER", "LOC"], ("loc", "per"), {"LOC", "PER"}])
def test_the_others_are_left_out_and_nothing_else_changes(tagger, types):
    everything = tagger.predict(TEXT)
    expected = [entity for entity in everything if entity.label != "ORG"]
    assert len(everything) == 3
    assert tagger.predict(TEXT, types=types) == expected
    assert tagger.predict([TEXT], types="ORG") == [everything[1:2]]
    assert tagger.explain(TEXT, types=types).entities == expected
    assert CellTagger(tagger, 0, types)([TEXT]) == [[entity.to_json() for entity in expected]]
    assert tagger.predict(TEXT) == everything


def test_taggings_that_differ_only_in_other_types_are_one(tagger):
    def people(tagging):
        return tuple(entity.span for entity in tagging.entities if entity.label == "PER")

    every, merged = tagger.n_best("黄河在蓝桥", 20), tagger.n_best("黄河在蓝桥", 20, types="PER")
    assert len(merged) == len(set(map(people, every))) < len(every)
    for tagging in merged:
        alike = [own.probability for own in every if people(own) == people(tagging)]
        assert tagging.probability == pytest.approx(sum(alike), rel=1e-4)


@pytest.mark.parametrize(("types", "cause"), [(["DATE"], "LOC, ORG, PER"), ([], "no entity type")])
def test_a_choice_that_cannot_be_met_is_refused(tagger, types, cause):
    with pytest.raises(InputError, match=cause):
        tagger.predict(TEXT, types=types)


def test_scores_count_only_those_types_on_both_sides(tagger, toy_folder, toy_model, capsys):
    data = toy_folder / "test.jsonl"
    whole, some = (tagger.evaluate(latticener.read(data), types=own) for own in (None, ["PER"]))
    assert some["labels"] == {"PER": whole["labels"]["PER"]}
    assert some["gold"] == whole["labels"]["PER"]["gold"] < whole["gold"]
    assert main(["evaluate", str(toy_model), str(data), "--types", "PER", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == some


def test_evaluate_suggests_the_types_that_the_data_labels(toy_model, tmp_path, capsys):
    documents = [
        latticener.Document(own.text, tuple(e for e in own.entities if e.label != "ORG"))
        for own in toy.sentences(30, 1)
    ]
    command = ["evaluate", str(toy_model), toy.write(tmp_path / "data.jsonl", documents)]
    assert main(command) == 0
    assert "--types LOC,PER" in capsys.readouterr().err
    assert main([*command, "--types", "LOC,PER"]) == 0
    assert not capsys.readouterr().err


@pytest.mark.parametrize("command", [["predict"], ["suggest", "--count=1"]])
def test_commands_give_only_those_types(toy_model, tmp_path, capsys, command):
    (tmp_path / "raw.txt").write_text(TEXT, encoding="utf-8")
    arguments = [*command, str(toy_model), str(tmp_path / "raw.txt")]
    assert main([*arguments, "--types", "org， PER"]) == 0
    assert [e["label"] for e in json.loads(capsys.readouterr().out)["entities"]] == ["ORG", "PER"]
    assert main([*arguments, "--types", "DATE"]) == 2
