"""Starting from a base. The toy model stands in for the one that ships."""

import logging
import shutil

import pytest
import torch

import latticener
from latticener import InputError
from latticener.config.loading import load_config
from latticener.data.example import Example
from latticener.document import Document, Entity
from latticener.model.folder import load_model, save_model
from latticener.model.network import for_tagging, for_training
from latticener.training.new_model import starting_model
from latticener.training.pretraining.folding import folded
from latticener.training.warm_start import WARM_START, find_origin
from tests import toy

pytestmark = pytest.mark.slow


@pytest.fixture
def base(toy_model, tmp_path, monkeypatch):
    save_model(
        for_tagging(folded(for_training(load_model(toy_model)))), tmp_path / "shipped/general"
    )
    monkeypatch.setattr("latticener.training.warm_start.SHIPPED", tmp_path / "shipped")
    return tmp_path / "shipped/general"


@pytest.fixture
def settings(tmp_path):
    return toy.config(tmp_path) | {"model": {}, "train": {"epochs": 2, "schedule": "constant"}}


def test_the_trunk_is_the_bases_under_other_types_words_and_head(base, settings, tmp_path):
    names = tmp_path / "games.txt"
    names.write_text("魔兽\tGAME\n星际\t9\tstrange\n", encoding="utf-8")
    settings["lexicon"]["sources"].append(str(names))
    config, origin, _ = find_origin(load_config(settings, ["model.head=softmax"]))
    example = Example.of(Document("张伟在玩魔兽", (Entity(4, 6, "GAME", "魔兽"),)))
    model, texts = starting_model(config, [example], origin), ["张伟在北京玩游戏"]
    assert (model.labels, model.featuriser.config.head) == (("GAME",), "softmax")
    assert "魔兽" in model.gazetteer.listed
    # Two more words do not move the others' classes of frequency.
    ours, theirs = (
        own.network.trunk(own.collate(texts)) for own in (model, for_training(load_model(base)))
    )
    assert torch.allclose(ours, theirs, atol=1e-6)


def test_a_run_has_gentler_defaults_and_needs_its_base_no_more(base, settings, tmp_path):
    latticener.train(settings, ["train.epochs=3", f"output={tmp_path / 'whole'}"])
    latticener.train(settings)
    written = load_config(tmp_path / "run/config.yaml")
    assert written.model == load_model(base).featuriser.config
    assert written.train.learning_rate == WARM_START["learning_rate"]
    shutil.rmtree(base)
    latticener.train(settings, ["train.epochs=3"], resume=True)
    assert toy.same_weights(tmp_path / "run", tmp_path / "whole")


@pytest.mark.parametrize(
    "override", ["model.hidden_size=8", "model.encoder=lstm", "text.case=false", "vectors.words=v"]
)
def test_a_config_that_does_not_fit_starts_from_nothing_and_says_why(
    base, settings, caplog, override
):
    asked, key = load_config(settings, [override]), override.partition("=")[0]
    with caplog.at_level(logging.WARNING, "latticener"):
        config, origin, _ = find_origin(asked)
    assert origin is None
    assert config == load_config(settings, [override, "train.base=none"])
    assert f"Starting from random weights, since {key} is" in caplog.text
    with pytest.raises(InputError, match=f"{key} is"):
        find_origin(load_config(settings, [override, f"train.base={base}"]))


def test_a_run_that_lost_its_base_says_so_again_at_its_end(base, settings, caplog):
    with caplog.at_level(logging.INFO, "latticener"):
        latticener.train(settings, ["model.hidden_size=8"])
        assert (caplog.records[-1].levelname, "ten points" in caplog.messages[-1]) == (
            "WARNING",
            True,
        )
        caplog.clear()
        latticener.train(settings, ["model.hidden_size=8", "train.base=none"], overwrite=True)
        assert "ten points" not in caplog.text


def test_a_base_fits_without_its_top_layer(settings, tmp_path):
    latticener.train(toy.config(tmp_path), ["model.top_size=4", "train.epochs=1"])
    settings["train"]["base"], texts = str(tmp_path / "run"), ["张伟在北京工作。"]
    whole = for_training(load_model(tmp_path / "run"))
    config, origin, _ = find_origin(load_config(settings, ["model.top_size=0"]))
    lower = starting_model(config, toy.examples(20, 1), origin)
    ours, theirs = (own.network.eval().trunk(own.collate(texts)) for own in (lower, whole))
    assert torch.allclose(ours, theirs[:, :32], atol=1e-6)
    assert find_origin(load_config(settings)).config.model.top_size == 4


def test_a_run_that_began_from_nothing_resumes_so_though_a_base_now_fits(base, tmp_path):
    """As a run of an earlier release does."""
    settings = toy.config(tmp_path) | {"train": {"epochs": 2, "anchor": 0.1}}
    latticener.train(settings, ["train.base=none", "train.epochs=3", f"output={tmp_path / 'all'}"])
    latticener.train(settings, ["train.base=none"])
    latticener.train(settings, ["train.epochs=3"], resume=True)
    assert toy.same_weights(tmp_path / "run", tmp_path / "all")
    assert not load_model(tmp_path / "run").pretrained


def test_a_base_and_a_saved_model_cannot_both_be_the_start(base, settings, toy_model):
    with pytest.raises(InputError, match="both set"):
        load_config(settings, [f"train.base={base}", f"train.start_from={toy_model}"])


def test_the_anchor_keeps_the_states_near_the_bases(base, settings, tmp_path):
    def drift(strength):
        latticener.train(settings, [f"train.anchor={strength}", "train.warmup=1"], overwrite=True)
        texts = [document.text for document in toy.sentences(20, seed=5)]
        models = (for_training(load_model(folder)) for folder in (base, tmp_path / "run"))
        before, after = (own.network.trunk(own.collate(texts)) for own in models)
        return (before - after).square().mean()

    assert drift(1) < drift(0) / 2
