"""Blanks, markup and emoji, in a model that is trained anew."""

import random
from dataclasses import replace

import pytest
import regex
import torch

import latticener
from latticener.config.loading import load_config
from latticener.document import Document, Entity
from latticener.model.network import for_tagging
from latticener.tagging.tagger import Tagger
from latticener.training.new_model import starting_model
from tests import toy


def names(entities):
    return [(entity.text, entity.label) for entity in entities]


@pytest.mark.parametrize("nested", [False, True])
@torch.no_grad()
def test_even_a_random_network_keeps_its_entities_off_blanks_and_emoji(tmp_path, nested):
    config = load_config(toy.config(tmp_path), ["train.base=none", f"model.nested={nested}"])
    model, rng = starting_model(config, toy.examples(20, 1)), random.Random(1)
    for weights in model.network.eval().parameters():
        weights.normal_()
    parts = [*"北京大学张伟，a \t\n\u3000", "👍🏻", "👨‍👩‍👧", "🇨🇳", "&nbsp;", "<br>"]
    texts, tagger = (
        ["".join(rng.choices(parts, k=20)) for _ in range(100)],
        Tagger(for_tagging(model)),
    )
    found = [entity for own in tagger.predict(texts) for entity in own]
    found += [e for text in texts[:10] for own in tagger.n_best(text, 5) for e in own.entities]
    assert any(" " in entity.text for entity in found)
    for entity in found:
        assert not regex.search(r"\A[\s&<]|[\s;>]\Z|\t|\p{Emoji_Presentation}", entity.text)


def test_spaces_from_ocr_only_move_offsets(tagger):
    for document in toy.sentences(20, seed=9):
        text = document.text.replace("在2019年", "")
        expected = [
            replace(e, start=2 * e.start, end=2 * e.end - 1, text=" ".join(e.text))
            for e in tagger.predict(text)
        ]
        assert tagger.predict(" ".join(text)) == expected


def test_a_wrapped_name_is_one_and_a_list_stays_apart(tagger):
    wrapped = "记者在乌鲁\r\n木齐采访了青禾银行的经理张伟。"
    assert names(tagger.predict(wrapped))[0] == ("乌鲁\r\n木齐", "LOC")
    assert "乌鲁\r\n木齐" in [word.word for word in tagger.explain(wrapped).words]
    assert not [entity for entity in tagger.predict("乌鲁\n木齐\n北京") if "\n" in entity.text]


def test_a_forced_name_matches_across_a_wrap_and_may_hold_an_emoji(tagger):
    tagger.add_words(["蓝桥云", "小🐻熊", "A&B"], label="ORG", force=True)
    found = tagger.predict("他说蓝桥\n云，很好。\n小🐻熊和A&amp;B都来了。")
    assert {("蓝桥\n云", "ORG"), ("小🐻熊", "ORG"), ("A&amp;B", "ORG")} <= set(names(found))


def test_a_name_that_opens_with_an_emoji_is_not_taken_for_the_rest_of_it(tagger, caplog):
    tagger.add_words(["🍎公园"], "ORG")
    assert not tagger.predict("今天天气很好，我们去公园散步。")
    assert "🍎公园 cannot be an entity" in caplog.text
    with pytest.raises(latticener.InputError, match="emoji"):
        tagger.add_words(["公园🍎"], "ORG", force=True)


def test_capitals_are_seen_unless_they_are_switched_off(tagger, tmp_path):
    def differ(own):
        first, second = (own.n_best(text, 1)[0].probability for text in ("在IBM工作", "在ibm工作"))
        return first != second

    config = load_config(toy.config(tmp_path), ["train.base=none", "model.capitals=false"])
    assert differ(tagger)
    assert not differ(Tagger(for_tagging(starting_model(config, toy.examples(20, 1)))))


def test_a_corpus_whose_entities_are_emoji_is_still_learned(tmp_path):
    def with_faces(count, seed):
        return [
            Document(
                f"{d.text}😀", (*d.entities, Entity(len(d.text), len(d.text) + 1, "FACE", "😀"))
            )
            for d in toy.sentences(count, seed)
        ]

    latticener.train(toy.config(tmp_path, with_faces), ["data.offsets=code-points"])
    assert ("😀", "FACE") in names(latticener.load(tmp_path / "run").predict("北京欢迎你😀"))
    further = f"train.start_from={tmp_path / 'run'}", f"output={tmp_path / 'further'}"
    latticener.train(toy.config(tmp_path), [*further, "train.epochs=1"])
    assert not latticener.load(tmp_path / "further").model.featuriser.config.layout
