import copy
from itertools import permutations

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from latticener.config.train import TrainConfig
from latticener.training.array_optimiser import ArrayOptimiser
from latticener.training.optimiser import Optimiser


@pytest.mark.parametrize("kind", [Optimiser, ArrayOptimiser])
@pytest.mark.parametrize(
    ("name", "for_table", "for_rest"),
    [
        ("adamw", torch.optim.SparseAdam, torch.optim.AdamW),
        ("sgd", torch.optim.SGD, torch.optim.SGD),
    ],
)
def test_equals_torchs_own_optimisers(kind, name, for_table, for_rest):
    torch.manual_seed(0)
    theirs = nn.Sequential(nn.Embedding(20, 19, sparse=True), nn.Linear(19, 2))
    ours = copy.deepcopy(theirs)
    ours[0].sparse = False
    config = TrainConfig(optimiser=name, clip=None, weight_decay=0.1, embedding_rate=0.5)
    optimiser = kind(ours, config)
    rules = (
        for_table(theirs[0].parameters(), 0.05),
        for_rest(theirs[1].parameters(), 0.1, weight_decay=0.1),
    )
    for _ in range(6):
        ids = torch.randint(20, [9])
        for network in ours, theirs:
            network(ids).sin().sum().backward()
        optimiser.step(learning_rate=0.1)
        for rule in rules:
            rule.step()
            rule.zero_grad()
    assert_close(ours.state_dict(), theirs.state_dict(), atol=1e-4, rtol=0)


@pytest.mark.parametrize("kind", [Optimiser, ArrayOptimiser])
def test_clipping_counts_tables_and_layers_together(kind):
    network = nn.Sequential(nn.Embedding(5, 3), nn.Linear(3, 2))
    before = nn.utils.parameters_to_vector(network.parameters())
    config = TrainConfig(optimiser="sgd", clip=0.5, weight_decay=0, embedding_rate=1)
    optimiser = kind(network, config)
    (100 * network(torch.tensor([1, 1, 4])).sum()).backward()
    optimiser.step(learning_rate=1, scale=0.25)
    moved = nn.utils.parameters_to_vector(network.parameters()) - before
    assert moved.norm().item() == pytest.approx(0.5)


@pytest.mark.parametrize("name", ["adamw", "sgd"])
@pytest.mark.parametrize("clip", [None, 0.1, 100])
def test_the_twins_take_the_same_steps_and_each_others_state(name, clip):
    torch.manual_seed(0)
    start = nn.Sequential(nn.Embedding(20, 19), nn.Linear(19, 2))
    start.register_parameter("unused", nn.Parameter(torch.ones(3)))
    start.register_parameter("gain", nn.Parameter(torch.ones(())))
    config, results = TrainConfig(optimiser=name, clip=clip), []
    for kinds in permutations([Optimiser, ArrayOptimiser]):
        network, state = copy.deepcopy(start), {}
        torch.manual_seed(1)
        for kind in kinds:
            network[0].sparse = False
            (optimiser := kind(network, config)).restore(state)
            for _ in range(3):
                (network.gain * network(torch.randint(20, [9]))).sin().sum().backward()
                optimiser.step(learning_rate=0.1, scale=0.25)
            state = optimiser.state()
        results.append((network.state_dict(), state))
    assert_close(*results)
