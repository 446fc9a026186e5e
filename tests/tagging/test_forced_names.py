import json
from dataclasses import replace
from pathlib import Path

import pytest

import latticener
from latticener import InputError, Tagger
from latticener.cli import main
from latticener.model.calibration import Calibration
from latticener.model.features.matcher import Matcher

TEXT = "今天天气很好，张伟去公园散步。"


def spans(entities):
    return [(entity.text, entity.label) for entity in entities]


def test_a_forced_name_wins_where_the_context_would_not_allow_it(tagger, tmp_path):
    names = {"很好，张": "LOC", "去": "ORG"}
    tagger.add_words(names)
    assert ("很好，张", "LOC") not in spans(tagger.predict(TEXT))
    tagger.add_words(names, force=True)
    tagger.add_words(names)  # Adding again takes nothing back.
    tagger.save(tmp_path / "saved")
    for own in tagger, latticener.load(tmp_path / "saved"):
        assert spans(own.predict(TEXT, threshold=0.999999)) == list(names.items())
        for tagging in own.n_best(TEXT, 5):
            assert set(names.items()) <= set(spans(tagging.entities))


def test_the_model_still_finds_the_rest(tagger):
    tagger.add_words("公园", label="ORG", force=True)
    found = tagger.predict(TEXT)
    assert spans(found) == [("张伟", "PER"), ("公园", "ORG")]
    assert 0 < found[0].score < found[1].score <= 1


def test_of_forced_names_that_overlap_the_longest_wins_and_then_the_first(tagger):
    tagger.add_words(["甲乙", "乙丙丁", "丁戊", "己己"], label="LOC", force=True)
    found = tagger.predict("甲乙丙丁戊，己己己")
    assert {(1, 4, "LOC"), (6, 8, "LOC")} <= {entity.span for entity in found}


def test_a_long_text_is_never_cut_inside_one(tagger):
    tagger.add_words("Yahoo!奇摩", label="ORG", force=True)
    for name, end in ("Yahoo!奇摩", "。"), ("Yahoo！奇摩", "。"), ("Yahoo!奇摩", ""):
        assert spans(tagger.predict(f"我在{name}工作{end}" * 300)).count((name, "ORG")) == 300


def test_a_name_without_a_type_is_refused_and_nothing_is_added(tagger):
    before = tagger.predict(TEXT)
    with pytest.raises(InputError, match="散步 has no type"):
        tagger.add_words({"公园": "ORG", "散步": None}, force=True)
    assert tagger.predict(TEXT) == before


def test_the_flag(toy_model, tmp_path, capsys):
    words = tmp_path / "names.txt"
    command = ["predict", str(toy_model), "--text", TEXT, "--force-words", str(words)]
    words.write_text("很好，张\tLOC\n", encoding="utf-8")
    assert main(command) == 0
    assert json.loads(capsys.readouterr().out)["entities"][0]["text"] == "很好，张"
    words.write_text("公园\tPARK\n", encoding="utf-8")
    assert main(command) == 2
    assert "names.txt: this model has no entity type 'PARK'" in capsys.readouterr().err


def test_it_scores_1_however_the_model_is_calibrated(tagger):
    tagger = Tagger(replace(tagger.model, calibration=Calibration(slope=0.1, intercept=-1)))
    tagger.add_words("公园", label="ORG", force=True)
    assert spans(tagger.predict(TEXT, threshold=1)) == [("公园", "ORG")]


@pytest.mark.parametrize("model", ["format-4", "format-5"])
@pytest.mark.parametrize("space", " \xa0\u202f\u3000")
def test_any_space_matches_any_other(model, space):
    for name, text in ("Blue Oak", f"Blue{space}Oak"), (f"Blue{space}Oak", "Blue Oak"):
        tagger = latticener.load(Path(__file__).parents[1] / "fixtures" / model / "run")
        tagger.add_words(name, label="ORG", force=True)
        assert (text, "ORG") in spans(tagger.predict(f"我在{text}工作"))
        assert spans(Matcher([(name, "ORG")])([text])[0]) == [(text, "ORG")]


def test_names_take_no_room_in_the_header_whose_size_safetensors_limits(tagger, tmp_path):
    def header_size(name):
        tagger.save(tmp_path / name)
        return int.from_bytes((tmp_path / name / "model.safetensors").read_bytes()[:8], "little")

    before = header_size("before")
    tagger.add_words([f"名{number}" for number in range(2000)], label="ORG", force=True)
    tagger.ignore_words([f"词{number}" for number in range(2000)])
    assert header_size("after") < before + 100
