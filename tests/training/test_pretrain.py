import json
import re
import shutil

import numpy as np
import pytest
import torch
import yaml

import latticener
from latticener.cli import main
from latticener.config.loading import load_config
from latticener.document import Document, Entity
from latticener.model.features.vocabulary import keys_of
from latticener.model.folder import load_model
from latticener.model.network import for_training
from latticener.model.trunk.transformer import Transformer, int8
from latticener.model.trunk.transformer.blueprint import open_pretrained
from latticener.training.new_model import starting_model
from latticener.training.pretraining import run as run_module
from latticener.training.pretraining.folding import folded
from latticener.training.pretraining.states import principal_axes
from latticener.training.pretraining.teacher import TransformerTeacher
from latticener.training.pretraining.vectors import with_state_vectors
from tests import toy

pytestmark = pytest.mark.slow


RAW = list(dict.fromkeys(document.text for document in toy.sentences(600, seed="raw")))
CPU = torch.device("cpu")


@pytest.fixture
def pretrain(tmp_path, tiny_bert):
    """Runs the command into `tmp_path / name`, and returns its exit status."""
    (tmp_path / "raw.txt").write_text("\n".join(RAW), encoding="utf-8")
    settings = toy.config(tmp_path)
    del settings["data"]
    settings["pretrain"] = {"raw": str(tmp_path / "raw.txt"), "teacher": str(tiny_bert)}
    settings["train"] |= {"epochs": 3, "schedule": "constant"}
    (tmp_path / "base.yaml").write_text(yaml.safe_dump(settings), encoding="utf-8")
    return lambda *more, name="base": main(
        ["pretrain", str(tmp_path / "base.yaml"), f"output={tmp_path / name}", *more]
    )


def unexplained(folder):
    return [json.loads(line)["unexplained"] for line in (folder / "log.jsonl").open()]


def test_a_base_learns_its_teachers_states_and_goes_on_from_there(pretrain, tmp_path):
    assert pretrain("train.learning_rate=1e-9", "train.epochs=1", name="untrained") == 0
    assert pretrain() == 0
    (untrained,), errors = unexplained(tmp_path / "untrained"), unexplained(tmp_path / "base")
    assert errors[-1] < errors[0] < untrained < 1
    still = "train.learning_rate=1e-9", "train.epochs=1", f"train.base={tmp_path / 'base'}"
    assert pretrain(*still, name="continued") == 0
    assert unexplained(tmp_path / "continued")[0] < (errors[-1] + untrained) / 2


def test_a_saved_teacher_gives_its_entities_too_in_one_pass(
    pretrain, tmp_path, tiny_bert, monkeypatch
):
    frozen = f"model.transformer={tiny_bert}", "train.transformer_rate=0"
    latticener.train(toy.config(tmp_path), frozen)
    read, vectors = [], Transformer._vectors
    monkeypatch.setattr(Transformer, "_vectors", lambda own, s: read.extend(s) or vectors(own, s))
    for name in "base", "again":
        assert pretrain(f"pretrain.teacher={tmp_path / 'run'}", name=name) == 0
    assert sorted(read) == sorted(RAW)
    found = latticener.load(tmp_path / "base").predict("张伟在北京工作。")
    assert [(entity.text, entity.label) for entity in found] == [("张伟", "PER"), ("北京", "LOC")]
    latticener.train(toy.config(tmp_path), [*frozen, "seed=2"], overwrite=True)
    assert pretrain(f"pretrain.teacher={tmp_path / 'run'}", "--resume") == 2


def test_labels_are_learned_beside_the_raw_text_and_dev_stays_out_of_it(
    pretrain, tmp_path, tiny_bert, monkeypatch
):
    latticener.train(
        toy.config(tmp_path), [f"model.transformer={tiny_bert}", "train.transformer_rate=0"]
    )
    unlike = [Document(f"鲲鹏{n}号起飞了", (Entity(0, 2, "ORG", "鲲鹏"),)) for n in range(40)]
    train = toy.write(tmp_path / "gold.jsonl", [*toy.sentences(20, "train"), *unlike])
    dev = toy.write(tmp_path / "dev.jsonl", held_out := toy.sentences(10, "raw"))
    read, vectors = [], Transformer._vectors
    monkeypatch.setattr(Transformer, "_vectors", lambda own, s: read.extend(s) or vectors(own, s))
    assert (
        pretrain(f"pretrain.teacher={tmp_path / 'run'}", f"data.train={train}", f"data.dev={dev}")
        == 0
    )
    assert read
    assert set(read) <= set(RAW) - {document.text for document in held_out}
    found = latticener.load(tmp_path / "base").predict("鲲鹏7号起飞了")
    assert [entity.span for entity in found] == [(0, 2, "ORG")]
    assert load_model(tmp_path / "base").history[-1]["dev"]["f1"] > 0.8


def test_a_base_whose_entities_are_emoji_does_not_read_past_them(pretrain, tmp_path, tiny_bert):
    def faces(count, seed):
        return [
            Document(f"😀{own.text}", (Entity(0, 1, "FACE", "😀"),))
            for own in toy.sentences(count, seed)
        ]

    frozen = f"model.transformer={tiny_bert}", "train.transformer_rate=0", "train.epochs=1"
    latticener.train(toy.config(tmp_path, faces), frozen)
    teacher, train = tmp_path / "run", tmp_path / "train.jsonl"
    assert pretrain(f"pretrain.teacher={teacher}", f"data.train={train}", "train.epochs=1") == 0
    assert not load_model(tmp_path / "base").featuriser.config.layout


def test_a_tokens_vector_is_the_mean_of_the_states_at_its_occurrences(tmp_path, tiny_bert):
    config = load_config(toy.config(tmp_path), ["train.base=none"])
    with TransformerTeacher(str(tiny_bert)).lessons(RAW, CPU) as (examples, states):
        least = {"chars": 1, "bigrams": 1, "words": 1}
        model = with_state_vectors(starting_model(config, examples), RAW, states, least)
        centre, axes = (own.numpy() for own in principal_axes(states(RAW), 96))
        for kind, token in ("bigrams", "在北"), ("words", "乌鲁木齐"):
            places = [(text, found.span()) for text in RAW for found in re.finditer(token, text)]
            mean = np.vstack([states([text])[a:b] for text, (a, b) in places]).mean(axis=0)
            expected, vocabulary = (mean - centre) @ axes, model.featuriser.vocabularies[kind]
            (vector,) = vocabulary(keys_of([token])).vectors
            np.testing.assert_allclose(vector, expected / np.linalg.norm(expected), atol=1e-3)


def test_a_stopped_run_ends_as_an_unbroken_one(pretrain, tmp_path, monkeypatch):
    assert pretrain(name="whole") == 0
    run_epoch = run_module._run_epoch

    def stopping(trainer, done, *rest):
        if done == 2:
            raise KeyboardInterrupt
        return run_epoch(trainer, done, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(run_module, "_run_epoch", stopping)
        assert pretrain() == 130
    assert pretrain() == 2
    assert pretrain("--resume", "train.dropout=0.4") == 2
    moved = shutil.move(tmp_path / "raw.txt", tmp_path / "moved.txt")
    assert pretrain("--resume", f"pretrain.raw={moved}") == 0
    assert toy.same_weights(tmp_path / "base", tmp_path / "whole")


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("pretrain.teacher={toy}", "has no transformer"),
        ("pretrain.teacher={folder}", "pretrain.teacher .* cannot be loaded"),
        ("pretrain.raw={folder}/words.txt.gz", "no such file"),
        ("pretrain.raw={folder}/short.txt", "only 1 distinct sentences"),
        ("pretrain.raw=[]", "pretrain.raw"),
        ("train.base={folder}/base", "would replace the base"),
        ("train.start_from={toy}", "name it as train.base"),
        ("data.train={folder}/train.jsonl", "the teacher finds no entities"),
        ("model.transformer=bert", "name it as pretrain.teacher"),
    ],
)
def test_faults_are_named_before_anything_is_written(
    pretrain, tmp_path, toy_model, capsys, override, message
):
    (tmp_path / "short.txt").write_text("你好\n" * 99, encoding="utf-8")
    assert pretrain(override.format(toy=toy_model, folder=tmp_path)) == 2
    assert re.search(message, capsys.readouterr().err)
    assert not (tmp_path / "base").exists()


@pytest.mark.usefixtures("full_precision")
@pytest.mark.parametrize("in_int8", [False, True])
def test_the_cached_states_are_the_transformers_own(tiny_bert, monkeypatch, in_int8):
    monkeypatch.setattr("latticener.model.trunk.transformer.int8.is_fast", lambda device: in_int8)
    texts = [*RAW[:20], "😀", "".join(RAW[:9])]
    exact = Transformer(*open_pretrained(str(tiny_bert), frozen=True)).eval()(texts).detach()
    with TransformerTeacher(str(tiny_bert)).lessons(texts, CPU) as (_, states):
        assert np.abs(states(texts) - exact.numpy()).max() < 0.02 * exact.abs().max()


def test_an_int8_layer_is_close_to_the_exact_one_at_any_scale():
    torch.manual_seed(0)
    layers = torch.nn.Sequential(torch.nn.Linear(96, 40))
    inputs = torch.randn(4, 7, 96) * torch.tensor([0, 1e-3, 1, 1e3])[:, None, None]
    exact = layers(inputs).detach()
    int8.quantise(layers)
    assert not list(layers.parameters())
    assert ((layers(inputs) - exact).norm(dim=2) <= 0.02 * exact.norm(dim=2)).all()


def test_folding_keeps_what_a_model_makes_of_seen_and_unseen_text(toy_model):
    model = for_training(load_model(toy_model))
    small, texts = folded(model), [*RAW[:20], "从未见过的𠮷字 abc 周黄河"]
    assert not any(len(own.learned.keys) for own in small.featuriser.vocabularies.values())
    with torch.no_grad():
        batch = model.collate(texts)
        before = model.network.trunk(batch, model.network.head.hints(batch))
        after = small.network.trunk(small.collate(texts))  # As under another head.
    assert (before - after).abs().max() < 0.05 < before.abs().mean()
