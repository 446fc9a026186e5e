import json
import pickle
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

import latticener
from latticener import InputError
from latticener.files.storage import read_arrays, under
from latticener.training.trainer import Trainer
from tests import toy

pytestmark = pytest.mark.slow


@pytest.fixture
def settings(tiny_bert, tmp_path):
    settings = toy.config(tmp_path)
    settings["model"]["transformer"] = str(shutil.copytree(tiny_bert, tmp_path / "bert"))
    settings["train"]["transformer_rate"] = 0.03
    return settings


def changed(tiny_bert, run):
    """Whether each of the transformer's weights is other than it began."""
    arrays, _ = read_arrays(Path(run, "model/model.safetensors"))
    before = load_file(tiny_bert / "model.safetensors")
    after = under("network.trunk.transformer.body", arrays)
    return {not np.array_equal(weights, before[name]) for name, weights in after.items()}


@pytest.mark.parametrize(("encoder", "rate"), [("lattice", 0), ("lattice", 0.03), ("none", 0.03)])
def test_it_learns_and_its_folder_needs_no_other(settings, tiny_bert, encoder, rate):
    overrides = [f"model.encoder={encoder}", f"train.transformer_rate={rate}"]
    assert latticener.train(settings, overrides)["test"]["f1"] > 0.9
    assert changed(tiny_bert, settings["output"]) == {rate > 0}

    shutil.rmtree(settings["model"]["transformer"])
    tagger = latticener.load(settings["output"])
    texts = ["", "张伟在北京工作。", "😀 iPhone" * 200]
    found = tagger.predict(texts)
    assert [entity.span for entity in found[1]] == [(0, 2, "PER"), (3, 5, "LOC")]
    assert [e.span for e in tagger.n_best(texts[1])[0].entities] == [e.span for e in found[1]]
    assert pickle.loads(pickle.dumps(tagger)).predict(texts) == found
    assert bool(tagger.explain("张伟在北京工作。").words) == (encoder == "lattice")


@pytest.mark.parametrize("rate", [0, 0.03])
def test_a_stopped_run_ends_as_a_whole_one(settings, tmp_path, rate, monkeypatch):
    overrides = ["train.epochs=3", "train.accumulation=3", f"train.transformer_rate={rate}"]
    latticener.train(settings, [*overrides, f"output={tmp_path / 'whole'}"])
    run_epoch = Trainer.run_epoch
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(
            Trainer, "run_epoch", lambda self, n, _: sys.exit() if n else run_epoch(self, n)
        )
        latticener.train(settings, overrides)
    shutil.rmtree(settings["model"]["transformer"])
    latticener.train(settings, overrides, resume=True)
    if rate:
        assert toy.same_weights(tmp_path / "whole", settings["output"])
    else:  # A remembered vector was rounded in whichever batch first held its sentence.
        logs = [(tmp_path / run / "log.jsonl").read_text().splitlines() for run in ("whole", "run")]
        whole, resumed = ([json.loads(line)["loss"] for line in log] for log in logs)
        assert resumed == pytest.approx(whole, rel=0.01)


def test_a_frozen_model_can_be_fine_tuned_later(settings, tiny_bert, tmp_path):
    latticener.train(settings, ["train.transformer_rate=0"])
    further = [f"train.start_from={settings['output']}", f"output={tmp_path / 'further'}"]
    gently = ["train.epochs=1", "train.transformer_rate=1e-4", "train.learning_rate=1e-4"]
    assert latticener.train(settings, further + gently)["dev"]["f1"] > 0.9
    assert changed(tiny_bert, tmp_path / "further") == {True}


def test_loading_leaves_the_callers_random_numbers_alone(settings):
    latticener.train(settings, ["train.epochs=1"])
    state = torch.get_rng_state()
    latticener.load(settings["output"])
    assert torch.equal(state, torch.get_rng_state())


def test_what_is_missing_is_named(settings, monkeypatch):
    with pytest.raises(InputError, match=r"set model\.transformer"):
        latticener.train(settings, ["model.encoder=none", "model.transformer=null"])
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(InputError, match=r"pip install .*\[transformers\]"):
        latticener.train(settings)
    assert not Path(settings["output"]).exists()
