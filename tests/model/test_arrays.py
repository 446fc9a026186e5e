"""The network that tags equals the one that learns."""

import multiprocessing
import os
import pickle
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from latticener.config.loading import load_config
from latticener.model.network import for_tagging, for_training
from latticener.model.trunk.array_trunk import ArrayTrunk
from latticener.model.trunk.bridge import TorchTrunk
from latticener.model.trunk.char_gates import CharGates
from latticener.ops.cpu import rounding
from latticener.ops.crf.cpu import sweep
from latticener.ops.lattice.cpu.forward import read
from latticener.tagging.tagger import Tagger
from latticener.training.new_model import starting_model
from tests import toy

TEXTS = [*(document.text for document in toy.sentences(60, "other")), "龘", "北京" * 40 + "AI😀"]


@pytest.mark.parametrize(
    "settings",
    [
        "",
        "layers=3 hidden_size=7 word_size=5",
        "word_table_per_direction=true word_features=false char_profiles=false",
        "bigram_size=0 segment_size=0 context_size=0",
        "top_size=9",
        "encoder=bptt layers=2 top_size=5 capitals=false",
        "encoder=lstm layers=2 hidden_size=21",
        "encoder=softlexicon",
    ],
)
@torch.no_grad()
def test_the_states_and_the_gates_are_those_of_the_training_network(
    tmp_path, monkeypatch, settings
):
    monkeypatch.setattr(rounding, "_FASTER", {8: False, 16: False})
    overrides = ["train.base=none", *(f"model.{own}" for own in settings.split())]
    model = starting_model(load_config(toy.config(tmp_path), overrides), toy.examples(20, 1))
    for weights in model.network.eval().parameters():
        weights.normal_(std=0.3)
    tagger = pickle.loads(pickle.dumps(Tagger(for_tagging(model))))
    if model.featuriser.config.reads_words:
        tagger.add_words({"青禾": "ORG", "很好": None, "龘": "PER"})
    ours, batch = tagger.model.network, tagger.model.collate(TEXTS)
    theirs, hints = TorchTrunk(model.network.trunk), ours.head.hints(batch)

    assert isinstance(ours.trunk, ArrayTrunk)
    states = model.network.trunk(batch, model.network.head.hints(batch))
    np.testing.assert_allclose(ours.trunk(batch, hints), states, atol=2e-5)
    np.testing.assert_allclose(ours.word_shares(batch), theirs.word_shares(batch, hints), atol=1e-5)
    again = for_training(tagger.model).network.state_dict()
    torch.testing.assert_close(again, model.network.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize("encoder", ["lattice", "lstm"])
@torch.no_grad()
def test_a_wide_network_in_integers_stays_near_the_one_in_floats(tmp_path, monkeypatch, encoder):
    monkeypatch.setattr(rounding, "_FASTER", {8: True, 16: True})
    overrides = ["train.base=none", "model.hidden_size=65", f"model.encoder={encoder}"]
    model = starting_model(load_config(toy.config(tmp_path), overrides), toy.examples(20, 1))
    for weights in model.network.eval().parameters():
        weights.normal_(std=0.15)
    ours, batch = for_tagging(model).network, model.collate(TEXTS)
    states = model.network.trunk(batch, model.network.head.hints(batch)).numpy()
    for trunk, least, most in (ours.trunk.precise, 3e-6, 3e-4), (ours.trunk, 1e-3, 0.05):
        assert least < np.abs(trunk(batch, ours.head.hints(batch)) - states).max() < most


def test_characters_give_the_same_in_whatever_order_threads_meet_them(tagger):
    texts = [chr(code) + text for code, text in enumerate(TEXTS, ord("丁"))]
    at_once, in_turn = (pickle.loads(pickle.dumps(tagger)).model for _ in range(2))

    def states(model, own):
        return model.network.trunk(batch := model.collate(own), model.network.head.hints(batch))

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda text: states(in_turn, [text]), reversed(texts)))
    np.testing.assert_allclose(np.vstack(found[::-1]), states(at_once, texts), atol=1e-6)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_can_tag_though_it_was_forked_while_a_thread_met_characters(tagger, monkeypatch):
    expected, meeting, meet = tagger.predict(TEXTS[0]), threading.Event(), CharGates._meet

    def slowly(*arguments):
        meeting.set()
        time.sleep(0.1)
        meet(*arguments)

    fresh = pickle.loads(pickle.dumps(tagger))
    fresh.predict("龘")
    monkeypatch.setattr(CharGates, "_meet", slowly)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(fresh.predict(TEXTS[0]) != expected)
    )
    with ThreadPoolExecutor(1) as pool:
        pool.submit(fresh.predict, "北")
        meeting.wait()
        child.start()
    child.join(timeout=20)
    child.kill()
    assert child.exitcode == 0


def test_names_added_one_at_a_time_tag_as_those_added_together(tagger):
    rng, together = np.random.default_rng(0), tagger.only(None)
    text, names, forced = "".join(TEXTS), {}, set()
    for size in 2000, 90, *[1] * 30:
        starts, force = rng.integers(len(text) - 4, size=size), size == 90
        new = {text[a : a + rng.integers(1, 5)]: str(rng.choice(tagger.labels)) for a in starts}
        tagger.add_words(new | {f"词{n}": "PER" for n in range(size)}, force=force)
        names, forced = names | new, forced | set(new if force else ())
    together.add_words(names)
    together.add_words({name: names[name] for name in forced}, force=True)
    assert len(tagger.model.gazetteer.added.shelves) == 3
    assert tagger.predict(TEXTS) == together.predict(TEXTS)


def test_no_text_needs_a_compile_of_its_own(tagger):
    tagger.predict(TEXTS)
    compiled = read.signatures
    for text in "北", "北北", "北京":
        tagger.predict(text)
    assert read.signatures == compiled
    # The graph and the words have one type, whatever the layer, and in torch's path too.
    assert len({(*arguments[:5], arguments[7]) for arguments in compiled}) == 1
    assert len(sweep._sweep_each.signatures) == 1
