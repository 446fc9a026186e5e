import numpy as np
import pytest
import torch

from latticener.config.loading import load_config
from latticener.training.anchor import Anchor
from latticener.training.new_model import starting_model
from latticener.training.process_group import ProcessGroup
from latticener.training.trainer import Trainer
from tests import toy


def started(folder, examples, *overrides):
    config = load_config(toy.config(folder), ["train.dropout=0", *overrides])
    model = starting_model(config, examples)
    return model, Trainer(model, examples, config, ProcessGroup(torch.device("cpu")))


def test_small_batches_accumulate_to_one_large_step(tmp_path):
    quiet = (
        "train.unknown_rate=0",
        "train.added_words=false",
        "model.layout=false",
        "train.optimiser=sgd",
        "train.warmup=0",
    )
    weights = []
    for size, accumulation in (24, 1), (8, 3), (8, 1):
        sizes = f"train.batch_size={size}", f"train.accumulation={accumulation}"
        model, trainer = started(tmp_path, toy.examples(24, seed=0), *quiet, *sizes)
        trainer.run_epoch(0)
        weights.append(torch.nn.utils.parameters_to_vector(model.network.parameters()))
    large, accumulated, small = weights
    torch.testing.assert_close(accumulated, large)
    assert not torch.allclose(small, large, atol=1e-3)


def test_the_kernels_learn_what_a_gpu_would(tmp_path, monkeypatch):
    settings = "train.optimiser=sgd", "train.learning_rate=0.1", "train.warmup=0"
    states = []
    for plain in (), ("training.trainer", "ops.bags", "model.head.flat"):
        for module in plain:
            monkeypatch.setattr(f"latticener.{module}.fits_kernels", lambda tensor: False)
        examples = toy.examples(24, seed=0)
        _, trainer = started(tmp_path, examples, *settings, "train.dropout=0.3")
        trainer.run_epoch(0)
        states.append(trainer.state())
    torch.testing.assert_close(*states, atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize(("averaging", "share_of_last"), [(0, 1), (0.5, 2 / 3)])
def test_the_average_follows_the_latest_share_of_the_steps(tmp_path, averaging, share_of_last):
    """With one step an epoch, the window is at most one step until the third, and then 1.5."""
    settings = f"train.averaging={averaging}", "train.batch_size=8"
    model, trainer = started(tmp_path, toy.examples(8, seed=0), *settings)
    visited = []
    for epoch in range(3):
        trainer.run_epoch(epoch)
        visited.append(torch.nn.utils.parameters_to_vector(model.network.parameters()))
    averaged = torch.nn.utils.parameters_to_vector(trainer.averaged.parameters())
    torch.testing.assert_close(averaged, visited[1].lerp(visited[2], share_of_last))


def first_step(folder, *overrides):
    """The weights before and after one step."""
    model, trainer = started(folder, toy.examples(16, seed=0), *overrides)
    before = {name: weights.clone() for name, weights in model.network.state_dict().items()}
    trainer.run_epoch(0)
    return before, model.network.state_dict()


@pytest.mark.parametrize(
    "override",
    [
        "train.margin=0",
        "train.dropout=0.3",
        "train.clip=null",
        "train.weight_decay=0",
        "train.embedding_rate=0",
        "train.warmup=0",
    ],
)
def test_each_setting_reaches_the_step(tmp_path, override):
    _, usual = first_step(tmp_path, "train.optimiser=sgd")
    _, changed = first_step(tmp_path, "train.optimiser=sgd", override)
    assert any(not torch.equal(usual[name], changed[name]) for name in usual)


@pytest.mark.parametrize(
    "overrides",
    [
        [],
        ["model.layers=2"],
        ["model.encoder=softlexicon"],
        ["model.word_table_per_direction=true"],
    ],
    ids=str,
)
def test_every_part_of_the_network_takes_part(tmp_path, overrides):
    before, after = first_step(tmp_path, "train.weight_decay=0", *overrides)
    assert [name for name in before if torch.equal(before[name], after[name])] == []


def test_the_anchor_in_arrays_gives_the_trunks_own_states_with_some_tokens_hidden(tmp_path):
    model, trainer = started(tmp_path, toy.examples(16, seed=0), "train.unknown_rate=0.5")
    trunk = model.network.trunk
    batch, _ = trainer.collate(np.arange(16), np.random.default_rng(0))
    anchor, states = Anchor(trunk, model.featuriser, strength=1), trunk(batch)
    assert anchor(states, batch) < 1e-6 * anchor(0 * states, batch)


def test_batches_that_are_collated_together_teach_the_same(tmp_path, monkeypatch):
    states = []
    for together in 1, 4:
        monkeypatch.setattr("latticener.training.trainer._COLLATED_TOGETHER", together)
        _, trainer = started(tmp_path, toy.examples(24, seed=0), "train.batch_size=4")
        trainer.run_epoch(0)
        states.append(trainer.state())
    torch.testing.assert_close(*states, atol=0, rtol=0)
