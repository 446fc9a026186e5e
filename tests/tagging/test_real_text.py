"""Traditional characters, radicals and invisible characters, from training to saved models."""

import random
from dataclasses import replace
from pathlib import Path

import pytest
from opencc import OpenCC

import latticener
from latticener.document import Document
from tests import toy

FIXTURES = Path(__file__).parents[1] / "fixtures"
HIDDEN = "\u200b\u200c\u200d\u2060\ufeff\xad\u202a"
SENTENCE = "记者在乌鲁木齐采访了青禾银行的经理张伟。"


def sprinkled(document, rng):
    text, places = "", []
    for char in document.text:
        text += "".join(rng.choices(HIDDEN, k=rng.choice([0, 0, 1, 2])))
        places.append(len(text))
        text += char
    moved = [(e, places[e.start], places[e.end - 1] + 1) for e in document.entities]
    entities = tuple(replace(e, start=a, end=b, text=text[a:b]) for e, a, b in moved)
    return Document(text + "\u200b", entities)


def test_traditional_text_and_radicals_give_the_same_entities_in_their_own_spelling(tagger):
    plain = tagger.predict(SENTENCE)
    assert len(plain) == 3
    for text in OpenCC("s2t").convert(SENTENCE), SENTENCE.replace("青", "⻘").replace("木", "⽊"):
        assert tagger.predict(text) == [replace(e, text=text[e.start : e.end]) for e in plain]


def test_invisible_characters_only_move_offsets(tagger):
    rng = random.Random(1)
    for document in [own for own in toy.sentences(30, seed=9) if own.entities]:
        expected = sprinkled(Document(document.text, tuple(tagger.predict(document.text))), rng)
        assert [e.label for e in expected.entities] == [e.label for e in document.entities]
        assert tagger.predict(expected.text) == list(expected.entities)
        assert tagger.n_best(expected.text, 1)[0].entities == list(expected.entities)


def test_the_lattice_is_drawn_over_the_users_own_string(tagger):
    words = tagger.explain("\ufeff在北\u200b京工作").words
    assert [(word.start, word.end, word.word) for word in words] == [
        (2, 5, "北\u200b京"),
        (5, 7, "工作"),
    ]


def test_a_variation_selector_stays_with_its_character(tagger):
    assert tagger.predict("张伟\U000e0100在北京工作。")[0].text == "张伟\U000e0100"
    assert tagger.predict(["\u200b", ""]) == [[], []]


def test_an_added_name_matches_however_either_is_written(tagger):
    tagger.add_words(["藍\u200b橋雲", "\u200b"], label="ORG", force=True)
    assert [e.text for e in tagger.predict("蓝桥\u2060云")] == ["蓝桥\u2060云"]


def test_training_reads_past_them_too(tmp_path):
    settings, rng = toy.config(tmp_path), random.Random(1)
    latticener.train(settings, ["train.epochs=1", f"output={tmp_path / 'clean'}"])
    traditional = OpenCC("s2t")
    documents = [replace(d, text=traditional.convert(d.text)) for d in toy.sentences(160, "train")]
    toy.write(tmp_path / "train.jsonl", [sprinkled(document, rng) for document in documents])
    words = tmp_path / "words.txt"
    words.write_text(words.read_text("utf-8").replace("北京", "北\u200b京"), "utf-8")
    latticener.train(settings, ["train.epochs=1"])
    assert toy.same_weights(tmp_path / "clean", tmp_path / "run")


def test_a_model_keeps_its_table_when_the_library_changes(toy_model, tagger, monkeypatch):
    monkeypatch.setattr("latticener.text.normalise.known_variants", lambda: "")
    text = OpenCC("s2t").convert(SENTENCE)
    assert latticener.load(toy_model).predict(text) == tagger.predict(text)


@pytest.mark.parametrize("text", ["張偉", "张\u200b伟"])
def test_an_earlier_model_keeps_its_own_normalising(text):
    old = latticener.load(FIXTURES / "format-2/run/model")
    plain, written = (old.n_best(own, 1)[0].probability for own in ("张伟", text))
    assert plain != pytest.approx(written, abs=1e-3)
